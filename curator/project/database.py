"""SQL over the project: an in-memory DuckDB with views of its Parquet files and its event log."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any

import duckdb
import pyarrow as pa

from curator.project.damage import DamagedFile
from curator.project.errors import CuratorError
from curator.project.executor import in_threads
from curator.project.fold import UNLESS_NARROWED, Fold, with_keys
from curator.project.folder import Project
from curator.project.leftovers import hidden_name
from curator.project.needs import folded_tables_in
from curator.project.schemas import STORED_TABLES, TRACKS
from curator.project.snapshots import script, snapshots_folder
from curator.project.stored_files import (
    Stamps,
    damage_notices,
    find_damage,
    literal,
    parquet_source,
    rows_of_contents,
    stamps_of,
)

Parameters = Sequence[object] | Mapping[str, object]

MEGABYTES_A_THREAD = 120
MOST_DAMAGED_FILES = 100

_opening = threading.Lock()
_narrowed = ContextVar[tuple[list[int], pa.Table | None] | None]("narrowed", default=None)


def query(project: Project, sql: str, parameters: Parameters = ()) -> pa.Table:
    def run() -> pa.Table:
        with _database(project).cursor(sql) as cursor:
            return cursor.sql(sql, params=parameters).to_arrow_table()

    return past_damage(project, run)


def query_rows(project: Project, sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
    return query(project, sql, parameters).to_pylist()


def query_batches(
    project: Project, sql: str, parameters: Parameters = (), rows: int = 512
) -> Iterator[pa.RecordBatch]:
    """For results that need not fit in memory."""

    def batches() -> Iterator[pa.RecordBatch]:
        with _database(project).cursor(sql) as cursor:
            yield from cursor.sql(sql, params=parameters).to_arrow_reader(rows)

    def begin() -> Iterator[pa.RecordBatch]:
        rest = batches()
        return chain(list(islice(rest, 1)), rest)

    begun = past_damage(project, begin)
    try:
        yield from begun
    except (duckdb.Error, OSError) as error:
        _leave_out_damage(project, error)
        raise CuratorError("A file of the project changed or proved damaged just now. Try again.") from error


def with_content(content_hashes: Iterable[str]) -> str:
    """A condition that finds these contents' rows in a `folded` table at once."""
    keys = ", ".join(f"key_of({literal(content_hash)})" for content_hash in content_hashes)
    return f"key IN ({keys or 'NULL'})"


@contextmanager
def narrowed_to(project: Project, content_hashes: Iterable[str]) -> Iterator[None]:
    """In this block, queries see only these contents' clips and tracks.

    Of what can be thousands of files of tracks, only theirs are opened, and once.
    """
    hashes = pa.array(content_hashes, pa.string())
    keys = query(project, "SELECT key_of(unnest(?::VARCHAR[]))", [hashes.to_pylist()])[0].to_pylist()

    def their_tracks() -> pa.Table:
        files = query(project, f"SELECT DISTINCT file FROM folded.tracks WHERE {with_keys(keys)}")["file"]
        parts = list(in_threads(lambda file: rows_of_contents(file, hashes), files.to_pylist()))
        return pa.concat_tables(parts) if parts else TRACKS.empty_table()

    with narrowed_to_keys(keys, past_damage(project, their_tracks)):
        yield


@contextmanager
def narrowed_to_keys(keys: list[int], tracks: pa.Table | None = None) -> Iterator[None]:
    """The same by the `key` of a folded table. `stored_tracks` is these tracks, or else stays whole."""
    before = _narrowed.set((keys, tracks))
    try:
        yield
    finally:
        _narrowed.reset(before)


def state_of(project: Project) -> object:
    """Changes whenever the result of a query may have, so that results can be kept by it."""
    return past_damage(project, lambda: _database(project).state())


