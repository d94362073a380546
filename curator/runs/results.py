"""A finished run's scores, from its test predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curator.project.database import query
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.labels import NEUTRAL
from curator.runs.store import open_run
from curator.sets.store import open_set


@dataclass(frozen=True)
class FoldScore:
    split: int
    samples: int
    people: int
    accuracy: float
    macro_f1: float


@dataclass(frozen=True)
class Results:
    """The scores are over all test parts together. No sample is in two, and a single split tests only some."""

    run: str
    set_name: str
    model: str
    samples: int
    """Those that were tested."""
    accuracy: float
    macro_f1: float
    majority_baseline: float
    accuracy_without_neutral: float | None
    """Given where neutral samples were cut from emotion clips, since those are easy to tell."""
    labels: list[str]
    confusion: list[list[int]]
    """A row for each true label, a column for each predicted one."""
    folds: list[FoldScore]
    notes: list[str]


def run_results(project: Project, name: str) -> Results:
    run = open_run(project, name)
    if (status := run.status()).state != "done":
        way_out = "Wait for it." if status.state == "running" else "Train again under its name to resume it."
        cause = f" ({status.error})" if status.error else ""
        raise CuratorError(
            f"The run {name} has no results yet: its state is {status.state}{cause}. {way_out}"
        )
    summary = open_set(project, run.config.set_name).summary
    tested = query(
        project,
        "SELECT p.* EXCLUDE (probabilities), s.label_source FROM predictions p "
        "JOIN samples s USING (sample_id) WHERE run = ? AND set_name = ?",
        [name, run.config.set_name],
    ).to_pandas()
    confusion = confusion_matrix(tested, summary.labels)
    emotions = confusion_matrix(tested[tested["label"] != NEUTRAL], summary.labels)
    folds = []
    for split, rows in tested.groupby("split"):
        of_fold = confusion_matrix(rows, summary.labels)
        folds.append(
            FoldScore(int(split), len(rows), rows["subject"].nunique(), accuracy(of_fold), macro_f1(of_fold))
        )
    return Results(
        run=name,
        set_name=run.config.set_name,
        model=run.config.model,
        samples=len(tested),
        accuracy=accuracy(confusion),
        macro_f1=macro_f1(confusion),
        majority_baseline=float(confusion.sum(1).max() / confusion.sum()),
        accuracy_without_neutral=accuracy(emotions)
        if (tested["label_source"] == "neutral-cut").any() and emotions.any()
        else None,
        labels=summary.labels,
        confusion=confusion.tolist(),
        folds=folds,
        notes=summary.notes + _untested(len(tested), sum(summary.samples.values())),
    )


def _untested(tested: int, samples: int) -> list[str]:
    if tested == samples:
        return []
    return [
        f"A single split tests {tested:,} of the set's {samples:,} samples, so the scores depend on who they are."
    ]


def confusion_matrix(tested: pd.DataFrame, labels: list[str]) -> NDArray[np.int_]:
    true, predicted = (pd.Index(labels).get_indexer(tested[column]) for column in ("label", "predicted"))
    return np.bincount(true * len(labels) + predicted, minlength=len(labels) ** 2).reshape(len(labels), -1)


def accuracy(confusion: NDArray[np.int_]) -> float:
    return float(confusion.trace() / confusion.sum())


def macro_f1(confusion: NDArray[np.int_]) -> float:
    """The mean over the labels that are true or predicted at least once, as in scikit-learn."""
    occurrences = confusion.sum(0) + confusion.sum(1)
    return float((2 * confusion.diagonal()[occurrences > 0] / occurrences[occurrences > 0]).mean())
