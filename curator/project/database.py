"""SQL over the project: an in-memory DuckDB with views of its Parquet files and its event log."""

import glob
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from curator.project.errors import CuratorError
from curator.project.events import EVENTS, events_from
from curator.project.folder import Project
from curator.project.schemas import STORED_TABLES

Parameters = Sequence[object] | Mapping[str, object]

SQL_FILES = [Path(__file__).parent / "sql" / name for name in ("clips.sql", "marks.sql")]


def query(project: Project, sql: str, parameters: Parameters = ()) -> pa.Table:
    with _database(project, project.id).cursor() as cursor:
        return cursor.sql(sql, params=parameters).to_arrow_table()


def query_rows(project: Project, sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
    return query(project, sql, parameters).to_pylist()


def query_batches(
    project: Project, sql: str, parameters: Parameters = (), rows: int = 512
) -> Iterator[pa.RecordBatch]:
    """For results that need not fit in memory."""
    with _database(project, project.id).cursor() as cursor:
        yield from cursor.sql(sql, params=parameters).to_arrow_reader(rows)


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


class _Database:
    """Kept between queries, and brought up to date with the folder before each."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._lock = threading.Lock()
        self._files: dict[str, list[str]] = {}
        self._last_seq, self._last_id = 0, ""
        # Extensions are downloads, and nothing may be fetched from another host.
        self._connection = duckdb.connect(
            config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        )
        self._connection.execute("SET GLOBAL temp_directory = ?", [str(project.cache / "queries")])
        # Its cache tells versions of a file apart by time of change, which can be too coarse.
        self._connection.execute("SET GLOBAL enable_external_file_cache = false")
        self._connection.from_arrow(EVENTS.empty_table()).create("events")
        for name, stored in STORED_TABLES.items():
            self._connection.from_arrow(stored.schema.empty_table()).create(f"no_{name}")
        self._find_files()
        for file in SQL_FILES:
            self._connection.execute(file.read_text(encoding="utf-8"))

    def cursor(self) -> duckdb.DuckDBPyConnection:
        with self._lock:
            self._find_files()
            self._catch_up()
            return self._connection.cursor()

    def _catch_up(self) -> None:
        events = events_from(self._project, self._last_seq)
        if self._last_seq and events["id"][:1].to_pylist() == [self._last_id]:
            events = events[1:]
        elif self._last_seq:
            # The log was restored from a backup.
            self._connection.execute("DELETE FROM events")
            events, self._last_seq = events_from(self._project, 0), 0
        if events.num_rows:
            self._connection.from_arrow(events).insert_into("events")
            self._last_seq, self._last_id = events["seq"][-1].as_py(), events["id"][-1].as_py()

    def _find_files(self) -> None:
        for name, stored in STORED_TABLES.items():
            files = sorted(str(path) for path in self._project.folder.glob(stored.pattern))
            if files != self._files.get(name):
                source = _parquet_source(files) if files else f"no_{name}"
                self._connection.execute(f"CREATE OR REPLACE VIEW {name} AS FROM {source}")
                self._files[name] = files


def _parquet_source(files: list[str]) -> str:
    # A view takes no parameters, and DuckDB would read [ ] * ? and a=b in a path as instructions.
    literals = ", ".join(str(duckdb.ConstantExpression(glob.escape(file))) for file in files)
    return f"read_parquet([{literals}], hive_partitioning = false)"


@lru_cache(maxsize=4)
def _database(project: Project, project_id: str) -> _Database:
    """The id is part of the key because a folder can be deleted and made anew."""
    return _Database(project)
