"""Making, counting and comparing large sets as jobs. A job returns nothing, so answers are left in the cache."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from curator.project.files import write_bytes
from curator.project.folder import Project
from curator.project.progress import Progress
from curator.sets.changes import changes_since
from curator.sets.planning import plan_set
from curator.sets.recipes import Recipe
from curator.sets.store import create_set, open_set


def create_step(project: Project, name: str, recipe: str, progress: Progress) -> None:
    create_set(project, name, Recipe.model_validate_json(recipe), progress)


def count_step(project: Project, recipe: str, progress: Progress) -> None:
    plan = plan_set(project, Recipe.model_validate_json(recipe), progress=progress)
    answer = {"summary": plan.summary, "counts": plan.counts.to_dict("list")}
    write_bytes(_answer_file(project, recipe=recipe), to_json(answer))


def changes_step(project: Project, name: str, stamp: str, progress: Progress) -> None:
    changes = changes_since(open_set(project, name), progress)
    write_bytes(
        _answer_file(project, name=name, stamp=stamp), to_json([changes.verdict(), *changes.in_words()])
    )


def last_answer(project: Project, **arguments: str) -> Any:
    """What the step with these arguments last found, or None."""
    try:
        return json.loads(_answer_file(project, **arguments).read_bytes())
    except FileNotFoundError, ValueError:
        return None


def _answer_file(project: Project, **arguments: str) -> Path:
    key = hashlib.sha256(json.dumps(arguments, sort_keys=True).encode()).hexdigest()[:24]
    return project.cache / "set-answers" / f"{key}.json"
