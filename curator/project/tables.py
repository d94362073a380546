"""Reading a CSV or XLSX file as people really save it. Every table from outside comes through here."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from curator.project.errors import CuratorError
from curator.project.packed import refuse_bomb, refuse_odd_xml

MAX_BYTES = 500_000_000
MAX_CELLS = 50_000_000
MAX_ROWS = 2_500_000
SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"
ROWS_LOOKED_AT = 100
NOTES_FOR_A_ROW = 4
_SIGNED_NOTE = re.compile(r"[#*] |(notes?|source):", re.IGNORECASE)
_SENTENCE = re.compile(rf"{_SIGNED_NOTE.pattern}|(?!.*\.[a-z]\w{{1,3}}$)\S+ \S+ \S", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?\d{1,15}([.,]\d{0,20})?([eE][+-]?\d{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")

HeaderTest = Callable[[list[str]], bool]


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


@dataclass(frozen=True)
class _Line(Row):
    """Without the empty cells at its end."""

    room: int
    """How many columns it has with them."""


def read_table(path: Path, is_header: HeaderTest | None = None) -> Table:
    """The header is the first row that `is_header` accepts. By default, the first as full as the usual row.

    Of a workbook, the first sheet with such a table is read. Notes above, beside and below it are left out.
    """
    lines, is_workbook = _read(path, lambda sheets: _from_header(sheets, is_header))
    header, rows = lines[0].cells, []
    refuse_large_table(path.name, len(lines), len(lines) * len(header))
    for line in _without_notes_below(lines)[1:]:
        # With more separators than the header, and no gap after the table, a cell may have been split.
        if not is_workbook and line.room > lines[0].room and any(line.cells[len(header) :][:1]):
            raise CuratorError(
                f"{path.name}, row {line.number}: {line.cells[-1]!r} has no heading above it. Give its column "
                "one, or if a cell holds the separator, put that cell in quotes."
            )
        cells = line.cells[: len(header)] + [""] * (len(header) - len(line.cells))
        # Files that were joined end to end repeat their header.
        if any(cells) and cells != header:
            rows.append(Row(line.number, cells))
    return Table(path.name, header, rows)


def read_list(path: Path) -> list[list[str]]:
    """The distinct rows of a file that may have no header, titles included. Of a workbook, its longest sheet."""
    lines, _ = _read(path, lambda sheets: max(sheets, key=len, default=[]))
    widest = max(range(len(lines)), key=lambda place: len(lines[place].cells))
    rows = (tuple(line.cells) for line in lines[:widest] + _without_notes_below(lines[widest:]))
    return [list(row) for row in dict.fromkeys(rows)]


def heading_key(heading: str) -> str:
    """`Onset Frame`, `onset_frame` and `OnsetFrame` are one heading."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def whole_number(cell: str) -> int | None:
    """`12`, `12.0` or `12,0`. None for anything else, such as `1.000`, which may be one or a thousand."""
    if not _NUMBER.fullmatch(cell) or _MAYBE_THOUSANDS.fullmatch(cell):
        return None
    number = float(cell.replace(",", "."))
    return int(number) if number.is_integer() else None


