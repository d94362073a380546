"""Marks and decisions as a table."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from curator.exchange.sheets import as_csv
from curator.project.database import query
from curator.project.errors import CuratorError
from curator.project.files import write_bytes, write_parquet
from curator.project.folder import Project

# A clip flagged as unusable has no episode, but still gets a row.
_MARKS = """
SELECT clip_id, rater, m.* EXCLUDE (clip_id, rater, status, taken), a.status, a.note, a.seconds, a.content_hash,
       'zero' AS numbering
FROM (FROM accounts WHERE kind = 'mark' AND (len(episodes) > 0 OR status = 'unusable')) a
     LEFT JOIN marks m USING (clip_id, rater)
ORDER BY clip_id, rater, peak_frame, episode_id"""
_DECISIONS = "SELECT *, 'zero' AS numbering FROM decisions ORDER BY clip_id, peak_frame, episode_id"


def marks_table(project: Project, *, decisions: bool = False) -> pa.Table:
    return query(project, _DECISIONS if decisions else _MARKS)


def _write_csv(path: Path, table: pa.Table) -> None:
    # With the byte-order mark, Excel reads names that are not ASCII.
    write_bytes(path, as_csv(table.to_pandas(types_mapper=pd.ArrowDtype)).encode("utf-8-sig"))


WRITERS: dict[str, Callable[[Path, pa.Table], None]] = {"csv": _write_csv, "parquet": write_parquet}


def export_marks(project: Project, path: Path, format: str | None = None, *, decisions: bool = False) -> int:
    """Returns the number of rows. The format follows the extension unless it is given."""
    format = (format or path.suffix.removeprefix(".")).lower()
    if format not in WRITERS:
        raise CuratorError(f"Marks cannot be written to {path.name}. The formats are {', '.join(WRITERS)}.")
    project.refuse_inside_raw_folder(path)
    table = marks_table(project, decisions=decisions)
    WRITERS[format](path, table)
    return table.num_rows
