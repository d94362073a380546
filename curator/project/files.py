"""Writing so that a half-written file or folder is never taken as whole."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Yields a hidden path beside `target` to write a file or folder to, and renames it on success."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        yield partial
        partial.replace(target)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)


def write_bytes(target: Path, content: bytes | pa.Buffer, mode: int = 0o666) -> None:
    with written_whole(target) as partial:
        partial.touch(mode)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def write_text(target: Path, text: str) -> None:
    write_bytes(target, text.encode())


def write_parquet(target: Path, table: pa.Table, rows_per_group: int = 16_384) -> None:
    """Small row groups let a query for one clip skip the rest of the file."""
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, row_group_size=rows_per_group, compression="zstd")
    write_bytes(target, sink.getvalue())


def read_parquet(path: Path) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read()
