"""Writing so that a half-written file or folder is never taken as whole."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from curator.project.damage import damaged, is_damaged
from curator.project.errors import CuratorError, first_problem
from curator.project.leftovers import hidden_in

WAITS_S = (0.01, 0.05, 0.2, 0.5, 1, 2, 4)
"""Together, longer than a page's query holds a file open."""


def is_there(path: Path) -> bool:
    """`Path.exists` also says no where it may not look, or the disk fails. This names the cause."""
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError, ValueError:
        return False
    except OSError as error:
        raise CuratorError(f"{path} cannot be used: {error.strerror}.") from error
    return True


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Yields a hidden path beside `target` to write a file or folder to, and renames it on success."""
    with hidden_in(target.parent) as partial:
        try:
            yield partial
            _patiently(lambda: partial.replace(target))
        except OSError as error:
            # A full disk names no file, and the hidden name would mean nothing to the user.
            if error.errno and str(error.filename or partial).startswith(str(partial)):
                raise OSError(error.errno, os.strerror(error.errno), str(target)) from error
            raise


def remove_whole(folder: Path) -> None:
    """Renamed first, so that a half-deleted folder is never read."""
    with hidden_in(folder.parent) as doomed, suppress(FileNotFoundError):
        _patiently(lambda: folder.rename(doomed))


def write_bytes(target: Path, content: bytes | pa.Buffer, mode: int = 0o666) -> None:
    with written_whole(target) as partial:
        partial.touch(mode)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:  # Windows flushes only what is open for writing.
        os.fsync(file.fileno())


def write_text(target: Path, text: str) -> None:
    write_bytes(target, text.encode())


def write_parquet(target: Path, table: pa.Table, rows_per_group: int = 16_384) -> None:
    """Small row groups let a query for one clip skip the rest of the file."""
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, row_group_size=rows_per_group, compression="zstd", write_page_checksum=True)
    write_bytes(target, sink.getvalue())


@contextmanager
def opened_parquet(path: Path, read_dictionary: list[str] | None = None) -> Iterator[pq.ParquetFile]:
    """One of the project's own. Damage that shows in the block becomes a message."""
    options = {"read_dictionary": read_dictionary, "pre_buffer": False, "page_checksum_verification": True}
    try:
        with _patiently(lambda: pq.ParquetFile(path, **options)) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if is_damaged(path):
            raise damaged(path) from error
        raise


def groups_with(file: pq.ParquetFile, rows: NDArray[np.intp]) -> tuple[list[int], NDArray[np.intp]]:
    """The row groups that hold these rows, and each row's place if only those groups are read."""
    sizes = np.array([file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)])
    group_of = np.searchsorted(sizes.cumsum(), rows, "right")
    is_read = np.bincount(group_of, minlength=len(sizes)) > 0
    return np.flatnonzero(is_read).tolist(), rows - (sizes * ~is_read).cumsum()[group_of]


def read_parquet(path: Path) -> pa.Table:
    with opened_parquet(path) as file:
        return file.read()


def read_record[Record: BaseModel](path: Path, kind: type[Record]) -> Record:
    try:
        return kind.model_validate_json(_patiently(path.read_bytes))
    except ValidationError as error:
        raise damaged(path, first_problem(error)) from error


def lies_in(path: Path, folder: Path) -> bool:
    """Neither need exist. On macOS two spellings can name one folder, and `resolve` keeps both."""
    path = path.resolve()
    for place in (path, *path.parents):
        with suppress(OSError):
            if place == folder or place.samefile(folder):
                return True
    return False


def _patiently[Result](act: Callable[[], Result]) -> Result:
    """Windows refuses to replace a file while a page or a virus scanner reads it, and the other way round."""
    for wait in WAITS_S:
        with suppress(PermissionError):
            return act()
        time.sleep(wait)
    return act()
