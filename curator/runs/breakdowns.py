"""A run's scores by class, by person, and by what is known of the people."""

import numpy as np
import pandas as pd

from curator.project.errors import CuratorError
from curator.runs.scores import accuracy_of, confusion_matrix
from curator.runs.tables import with_ends
from curator.runs.tested import Tested

BANDS = 4
MOST_NUMBERS = 6
"""A column with more different numbers is cut into bands."""
MOST_GROUPS = 20
NOT_GIVEN, OTHERS = "(not given)", "(all others)"

_DETAILS = "(SELECT dataset || '/' || subject AS filed_as, details FROM stored_subjects)"


def by_class(tested: Tested) -> pd.DataFrame:
    counts = tested.counts()
    confusion, of_label = confusion_matrix(counts, tested.labels), dict(list(counts.groupby("label")))
    rows = [
        {"label": label, **_size(of_label[label]), **with_ends("recall", accuracy_of(of_label[label]))}
        | {"precision": right / predicted if predicted else np.nan, "F1": 2 * right / (true + predicted)}
        for label, right, true, predicted in zip(
            tested.labels, confusion.diagonal(), confusion.sum(1), confusion.sum(0), strict=True
        )
        if true
    ]
    return pd.DataFrame(rows)


def by_person(tested: Tested, most: int | None = None) -> pd.DataFrame:
    """The worst served come first."""
    return tested.select(
        "SELECT subject AS person, min(split) AS fold, count(*) AS samples, "
        "count(*) FILTER (label != predicted) AS errors, avg((label = predicted)::INT) AS accuracy "
        "FROM tested WHERE subject IS NOT NULL GROUP BY subject ORDER BY accuracy, errors DESC, person LIMIT $most",
        most=most,
    )


def subject_columns(tested: Tested) -> list[str]:
    """Those that say something of a person who was tested."""
    sql = (
        f"SELECT DISTINCT unnest(map_keys(details)) AS name FROM {_DETAILS} SEMI JOIN tested USING (filed_as)"
    )
    return sorted(tested.select(sql)["name"])


def by_subject_column(tested: Tested, column: str) -> pd.DataFrame:
    if column not in (columns := subject_columns(tested)):
        way_out = (
            f"It has: {', '.join(columns)}." if columns else "Add some with `curator index --table FILE`."
        )
        raise CuratorError(
            f"The subject data of {tested.run.name}'s people has no column {column!r}. {way_out}"
        )
    counts = tested.select(
        "SELECT nullif(trim(details[$name]), '') AS value, subject, label, predicted, count(*) AS samples "
        f"FROM tested LEFT JOIN {_DETAILS} USING (filed_as) GROUP BY ALL",
        name=column,
    )
    group_of = _groups(counts.drop_duplicates(["subject", "value"])["value"].dropna())
    order = [*dict.fromkeys([*group_of.values(), NOT_GIVEN])]
    groups = pd.Categorical(counts["value"].map(group_of).astype(object).fillna(NOT_GIVEN), order)
    return pd.DataFrame(
        {"group": group, **_size(rows), **with_ends("accuracy", accuracy_of(rows))}
        for group, rows in counts.groupby(groups, observed=True)
    )


def _groups(values: pd.Series) -> dict[str, str]:
    """From each person's value, the group of each value, in the order to show them."""
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    numbers = numbers[np.isfinite(numbers)].sort_values()
    groups = {value: value for value in values[numbers.index]}
    if len(groups) > MOST_NUMBERS:
        # The bands hold about as many people each, and equal values stay together.
        bands = (numbers.rank(method="min") - 1) * BANDS // len(numbers)
        for _, band in values[numbers.index].groupby(bands):
            first, last = band.iloc[0], band.iloc[-1]
            groups |= dict.fromkeys(band.unique(), first if first == last else f"{first} to {last}")
    words = values.drop(numbers.index).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return groups | {word: word if place < MOST_GROUPS else OTHERS for place, word in enumerate(words.index)}


def _size(counts: pd.DataFrame) -> dict[str, int]:
    return {"people": counts["subject"].nunique(), "samples": int(counts["samples"].sum())}
