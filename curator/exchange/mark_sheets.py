"""Marks as CSV, XLSX or Parquet: a row for each episode, under our headings or the field's usual ones."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from curator.exchange.reading import NUMBERINGS, Numbering, Reading, frame_name, key_frame_called
from curator.exchange.sheets import as_csv, as_xlsx, unguarded
from curator.marks.accounts import Status
from curator.project.errors import CuratorError
from curator.project.files import write_bytes, write_parquet
from curator.project.folder import Project
from curator.project.schemas import FRAME_COLUMNS
from curator.project.tables import (
    MAX_BYTES,
    Row,
    Table,
    heading_key,
    read_table,
    refuse_large_table,
    whole_number,
)

# Where a sheet has several headings of one line, the first counts.
HEADINGS = {
    "clip": "clipid path filepath filename file clip clipname videofile videoname video videoid sequence "
    "sequenceid seq image imagename recording stimulus name id",
    "person": "subject subjectid person personid participant participantid actor sub subj",
    "rater": "rater raterid coder coderid annotator annotatorid",
    "label": "label emotion estimatedemotion emotionlabel expression class category",
    "note": "note notes comment comments remark remarks",
    **{own: heading_key(own) for own in ("episode_id", "suggestion", "taken", "status", "seconds")},
    **{own: heading_key(own) for own in ("content_hash", "numbering")},
}
MISSING = {"", "/", "\\", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
SUMMARIES = {"total", "totals", "sum", "mean", "average", "count"}
_ABOUT_A_KEY_FRAME = re.compile("onset|apex|peak|offset")


def write_csv(project: Project, path: Path, marks: pa.Table) -> None:
    # With the byte-order mark, Excel reads names that are not ASCII.
    write_bytes(path, as_csv(_flat(marks)).encode("utf-8-sig"))


def write_xlsx(project: Project, path: Path, marks: pa.Table) -> None:
    write_bytes(path, as_xlsx(_flat(marks)))


def write_parquet_sheet(project: Project, path: Path, marks: pa.Table) -> None:
    write_parquet(path, marks)


def read_sheet(path: Path, reading: Reading) -> None:
    table = read_table(path, _is_header)
    rows = [Row(row.number, list(map(unguarded, row.cells))) for row in table.rows]
    _read(Table(table.name, table.header, rows), reading)


def read_parquet_sheet(path: Path, reading: Reading) -> None:
    try:
        table = _unpacked(path)
        rows = [Row(n, list(map(_text, row.values()))) for n, row in enumerate(table.to_pylist(), 1)]
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise CuratorError(f"{path.name} is not a Parquet file. Export it again.") from error
    _read(Table(path.name, table.column_names, rows), reading)


def _unpacked(path: Path) -> pa.Table:
    with pq.ParquetFile(path) as file:
        groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        cells = sum(group.column(place).num_values for group in groups for place in range(group.num_columns))
        refuse_large_table(path.name, file.metadata.num_rows, cells)
        size, batches = sum(group.total_byte_size for group in groups), list[pa.RecordBatch]()
        # A text that is stored once may stand in every row, so any one row may be as large as the file.
        reader = file.iter_batches(max(1, MAX_BYTES // 10 // max(size, 1)))
        while size <= MAX_BYTES:
            if (batch := next(reader, None)) is None:
                return pa.Table.from_batches(batches, file.schema_arrow)
            size += batch.nbytes
            batches.append(batch)
    raise CuratorError(f"{path.name} unpacks past the limit of {MAX_BYTES:,} bytes.")


def _flat(marks: pa.Table) -> pd.DataFrame:
    table = marks.to_pandas(types_mapper=pd.ArrowDtype)
    return table.assign(taken=list(map(_text, marks["taken"].to_pylist()))) if "taken" in table else table


def _text(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


def _columns(header: list[str]) -> dict[str, list[int]]:
    """The columns that hold each thing."""
    keys = list(map(heading_key, header))
    columns = {
        thing: [place for place, key in enumerate(keys) if key == best]
        for thing, headings in HEADINGS.items()
        if (best := next((heading for heading in headings.split() if heading in keys), None))
    }
    for place, heading in enumerate(header):
        if column := key_frame_called(heading):
            columns.setdefault(column, []).append(place)
    return columns


def _is_header(cells: list[str]) -> bool:
    columns = _columns(cells)
    return "clip" in columns and not columns.keys().isdisjoint(["label", "status", *FRAME_COLUMNS])


def _read(table: Table, reading: Reading) -> None:
    columns = _checked_columns(table, reading)
    rows = {row.number: {thing: row.cells[place] for thing, place in columns.items()} for row in table.rows}
    if not reading.numbering and "numbering" not in columns:
        numbers = (row.get(column, "").lower() for row in rows.values() for column in FRAME_COLUMNS)
        if not MISSING.issuperset(numbers):
            raise CuratorError(
                f"{table.name} does not say how it counts frames. Add --numbering zero if a clip's first frame "
                "is 0, --numbering one if it is 1, or --numbering filename if the numbers are those in the "
                "image files' names."
            )
    for number, row in rows.items():
        with reading.at(f"row {number}"):
            _read_row(row, reading)


def _checked_columns(table: Table, reading: Reading) -> dict[str, int]:
    if not _is_header(table.header):
        raise CuratorError(
            f"{table.name} needs a heading for the clip (clip, file or filename), and one for its label or a "
            f"frame (label, emotion, onset, peak, apex, offset). Its first row is: {', '.join(table.header)[:300]}."
        )
    columns = _columns(table.header)
    if "episode_id" not in columns:
        # In another lab's sheet these words mean other things.
        statuses = {row.cells[place].lower() for place in columns.get("status", []) for row in table.rows}
        foreign = [] if statuses.intersection(get_args(Status)) else ["status"]
        columns = {k: v for k, v in columns.items() if k not in ("suggestion", "taken", "seconds", *foreign)}
    for first, *others in columns.values():
        if others:
            raise CuratorError(
                f"{table.name} has two columns for one thing: {table.header[first]} and "
                f"{table.header[others[0]]}. Rename or remove one."
            )
    used = {thing: places[0] for thing, places in columns.items()}
    unused = [heading for place, heading in enumerate(table.header) if heading and place not in used.values()]
    for heading in unused:
        if (word := _ABOUT_A_KEY_FRAME.search(heading.lower())) and key_frame_called(word[0]) not in used:
            raise CuratorError(
                f"{table.name}: the column {heading!r} is not known to hold frame numbers. If it does, call it "
                f"{word[0]!r}; if not, rename or remove it."
            )
    if unused:
        reading.notes.append(f"Columns not used: {', '.join(unused)}.")
    return used


def _read_row(row: Mapping[str, str], reading: Reading) -> None:
    numbers = {
        column: _frame_number(column, row[column])
        for column in FRAME_COLUMNS
        if row.get(column, "").lower() not in MISSING
    }
    label, status = row.get("label", ""), row.get("status", "").lower()
    # In our own export, `none` is a label that somebody chose.
    if not row.get("episode_id") and label.lower() in MISSING:
        label = ""
    if not (numbers or label or status):
        reading.notes.append(f"{reading.place.capitalize()} has no label or frame, and is passed over.")
        return
    if not label and (row["clip"] or row.get("person", "")).lower().rstrip(":") in SUMMARIES:
        reading.notes.append(f"{reading.place.capitalize()} sums up the others, and is passed over.")
        return
    if not row["clip"]:
        raise CuratorError("it names no clip. Fill that cell in.")
    clip = reading.clips.find(
        row["clip"], person=row.get("person", ""), content_hash=row.get("content_hash", "")
    )
    episode = {
        "episode_id": row.get("episode_id"),
        "label": _code(label),
        "suggestion": row.get("suggestion", "").lower(),
        "taken": row.get("taken", "").lower().split(),
        **(reading.frames(clip, numbers, _numbering(row, reading.numbering)) if numbers else {}),
    }
    seconds = row.get("seconds", "").replace(",", ".")
    reading.add(
        clip, _code(row.get("rater", "")), episode, status=status, note=row.get("note"), seconds=seconds
    )


def _code(cell: str) -> str:
    """`3.0` is the code `3`."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _frame_number(column: str, cell: str) -> int:
    if (number := whole_number(cell)) is None:
        raise CuratorError(
            f"the {frame_name(column)} frame is {cell!r}. Write a whole number, or leave the cell empty."
        )
    return number


def _numbering(row: Mapping[str, str], given: Numbering | None) -> Numbering:
    stated = row.get("numbering", "").lower() or given
    for numbering in NUMBERINGS:
        if numbering == stated and given in (None, stated):
            return numbering
    if stated in NUMBERINGS:
        raise CuratorError(f"its numbering is {stated}, not {given}. Leave out --numbering, or that column.")
    raise CuratorError(f"its numbering is {stated or 'empty'}. Write zero, one or filename.")
