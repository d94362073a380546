"""Which Parquet files a project has, and which version of each."""

import glob
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

Stamps = dict[str, str]
"""By path, a text that changes when the file does."""

COARSEST_CLOCK_S = 3


def stamps_of(project_folder: Path, pattern: str) -> Stamps:
    folders, _, name = pattern.rpartition("/")
    stamps: Stamps = {}
    for folder in sorted(project_folder.glob(folders)):
        with suppress(FileNotFoundError):
            # Files arrive by renaming, which changes their folder's time, unless that time is still the present.
            is_settled = "*" in name and time.time() - folder.stat().st_mtime > COARSEST_CLOCK_S
            stamps |= _remembered(folder, name, _stamp(folder)) if is_settled else _listed(folder, name)
    return stamps


def parquet_source(files: Iterable[str]) -> str:
    # A view takes no parameters, and DuckDB would read [ ] * ? and a=b in a path as instructions.
    literals = ", ".join(literal(glob.escape(file)) for file in files)
    return f"read_parquet([{literals}], hive_partitioning = false)"


def rows_of_contents(path: str, content_hashes: pa.Array) -> Iterator[pa.Table]:
    """DuckDB would decode every row group's landmarks to find them."""
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            wanted = pc.is_in(
                file.read_row_group(group, ["content_hash"], use_threads=False)[0], content_hashes
            )
            if pc.any(wanted).as_py():
                yield file.read_row_group(group, use_threads=False).filter(wanted)


def literal(text: object) -> str:
    """For the statements that take no parameters."""
    return str(duckdb.ConstantExpression(str(text)))


@lru_cache(maxsize=1024)
def _remembered(folder: Path, name: str, folder_stamp: str) -> Stamps:
    return _listed(folder, name)


def _listed(folder: Path, name: str) -> Stamps:
    stamps = {}
    for path in sorted(folder.glob(name)):
        with suppress(FileNotFoundError):
            stamps[str(path)] = _stamp(path)
    return stamps


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ino}"
