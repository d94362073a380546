"""Which Parquet files a project has, and which version of each."""

import glob
import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.project.damage import SET_ASIDE, damaged, has_sound_ends, is_damaged
from curator.project.files import groups_with, opened_parquet
from curator.project.folder import Project
from curator.project.schemas import STORED_TABLES

Stamps = dict[str, str]
"""By path, a text that changes when the file does."""

COARSEST_CLOCK_S = 3
_NOT_QUERIED = [
    "datasets/[!.]*/files.parquet",
    "datasets/[!.]*/near_copies.parquet",
    "sets/[!.]*/variants.parquet",
    "runs/[!.]*/config.json",
    "studies/[!.]*/config.json",
]


@dataclass(frozen=True)
class _Listing:
    sound: Stamps
    damaged: list[Path]


def stamps_of(project_folder: Path, pattern: str) -> Stamps:
    """Damaged files are left out, so that they stop no query."""
    stamps: Stamps = {}
    for listing in _listings(project_folder, pattern):
        stamps |= listing.sound
    return stamps


def damage_notices(project: Project) -> list[str]:
    """For each damaged file, its name and what to do. Quick enough for every page."""
    patterns = [*(stored.pattern for stored in STORED_TABLES.values()), *_NOT_QUERIED]
    listings = (listing for pattern in patterns for listing in _listings(project.folder, pattern))
    errors: list[Exception] = [damaged(path) for listing in listings for path in listing.damaged]
    if lacking := project.lacking_from(project.names("dataset")):
        errors.append(project.unusable_settings(f"lacks the dataset {lacking[0]}"))
    return list(map(str, errors))


def find_damage(project: Project, message: str, *, anywhere: bool) -> bool:
    """After a query failed: whether a file that it may have read is gone, or is left out from now on.

    Those that the message names are read through, or with `anywhere` all.
    """
    before = _all_stamps(project)
    _remembered.cache_clear()  # Damage in place does not change a folder's time.
    if before != _all_stamps(project):
        return True
    named = [Path(file) for file in before if file in message]
    for path in filter(is_damaged, named or map(Path, before if anywhere else ())):
        if path.exists():
            raise damaged(path)  # It could not be set aside.
        return True
    return False


def parquet_source(files: Iterable[str]) -> str:
    # A view takes no parameters, and DuckDB would read [ ] * ? and a=b in a path as instructions.
    literals = ", ".join(literal(glob.escape(file)) for file in files)
    return f"read_parquet([{literals}], hive_partitioning = false)"


def rows_of_contents(path: str, content_hashes: pa.Array) -> pa.Table:
    """DuckDB would decode every row group's landmarks to find them."""
    with opened_parquet(Path(path)) as file:
        wanted = pc.is_in(file.read(["content_hash"], use_threads=False)[0], content_hashes)
        groups, places = groups_with(file, np.flatnonzero(wanted))
        return file.read_row_groups(groups, use_threads=False).take(places)


def literal(text: object) -> str:
    """For the statements that take no parameters."""
    return str(duckdb.ConstantExpression(str(text)))


def _all_stamps(project: Project) -> Stamps:
    tables = (stamps_of(project.folder, stored.pattern) for stored in STORED_TABLES.values())
    return {file: stamp for stamps in tables for file, stamp in stamps.items()}


def _listings(project_folder: Path, pattern: str) -> Iterator[_Listing]:
    folders, _, name = pattern.rpartition("/")
    for folder in sorted(project_folder.glob(folders)):
        with suppress(FileNotFoundError):
            # Files arrive by renaming, which changes their folder's time, unless that time is still the present.
            is_settled = "*" in name and time.time() - folder.stat().st_mtime > COARSEST_CLOCK_S
            yield _remembered(folder, name, _stamp(folder)) if is_settled else _listed(folder, name)


@lru_cache(maxsize=1024)
def _remembered(folder: Path, name: str, folder_stamp: str) -> _Listing:
    return _listed(folder, name)


def _listed(folder: Path, name: str) -> _Listing:
    listing = _Listing({}, [])
    for path in sorted(folder.glob(f"{name}*")):
        if path.suffix == SET_ASIDE and not path.with_suffix("").exists():
            listing.damaged.append(path.with_suffix(""))
        elif path.suffix in (".parquet", ".json"):
            with suppress(FileNotFoundError):
                if _is_sound(file := str(path), stamp := _stamp(path)):
                    listing.sound[file] = stamp
                else:
                    listing.damaged.append(path)
    return listing


@lru_cache(maxsize=65_536)
def _is_sound(file: str, stamp: str) -> bool:
    if not file.endswith(".json"):
        return has_sound_ends(Path(file))
    with suppress(ValueError):
        return bool(json.loads(Path(file).read_bytes()))
    return False


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ino}"
