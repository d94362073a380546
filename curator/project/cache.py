"""Keeping the cache within its limit, by deleting what was used longest ago."""

import hashlib
import logging
import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open

from curator.project.damage import SET_ASIDE, has_sound_ends
from curator.project.files import remove_whole
from curator.project.folder import Project

LIMIT_VARIABLE = "CURATOR_CACHE_GB"
DEFAULT_GB = 20.0
SLACK = 0.05
"""The share of the limit that a trim frees, and that may be written before the next."""
DEPTHS = {"sets": 3}
"""How far below its folder an entry lies, if not directly in it: sets/NAME/inputs/KEY."""
FREE_TO_GO = ("previews", "sets")
"""Their readers do without a missing entry, or hold it with `in_use`."""
OTHERS_STAY_S = 24 * 3600
"""A download, an upload or a half-written file may be in use without saying so."""
NEVER = ("queries", "pace")
"""Every query uses the first, which clears its own old files. The second is a few bytes."""

_room: dict[Project, float] = {}


@dataclass(frozen=True, slots=True)
class _Entry:
    """A file, or a folder that is only of use whole."""

    path: str
    size: int
    used_at: float


def cache_limit() -> float:
    """In bytes."""
    text = os.environ.get(LIMIT_VARIABLE) or str(DEFAULT_GB)
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 1e9
    logging.getLogger(__name__).warning(
        "%s is %r, which is no number of gigabytes, so %g is used.", LIMIT_VARIABLE, text, DEFAULT_GB
    )
    return DEFAULT_GB * 1e9


def note_use(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)


def note_written(project: Project, size: int) -> None:
    """For many small writes. Now and then it starts a trim, which the caller does not wait for."""
    _room[project] = _room.get(project, 0) - size
    if _room[project] < 0:
        _room[project] = cache_limit() * SLACK
        threading.Thread(target=trim_cache, args=[project], daemon=True).start()


@contextmanager
def in_use(project: Project, path: Path) -> Iterator[None]:
    """No process deletes this entry, or the entries in this folder, until the block or this process ends.

    If a file in it is damaged, it is deleted first, and so made again.
    """
    claim = FileLock(_claims(project) / f"{_key(project, path)}.{uuid.uuid4().hex}")
    with project.turn_for("cache"):
        if not all(map(_is_sound, path.glob("[!.]*"))):
            remove_whole(path)
        claim.acquire()
    try:
        yield
    finally:
        note_use(path)
        claim.release()
        with suppress(OSError):
            Path(claim.lock_file).unlink()


def trim_cache(project: Project) -> None:
    """What is in use stays, even if the cache is then past its limit. It never fails."""
    with suppress(OSError):
        folders = _inside(project.cache)
        entries = [entry for each in folders for entry in _entries(each, DEPTHS.get(each.name, 1))]
        size, limit = sum(entry.size for entry in entries), cache_limit()
        with project.turn_for("cache"):
            claimed = _claimed(project)
            for entry in sorted(entries, key=lambda entry: entry.used_at) if size > limit else ():
                if _may_go(project, entry, claimed) and _deleted(Path(entry.path)):
                    size -= entry.size
                if size <= limit * (1 - SLACK):
                    break


def _is_sound(file: Path) -> bool:
    """Judged by its header and its length."""
    try:
        if file.suffix == ".npy":
            np.load(file, "r")
        elif file.suffix == ".safetensors":
            safe_open(file, "numpy")
    except ValueError, EOFError, SafetensorError:
        return False
    return has_sound_ends(file) if file.suffix == ".parquet" else file.suffix != SET_ASIDE


def _inside(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _entries(found: os.DirEntry[str], depth: int) -> Iterator[_Entry]:
    """Links are not followed, so nothing outside the cache is ever deleted."""
    with suppress(OSError):
        status = found.stat(follow_symlinks=False)
        if not found.is_dir(follow_symlinks=False):
            yield _Entry(found.path, status.st_size, max(status.st_mtime, status.st_atime))
        elif depth > 0:
            for inner in _inside(found):
                yield from _entries(inner, depth - 1)
        else:
            parts = [part for inner in _inside(found) for part in _entries(inner, 0)]
            used_at = max([status.st_mtime, *(part.used_at for part in parts)])
            yield _Entry(found.path, sum(part.size for part in parts), used_at)


def _may_go(project: Project, entry: _Entry, claimed: set[str]) -> bool:
    path = Path(entry.path)
    folder = path.relative_to(project.cache).parts[0]
    if folder in NEVER or claimed & {_key(project, path), _key(project, path.parent)}:
        return False
    is_free = folder in FREE_TO_GO and not path.name.startswith(".")
    return is_free or time.time() - entry.used_at > OTHERS_STAY_S


def _deleted(path: Path) -> bool:
    with suppress(OSError):
        if path.is_dir() and not path.is_symlink():
            remove_whole(path)
        else:
            path.unlink()
    return not os.path.lexists(path)


def _claimed(project: Project) -> set[str]:
    keys = set()
    for claim in _inside(_claims(project)):
        try:
            FileLock(claim.path).acquire(blocking=False).lock.release()
        except Timeout:
            keys.add(claim.name.partition(".")[0])
        else:
            Path(claim.path).unlink(missing_ok=True)  # Its process has ended.
    return keys


def _claims(project: Project) -> Path:
    return project.folder / ".locks" / "in-use"


def _key(project: Project, path: Path) -> str:
    return hashlib.sha256(os.fsencode(path.relative_to(project.cache).as_posix())).hexdigest()[:24]
