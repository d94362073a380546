"""Chance-corrected agreement on labels, with intervals from resampling the items.

The libraries' functions take one table a call. These take every resample at once, and are tested against them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1_000


@dataclass(frozen=True)
class Estimate:
    """None where it is undefined: with no item that two raters labelled, or only one label in use."""

    value: float | None
    interval: tuple[float, float] | None
    """95%"""
    items: int


def krippendorff_alpha(votes: NDArray[np.integer], items: ArrayLike = 1) -> Estimate:
    """Nominal α from (rows, labels) counts of votes. Each row stands for its number of `items`."""
    compared = votes.sum(1) > 1
    if not compared.any():
        return Estimate(None, None, 0)
    patterns, pattern_of = np.unique(votes[compared], axis=0, return_inverse=True)
    repeats = np.bincount(pattern_of.ravel(), np.broadcast_to(items, len(votes))[compared]).astype(int)
    raters = patterns.sum(1)
    disagreeing = (raters**2 - (patterns**2).sum(1)) / (raters - 1)
    weights = _with_resamples(repeats)
    totals = weights @ patterns
    values = totals.sum(1)
    expected = (values**2 - (totals**2).sum(1)) / (values - 1)
    return _estimate(weights @ disagreeing, expected, int(repeats.sum()))


def cohen_kappa(table: NDArray[np.integer]) -> Estimate:
    """From (labels, labels) counts of what one rater said against what the other said."""
    items = int(table.sum())
    if not items:
        return Estimate(None, None, 0)
    tables = _with_resamples(table.ravel()).reshape(-1, *table.shape)
    expected = items - (tables.sum(1) * tables.sum(2)).sum(1) / items
    return _estimate(items - tables.trace(axis1=1, axis2=2), expected, items)


def _with_resamples(counts: NDArray[np.integer]) -> NDArray[np.float64]:
    """The counts themselves, then a row for each resample."""
    resamples = np.random.default_rng(0).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)
    return np.vstack([counts, resamples]).astype(float)


def _estimate(observed: NDArray[np.float64], expected: NDArray[np.float64], items: int) -> Estimate:
    """One minus observed over expected disagreement."""
    defined = expected > 0
    if not defined[0]:
        return Estimate(None, None, items)
    value, *resampled = (1 - observed[defined] / expected[defined]).tolist()
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return Estimate(value, (low, high) if items > 1 else None, items)