def limit_memory(project: Project, megabytes: int) -> None:
    """Queries that need more go through the disk. Each thread needs a share, so they are limited too."""
    threads = max(1, min(os.process_cpu_count() or 1, megabytes // MEGABYTES_A_THREAD))
    with past_damage(project, lambda: _database(project)).connection.cursor() as cursor:
        cursor.execute(f"SET GLOBAL memory_limit = '{megabytes}MB'; SET GLOBAL threads = {threads}")


def read_only_query(project: Project, sql: str) -> pa.Table:
    """Runs a user's own SQL, if it is one statement that only reads."""
    try:
        if [statement.type for statement in duckdb.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
            raise CuratorError("The views are read-only: give one SELECT statement.")
        table = query(project, sql)
    except duckdb.Error as error:
        raise CuratorError(f"The query failed. {error}") from error
    return pa.table([_as_plain_number(column) for column in table.columns], table.column_names)


def _as_plain_number(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A sum of integers comes as a decimal, which JSON would show as text."""
    if not pa.types.is_decimal(column.type):
        return column
    return column.cast(pa.float64() if column.type.scale else pa.int64(), safe=False)


def past_damage[Result](project: Project, act: Callable[[], Result]) -> Result:
    """Tries again for as long as each failure shows another file to do without."""
    for _ in range(MOST_DAMAGED_FILES):
        try:
            return act()
        except (duckdb.Error, DamagedFile, FileNotFoundError) as error:
            _leave_out_damage(project, error)
    return act()


def _leave_out_damage(project: Project, error: Exception) -> None:
    """Raises the error if it has another cause."""
    if isinstance(error, duckdb.ParserException | duckdb.BinderException | duckdb.CatalogException):
        raise error
    message = str(error)
    # DuckDB's Parquet reader gives some errors neither a class of their own nor the file's name.
    is_vague = type(error) in (duckdb.Error, OSError) and "Corrupt database file" not in message
    if find_damage(project, message, anywhere=is_vague):
        _warn_of_damage(project)
    elif not _database(project).mends(message):
        if isinstance(error, duckdb.IOException):
            raise CuratorError(
                f"A file cannot be used, or the disk is full. {message.splitlines()[0]}"
            ) from error
        raise error


def _warn_of_damage(project: Project) -> None:
    for notice in damage_notices(project):
        logging.getLogger(__name__).warning("%s", notice)


class _Database:
    """Kept between queries, and brought up to date with the folder before each."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._lock, self._folding = threading.Lock(), threading.Lock()
        self._files: dict[str, Stamps] = {}
        self._of_thread = threading.local()
        # Extensions are downloads, and nothing may be fetched from another host.
        self.connection = duckdb.connect(
            config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        )
        # Processes that shared this folder would overwrite each other's files.
        spill = snapshots_folder(project) / hidden_name()
        self.connection.execute("SET GLOBAL temp_directory = ?", [str(spill)])
        # Its cache tells versions of a file apart by time of change, which can be too coarse.
        self.connection.execute("SET GLOBAL enable_external_file_cache = false")
        for name, stored in STORED_TABLES.items():
            self.connection.from_arrow(stored.schema.empty_table()).create(f"no_{name}")
        self._find_files()
        self.connection.execute(script("macros") + script("stored"))
        self._fold = Fold(project, self.connection.cursor())
        self._needs = lru_cache(maxsize=256)(partial(folded_tables_in, self.connection))
        _warn_of_damage(project)

    def cursor(self, sql: str) -> duckdb.DuckDBPyConnection:
        if self._project.cache.exists():
            snapshots_folder(self._project).mkdir(exist_ok=True)
        narrowed = _narrowed.get()
        needed = self._needs(sql) | ({"folded.clips"} if narrowed else set())
        # No event changes `folded.clips`, so saving a mark or fetching frames need not wait for the last mark's fold.
        if needed - ({"folded.clips"} if self._fold.has_clips_of(self._find_files()) else set()):
            with self._folding:
                self._fold.catch_up(self._find_files())
        cursor = self.connection.cursor()
        if narrowed:
            keys, tracks = narrowed
            cursor.execute("SET VARIABLE narrowed_to = ?::BIGINT[]", [keys])
            cursor.execute(
                f"CREATE TEMP VIEW stored_clips AS SELECT * EXCLUDE (key) FROM folded.clips WHERE {UNLESS_NARROWED}"
            )
            if tracks is not None:
                cursor.register("stored_tracks", tracks)
        return cursor

    def state(self) -> object:
        with self._folding:
            self._fold.catch_up(files := self._find_files())
            return self._fold.last_event, hash(tuple(tuple(stamps.items()) for stamps in files.values()))

    def mends(self, message: str) -> bool:
        """Whether a query that failed with this message may do better now."""
        with self._folding:
            if self._fold.blames_snapshot(message):
                return True
        known = vars(self._of_thread).get("files")
        return known != self._find_files()  # A step replaced or removed a file under the query.

    def _find_files(self) -> dict[str, Stamps]:
        with self._lock:
            for name, stored in STORED_TABLES.items():
                files = stamps_of(self._project.folder, stored.pattern)
                if name not in self._files or files.keys() != self._files[name].keys():
                    source = parquet_source(files) if files else f"no_{name}"
                    self.connection.execute(f"CREATE OR REPLACE VIEW {name} AS FROM {source}")
                self._files[name] = files
            self._of_thread.files = files_now = dict(self._files)
            return files_now


def _database(project: Project) -> _Database:
    with _opening:
        return _opened(project, project.id)


@lru_cache(maxsize=4)
def _opened(project: Project, project_id: str) -> _Database:
    """The id is part of the key because a folder can be deleted and made anew."""
    return _Database(project)
