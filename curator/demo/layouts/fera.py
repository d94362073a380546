"""GEMEP-FERA: numbered videos of actors who speak and move, and are never neutral."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from curator.demo.expressions import EXPRESSIONS
from curator.demo.layouts.acting import speaking
from curator.demo.layouts.casting import Sitter, draw_everyone
from curator.demo.layouts.files import write_lines
from curator.demo.layouts.truth import DrawnClip
from curator.demo.layouts.video import write_video
from curator.demo.portrait import Portrait
from curator.project.progress import Progress, silent

WORDS = {"anger": "anger", "fear": "fear", "happiness": "joy", "relief": "relief", "sadness": "sadness"}
UNIT_COLUMNS = 50
VISIBLE_ACTIVITY = 0.3


def write_fera(
    root: Path,
    *,
    people: int,
    labels: Sequence[str] = tuple(WORDS),
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
    action_units: bool = False,
) -> list[DrawnClip]:
    """The emotion set, or with `action_units` the set that has action units and no emotions."""
    write_sitter = partial(_write_sitter, root, labels, action_units)
    return draw_everyone("FERA", write_sitter, people, seed, workers, progress)


def _write_sitter(root: Path, labels: Sequence[str], action_units: bool, sitter: Sitter) -> list[DrawnClip]:
    portrait = Portrait(sitter.person, (720, 576))
    clips = []
    for number, label in enumerate(labels, sitter.number * len(labels) + 1):
        name = f"train_{number:03}"
        performance = speaking(label, sitter.random)
        clip = performance.truth(name, None, labelled=not action_units, annotated=False)
        write_video(root / name / f"{name}.avi", performance.frames(portrait, sitter.random))
        if action_units:
            write_lines(root / name / f"{name}-au.dat", (_unit_row(label, now) for now in clip.strengths))
        else:
            write_lines(root / name / f"{name}-emotion.txt", [WORDS[label]])
        clips.append(clip)
    return clips


def _unit_row(label: str, strength: float) -> str:
    """A 1 or a 0 for each action unit, in the order of their numbers."""
    activities = (EXPRESSIONS[label].get(unit, 0) * strength for unit in range(1, UNIT_COLUMNS + 1))
    return " ".join(str(int(activity >= VISIBLE_ACTIVITY)) for activity in activities)
