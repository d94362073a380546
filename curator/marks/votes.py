"""Agreement from a table of votes: a row for each item, and a numeric column for each label."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator.marks.coefficients import krippendorff_alpha
from curator.project.errors import CuratorError
from curator.project.labels import LABELS, canonical_label
from curator.project.tables import Table, heading_key, read_table, whole_number

MAX_VOTES = 1_000_000
TOTALS = {"total", "totals", "sum", "grandtotal", "votes", "raters", "count"}
ITEM_NAMES = {"", "id", "no", "index", "row", "item", "itemid", "clip", "clipid", "file", "image", "subject"}
NO_VOTES = {"", "-", "–", "/"}


@dataclass(frozen=True)
class VoteAgreement:
    label_alpha: float | None
    label_alpha_interval: tuple[float, float] | None
    items: int
    labels: list[str]


def agreement_of_votes(path: Path) -> VoteAgreement:
    table = read_table(path)
    rows = [row for row in table.rows if heading_key(row.cells[0]) not in TOTALS]
    table = Table(table.name, table.header, rows)
    columns = [column for column in range(len(table.header)) if _holds_votes(table, column)]
    if len(columns) < 2:
        raise CuratorError(
            f"{table.name} needs a row for each item, and a column of counts for each of at least two labels. "
            f"Its headings are: {', '.join(table.header)}."
        )
    # The interval's resampling would otherwise depend on the order of the columns.
    columns.sort(key=lambda column: canonical_label(table.header[column]) or "")
    labels = [canonical_label(table.header[column]) or "" for column in columns]
    if len(set(labels)) < len(labels):
        raise CuratorError(f"{table.name} has two columns for one label: {', '.join(labels)}.")
    votes = np.array([_votes(table, column) for column in columns]).T
    alpha = krippendorff_alpha(votes)
    return VoteAgreement(alpha.value, alpha.interval, alpha.items, labels)


def _holds_votes(table: Table, column: int) -> bool:
    heading, cells = table.header[column], [row.cells[column] for row in table.rows]
    if canonical_label(heading) in LABELS:
        return bool(cells)
    filled = [cell for cell in cells if cell not in NO_VOTES]
    is_numeric = sum(whole_number(cell) is not None for cell in filled) > len(filled) / 2
    numbers_the_items = column == 0 and len(set(cells)) == len(cells) > 2
    return is_numeric and not numbers_the_items and heading_key(heading) not in TOTALS | ITEM_NAMES


def _votes(table: Table, column: int) -> list[int]:
    counts = []
    for row in table.rows:
        cell = row.cells[column]
        count = 0 if cell in NO_VOTES else whole_number(cell)
        if count is None or not 0 <= count <= MAX_VOTES:
            raise CuratorError(
                f"{table.name}, row {row.number}: {table.header[column]} is {cell!r}, which is not a count of "
                "votes. Write a whole number, or leave the cell empty for none."
            )
        counts.append(count)
    return counts