def refuse_large_table(name: str, rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise CuratorError(f"{name} is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Split it.")


def _read(path: Path, choose: Callable[[Iterable[list[_Line]]], list[_Line]]) -> tuple[list[_Line], bool]:
    """The lines chosen from the file's sheets, and whether it is a workbook."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CuratorError(f"{path.name} is past the limit of {MAX_BYTES:,} bytes.")
        is_workbook = zipfile.is_zipfile(path)
        lines = choose(_sheets(path) if is_workbook else [_tidy(path.name, _text_rows(path))])
    except OSError as error:
        raise CuratorError(f"{path} cannot be read: {error.strerror}.") from error
    except csv.Error as error:
        raise CuratorError(f"{path.name} is not a table: {error}.") from error
    if not lines:
        raise CuratorError(f"{path.name} is empty.")
    return lines, is_workbook


def _text_rows(path: Path) -> Iterator[Sequence[object]]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise CuratorError(f"{path.name} is not UTF-8 text. Save it as “CSV UTF-8” or as XLSX.")
    # Counted first, since splitting that many cells would take gigabytes.
    refuse_large_table(path.name, max(map(text.count, "\r\n")), max(map(text.count, SEPARATORS)))
    # An empty last line comes out as a row of its own, unless a quote is still open.
    text = re.sub(r'\A"?sep=[^\r\n]*', "", text) + "\n\n"
    file = io.StringIO(text, newline="")

    def split_by(separator: str) -> Iterator[list[str]]:
        file.seek(0)
        return csv.reader(file, delimiter=separator, skipinitialspace=True)

    def fit(separator: str) -> tuple[int, int]:
        widths = Counter(map(len, islice(split_by(separator), ROWS_LOOKED_AT)))
        count, width = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))
        # In a list of names, a comma or two are part of a name.
        is_list = widths[1] >= 2 if count == 1 else widths[1] > NOTES_FOR_A_ROW * count
        return (0, 0) if is_list else (count, width)

    separator = max([NO_SEPARATOR, *SEPARATORS], key=fit)
    last: tuple[int, list[str]] = (0, [])
    for last in enumerate(split_by(separator), 1):
        yield last[1]
    if last[1]:
        raise CuratorError(f"{path.name}, row {last[0]}: a quote is never closed. Close it, or remove it.")


def _sheets(path: Path) -> Iterator[list[_Line]]:
    import openpyxl  # Slow to import, and most tables are text.

    try:
        with path.open("rb") as file:
            with zipfile.ZipFile(file) as archive:
                refuse_bomb(path.name, archive.infolist(), MAX_BYTES)
                for part in archive.infolist():
                    with archive.open(part) as xml:
                        refuse_odd_xml(path.name, xml)
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # Some programs state a wrong size, and rows past it would be lost.
                    yield _tidy(path.name, sheet.iter_rows(values_only=True))
    except (
        KeyError,
        ValueError,
        TypeError,
        IndexError,
        SyntaxError,
        EOFError,
        OverflowError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise CuratorError(f"{path.name} is not an XLSX workbook. Save it as XLSX or CSV.") from error


def _tidy(name: str, raw_rows: Iterable[Sequence[object]]) -> list[_Line]:
    lines, n_cells = [], 0
    for number, raw in enumerate(raw_rows, 1):
        refuse_large_table(name, number, n_cells := n_cells + len(raw))
        if not raw:
            continue
        cells = ["" if cell is None else str(cell).strip().lstrip("\ufeff") for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            lines.append(_Line(number, cells, len(raw)))
    # A table need not start in the first column.
    margin = 0
    while lines and not any(line.cells[margin] for line in lines):
        margin += 1
    return [_Line(x.number, x.cells[margin:], x.room - margin) for x in lines] if margin else lines


def _from_header(sheets: Iterable[list[_Line]], is_header: HeaderTest | None) -> list[_Line]:
    first: list[_Line] = []
    for lines in filter(None, sheets):
        accepts = is_header or _as_full_as_usual(lines)
        start = next(
            (place for place, line in enumerate(lines[:ROWS_LOOKED_AT]) if accepts(line.cells)), None
        )
        # A sheet of one column may be the notes to the next.
        if start is not None and (is_header or len(lines[start].cells) > 1):
            return lines[start:]
        first = first or lines
    return first


def _as_full_as_usual(lines: list[_Line]) -> HeaderTest:
    widths = Counter(_filled(line.cells) for line in lines[:ROWS_LOOKED_AT])
    usual = max(widths, key=lambda width: (widths[width] * width, width))
    return lambda cells: _filled(cells) >= usual


def _filled(cells: list[str]) -> int:
    """The first cell counts even if empty, as it is over a column of row names."""
    return 1 + sum(map(bool, cells[1:]))


def _without_notes_below(lines: list[_Line]) -> list[_Line]:
    """A note is a sentence alone in its row. Under a single column, only its sign tells it from a name."""
    note, end = _SENTENCE if len(lines[0].cells) > 1 else _SIGNED_NOTE, len(lines)
    while end > 1 and not any(lines[end - 1].cells[1:]) and note.match(lines[end - 1].cells[0]):
        end -= 1
    return lines[:end]
