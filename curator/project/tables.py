"""Reading a CSV or XLSX file as people really save it. Every table from outside comes through here."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from curator.project.errors import CuratorError

MAX_BYTES = 500_000_000
MAX_CELLS = 50_000_000
SEPARATORS = ",;\t|"
ROWS_LOOKED_AT = 100
_NUMBER = re.compile(r"[+-]?\d{1,15}([.,]\d{0,20})?([eE][+-]?\d{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet shows it, from 1."""
    cells: list[str]


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    rows: list[Row]
    """Each as wide as the header, with spaces trimmed. Empty rows are left out."""


def read_table(path: Path, is_header: Callable[[list[str]], bool] | None = None) -> Table:
    """The header is the first row that `is_header` accepts. By default, the first as full as the usual row."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CuratorError(f"{path.name} is past the limit of {MAX_BYTES:,} bytes.")
        rows = _tidy(path.name, _workbook_rows(path) if zipfile.is_zipfile(path) else _text_rows(path))
    except OSError as error:
        raise CuratorError(f"{path} cannot be read: {error.strerror}.") from error
    except csv.Error as error:
        raise CuratorError(f"{path.name} is not a table: {error}.") from error
    if not rows:
        raise CuratorError(f"{path.name} is empty.")

    is_header = is_header or _as_full_as_usual(rows)
    start = next((place for place, row in enumerate(rows[:ROWS_LOOKED_AT]) if is_header(row.cells)), 0)
    header, body = rows[start].cells, rows[start + 1 :]
    for row in body:
        if len(row.cells) > len(header):
            raise CuratorError(
                f"{path.name}, row {row.number}: {row.cells[-1]!r} has no heading above it. Give its column "
                "one, or if a cell holds the separator, put that cell in quotes."
            )
    padded = [Row(row.number, row.cells + [""] * (len(header) - len(row.cells))) for row in body]
    # Files that were joined end to end repeat their header.
    return Table(path.name, header, [row for row in padded if row.cells != header])


def heading_key(heading: str) -> str:
    """`Onset Frame`, `onset_frame` and `OnsetFrame` are one heading."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def whole_number(cell: str) -> int | None:
    """`12`, `12.0` or `12,0`. None for anything else, such as `1.000`, which may be one or a thousand."""
    if not _NUMBER.fullmatch(cell) or _MAYBE_THOUSANDS.fullmatch(cell):
        return None
    number = float(cell.replace(",", "."))
    return int(number) if number.is_integer() else None


def _text_rows(path: Path) -> Iterable[Sequence[object]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CuratorError(f"{path.name} is not UTF-8 text. Save it as “CSV UTF-8” or as XLSX.") from error
    if "\0" in text:
        raise CuratorError(f"{path.name} is not UTF-8 text. Save it as “CSV UTF-8” or as XLSX.")
    text = re.sub(r'\A"?sep=.*', "", text)

    def split_by(separator: str) -> Iterable[list[str]]:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)

    def fit(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in islice(split_by(separator), ROWS_LOOKED_AT) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return split_by(max(SEPARATORS, key=fit))


def _workbook_rows(path: Path) -> Iterable[Sequence[object]]:
    import openpyxl  # Slow to import, and most tables are text.

    try:
        with path.open("rb") as file:
            with zipfile.ZipFile(file) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
                    raise CuratorError(f"{path.name} unpacks past the limit of {MAX_BYTES:,} bytes.")
            sheet = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets[0]
            sheet.reset_dimensions()  # Some programs state a wrong size, and rows past it would be lost.
            yield from sheet.iter_rows(values_only=True)
    except (KeyError, ValueError, TypeError, IndexError, SyntaxError, zipfile.BadZipFile) as error:
        raise CuratorError(f"{path.name} is not an XLSX workbook. Save it as XLSX or CSV.") from error


def _tidy(name: str, raw_rows: Iterable[Sequence[object]]) -> list[Row]:
    rows, n_cells = [], 0
    for number, raw in enumerate(raw_rows, 1):
        if (n_cells := n_cells + len(raw) + 1) > MAX_CELLS:
            raise CuratorError(f"{name} is past the limit of {MAX_CELLS:,} cells.")
        cells = ["" if cell is None else str(cell).strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells))
    return rows


def _as_full_as_usual(rows: list[Row]) -> Callable[[list[str]], bool]:
    widths = Counter(len(row.cells) for row in rows[:ROWS_LOOKED_AT])
    usual = max(widths, key=lambda width: (widths[width] * width, width))
    return lambda cells: len(cells) >= usual and sum(map(bool, cells)) >= len(cells) - 1
