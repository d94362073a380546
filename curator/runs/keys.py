"""Names in the cache, made of everything that the cached thing depends on."""

import hashlib
import json
from pathlib import Path

import pandas as pd

from curator.project.code_digest import code_digest
from curator.sets.store import SampleSet
from fer_models.models import Options

CODE = ("curator/sets", "curator/media", "curator/faces", "fer_models")
TRAINING_ONLY = {"epochs", "learning_rate", "width"}


def content_key(sample_set: SampleSet) -> str:
    """Changes with the set, and with the code that turns it into weights."""
    files = [sample_set.folder / name for name in ("recipe.toml", "samples.parquet", "variants.parquet")]
    return key_of(code_digest(*CODE), [_digest(file) for file in files])


def input_options(options: Options) -> Options:
    """Those that may shape a network's inputs. One that names a folder stands for the files in it."""
    shaping = {name: value for name, value in options.items() if name not in TRAINING_ONLY}
    folders = [
        Path(value) for value in shaping.values() if isinstance(value, str) and Path(value).is_absolute()
    ]
    return shaping | {str(file): file.stat().st_mtime_ns for folder in folders for file in folder.glob("*.*")}


def uses_key(rows: pd.DataFrame) -> str:
    """Of their samples and variants, in order."""
    return hashlib.sha256(rows[["sample", "variant"]].to_numpy("<i8").tobytes()).hexdigest()


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
