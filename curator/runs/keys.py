"""Names in the cache, made of everything that the cached thing depends on."""

import hashlib
import json
from functools import cache
from pathlib import Path

import curator.sets
import fer_models
from curator.project.folder import Project
from curator.sets.store import SampleSet


def set_cache(project: Project, set_name: str) -> Path:
    return project.cache / "sets" / set_name


def content_key(sample_set: SampleSet) -> str:
    """Changes with the set, and with the code that turns it into weights."""
    files = [sample_set.folder / name for name in ("recipe.toml", "samples.parquet", "variants.parquet")]
    return key_of(_code(), [_digest(file) for file in files])


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


@cache
def _code() -> list[str]:
    folders = [Path(package.__path__[0]) for package in (fer_models, curator.sets)]
    return [_digest(file) for folder in folders for file in sorted(folder.glob("*.py"))]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
