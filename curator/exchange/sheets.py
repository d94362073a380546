"""Tables for spreadsheets. Text that would run as a formula gets an apostrophe in front."""

import io
import re

import pandas as pd

# Text that already looks guarded gets one more, so that taking one off always gives it back.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_csv(table: pd.DataFrame) -> str:
    # The writer quotes only the line ends that it uses itself, and a bare one would start a new row.
    return table.astype(object).map(_guarded).to_csv(index=False, lineterminator="\r\n")


def as_xlsx(table: pd.DataFrame) -> bytes:
    workbook = io.BytesIO()
    cells = table.astype(object).map(lambda cell: _guarded(for_xml(cell) if isinstance(cell, str) else cell))
    cells.to_excel(workbook, index=False, freeze_panes=(1, 0), engine="openpyxl")
    return workbook.getvalue()


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def for_xml(text: str) -> str:
    """XML cannot hold control characters."""
    return _NOT_IN_XML.sub(" ", text)


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
