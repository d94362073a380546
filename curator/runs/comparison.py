"""Runs compared sample by sample. That is fair only where they were tested on the same folds."""

from collections.abc import Sequence

import pandas as pd

from curator.project.errors import CuratorError
from curator.runs.scores import Estimate, mean_gain
from curator.runs.tables import with_ends
from curator.runs.tested import Tested

_PAIRED = """
SELECT a.split, b.split AS other_split, a.subject, a.label = b.label AS same_label,
       (a.label = a.predicted)::INT AS correct, (b.label = b.predicted)::INT AS other_correct, count(*) AS samples
FROM tested a FULL JOIN (FROM predictions WHERE run = $other) b USING (sample_id) GROUP BY ALL
"""


class NotComparable(CuratorError):
    """Two runs do not share their folds."""


def compare_runs(first: Tested, others: Sequence[Tested]) -> pd.DataFrame:
    """A row for each other run. `difference` is its accuracy less the first run's."""
    if not others:
        raise CuratorError(f"A comparison needs two runs. Name another after {first.run.name}.")
    return pd.DataFrame(_compared(first, other) for other in others)


def _compared(first: Tested, other: Tested) -> dict[str, object]:
    paired = first.select(_PAIRED, other=other.run.name)
    if reason := _unshared(paired):
        raise NotComparable(
            f"{first.run.name} and {other.run.name} do not share their folds: {reason}. "
            f"To compare them, train {other.run.config.model} on the set {first.run.config.set_name}."
        )
    gain, samples = paired["other_correct"] - paired["correct"], paired["samples"]
    difference = mean_gain(paired.assign(gain=gain))
    return {
        "run": other.run.name,
        "accuracy": float(samples @ paired["other_correct"] / samples.sum()),
        "against": first.run.name,
        **with_ends("difference", difference),
        "gained": int(samples[gain > 0].sum()),
        "lost": int(samples[gain < 0].sum()),
        "verdict": _verdict(difference),
    }


def _unshared(paired: pd.DataFrame) -> str | None:
    samples, folds = paired["samples"], paired[["split", "other_split"]]
    if alone := samples[folds.isna().any(axis=1)].sum():
        return f"{alone:,} of {samples.sum():,} samples were tested by only one of them"
    if relabelled := samples[~paired["same_label"].astype(bool)].sum():
        return f"the labels differ on {relabelled:,} of {samples.sum():,} samples"
    if (folds.nunique() < len(folds.drop_duplicates())).any():
        return "their samples are dealt into folds differently"
    return None


def _verdict(difference: Estimate) -> str:
    if difference.low > 0:
        return "better"
    return "worse" if difference.high < 0 else "no clear difference"
