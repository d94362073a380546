"""Scores of test predictions, with intervals from resampling people.

`tested` has a row for each sample, with `subject`, `label` and `predicted`. A sample without a subject is a
person of its own. Categorical columns are quickest.

A resample gives each person a random weight (the Bayesian bootstrap). That alone has no width at 100%, and too
little with few people, since it cannot imagine anyone unlike those tested. So the lower end adds half a person
who is always wrong, and the upper end half a person who is always right, as Jeffreys' interval does for a coin.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from curator.project.errors import CuratorError

Counts = NDArray[np.float64]
Indices = NDArray[np.intp]
Classes = NDArray[np.int32]
Mask = NDArray[np.bool_]

RESAMPLES = 4_000
MOST_POOLS = 500
"""More people than this are dealt into as many pools, and those are resampled: the spread is the same."""
UNSEEN_PEOPLE = 0.5


class NotComparable(CuratorError):
    """Two models were not tested alike."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class Scores:
    accuracy: Estimate
    macro_f1: Estimate
    """Over the labels that are true or predicted at least once, as in scikit-learn."""
    mean_recall: Estimate
    """Over the labels that are true at least once."""
    majority_baseline: float
    samples: int
    people: int


def scores(tested: pd.DataFrame, labels: Sequence[str], level: float = 0.95) -> Scores:
    pools, people = _pools(tested)
    counts = _label_counts(tested, labels, pools)
    total = counts.sum(0)
    true = total[1]
    average = true / people
    # A mean over labels hangs on the rarest, so for those the unseen person shows that label.
    rarest = np.where(true > 0, true, np.inf).argmin()
    with_rarest = average.copy()
    with_rarest[rarest] = max(average[rarest], min(1.0, true[rarest]))
    resampled = _Resampled.of(counts)
    return Scores(
        accuracy=resampled.estimate(_accuracy, *_unseen(average), level),
        macro_f1=resampled.estimate(_macro_f1, *_unseen(with_rarest), level),
        mean_recall=resampled.estimate(_mean_recall, *_unseen(with_rarest), level),
        majority_baseline=float(true.max() / true.sum()),
        samples=int(true.sum()),
        people=people,
    )


def accuracy_of(tested: pd.DataFrame, level: float = 0.95) -> Estimate:
    sums, size = _sums(tested, is_right(tested))
    return _Resampled.of(sums).estimate(_mean, np.array([0, size]), np.array([size, size]), level)


def paired_difference(tested_a: pd.DataFrame, tested_b: pd.DataFrame, level: float = 0.95) -> Estimate:
    """The accuracy of the first less that of the second. Rows are paired by `sample_id`.

    The unseen person favours either model as much as anyone tested favoured one, and by a sample at least.
    Someone on whom only one model is ever right would hide every difference among fewer than 30 people.
    """
    gain = is_right(tested_a).astype(np.int8) - is_right(in_order_of(tested_a, tested_b))
    sums, size = _sums(tested_a[["subject"]].assign(gain=gain), gain)
    most = max(1.0, size * np.abs(_mean(sums)).max())
    return _Resampled.of(sums).estimate(_mean, np.array([-most, size]), np.array([most, size]), level)


def in_order_of(tested: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """The other's row for each sample. Both must have tested the same ones."""
    ids, other_ids = (pa.table(each[["sample_id"]])[0] for each in (tested, other))
    if ids.equals(other_ids):
        return other
    places = pc.index_in(ids, other_ids)
    if (samples := len(other) + places.null_count) != (shared := len(tested) - places.null_count):
        raise NotComparable(f"{samples - shared:,} of {samples:,} samples were tested by only one of them")
    return other.take(places.to_numpy()).set_axis(tested.index)


def is_right(tested: pd.DataFrame) -> Mask:
    return same_names(tested["label"], tested["predicted"])


def same_names(column: pd.Series, other: pd.Series) -> Mask:
    """Pandas compares categorical columns only where they have the same categories."""
    coded = pd.Categorical(column)
    same: Mask = coded.codes == _places(other, coded.categories)
    return same


def confusion_matrix(tested: pd.DataFrame, labels: Sequence[str]) -> NDArray[np.int_]:
    """A row for each true label, a column for each predicted one."""
    true, predicted = _classes(tested, labels)
    return np.bincount(true * len(labels) + predicted, minlength=len(labels) ** 2).reshape(len(labels), -1)


def accuracy(confusion: NDArray[np.int_]) -> float:
    return float(_accuracy(_margins(confusion)))


def macro_f1(confusion: NDArray[np.int_]) -> float:
    return float(_macro_f1(_margins(confusion)))


def mean_recall(confusion: NDArray[np.int_]) -> float:
    return float(_mean_recall(_margins(confusion)))


@dataclass(frozen=True)
class _Resampled:
    total: Counts
    totals: Counts
    """(resamples, *total.shape)"""
    unseen: Counts
    """(resamples,): the weight of the person who was not tested."""

    @classmethod
    def of(cls, counts: Counts) -> _Resampled:
        """From a row of counts for each pool."""
        unseen, weights = _drawn_weights(len(counts))
        return cls(counts.sum(0), np.tensordot(weights, counts, 1), unseen)

    def estimate(
        self, score: Callable[[Counts], Counts], worst: Counts, best: Counts, level: float
    ) -> Estimate:
        value, tail = float(score(self.total)), (1 - level) / 2
        low = np.quantile(score(self.totals + np.multiply.outer(self.unseen, worst)), tail)
        high = np.quantile(score(self.totals + np.multiply.outer(self.unseen, best)), 1 - tail)
        return Estimate(value, min(float(low), value), max(float(high), value))


@lru_cache(1)
def _drawn_weights(pools: int) -> tuple[Counts, Counts]:
    """The unseen person's and each pool's, in each resample. All of a run's scores use the same."""
    rng = np.random.default_rng(0)
    return rng.standard_gamma(UNSEEN_PEOPLE, RESAMPLES), rng.standard_exponential((RESAMPLES, pools))


def _sums(tested: pd.DataFrame, values: NDArray[np.int8] | Mask) -> tuple[Counts, float]:
    """Each pool's sum of the values and its number of samples, and the number that an average person has."""
    pools, people = _pools(tested)
    return np.column_stack([np.bincount(pools, values), np.bincount(pools)]), len(values) / people


def _mean(sums: Counts) -> Counts:
    return sums[..., 0] / sums[..., 1]


def _places(column: pd.Series, names: Sequence[str] | pd.Index) -> Classes:
    """Of each row's label among the names, or -1."""
    coded = pd.Categorical(column)
    return pd.Index(names).get_indexer(coded.categories).astype(np.int32).take(coded.codes)


def _classes(tested: pd.DataFrame, labels: Sequence[str]) -> tuple[Classes, Classes]:
    true, predicted = (_places(tested[column], labels) for column in ("label", "predicted"))
    if (true < 0).any() or (predicted < 0).any():
        raise CuratorError(
            f"Some predictions have a label other than {', '.join(labels)}. Remove the run, and train it again."
        )
    return true, predicted


def _pools(tested: pd.DataFrame) -> tuple[Indices, int]:
    """Each sample's pool, and the number of people."""
    if tested.empty:
        raise CuratorError("No sample was tested, so there is nothing to score.")
    # People are numbered by name, and the nameless by what happened, so the order of rows changes no interval.
    person, subjects = _in_order(tested["subject"])
    nameless = np.flatnonzero(person < 0)
    people = subjects + len(nameless)
    happened = tested.filter(["gain", "predicted", "label"]).take(nameless)
    order = np.lexsort([_in_order(column)[0] for _, column in happened.items()])
    person[nameless[order]] = np.arange(subjects, people)
    return (np.random.default_rng(0).permutation(people) % MOST_POOLS)[person], people


def _in_order(column: pd.Series) -> tuple[Indices, int]:
    """Each row's place among the sorted values that occur, or -1 for null, and the number of those."""
    coded = pd.Categorical(column)
    occurs = np.zeros(len(coded.categories) + 1, bool)
    occurs[coded.codes] = True
    order = coded.categories.argsort()
    order = order[occurs[order]]
    places = np.full(len(occurs), -1)
    places[order] = np.arange(len(order))
    return places[coded.codes], len(order)


def _label_counts(tested: pd.DataFrame, labels: Sequence[str], pools: Indices) -> Counts:
    """(pools, 3, labels): how often each label was rightly predicted, was true, and was predicted."""
    true, predicted = _classes(tested, labels)
    first, shape = pools * len(labels), (int(pools.max()) + 1, len(labels))
    by_true = np.bincount(2 * (first + true) + (true == predicted), minlength=2 * math.prod(shape)).reshape(
        *shape, 2
    )
    by_predicted = np.bincount(first + predicted, minlength=math.prod(shape)).reshape(shape)
    return np.stack([by_true[..., 1], by_true.sum(-1), by_predicted], 1, dtype=float)


def _unseen(true: Counts) -> tuple[Counts, Counts]:
    """The counts of a person with these samples who is always wrong, and of one who is always right."""
    shown = true > 0
    mistaken = shown * (true.sum() - true) / max(int(shown.sum()) - 1, 1)
    return np.array([0 * true, true, mistaken]), np.array([true, true, true])


def _margins(confusion: NDArray[np.int_]) -> Counts:
    return np.array([confusion.diagonal(), confusion.sum(1), confusion.sum(0)], float)


def _accuracy(counts: Counts) -> Counts:
    return counts[..., 0, :].sum(-1) / counts[..., 1, :].sum(-1)


def _macro_f1(counts: Counts) -> Counts:
    return _mean_share(2 * counts[..., 0, :], counts[..., 1, :] + counts[..., 2, :])


def _mean_recall(counts: Counts) -> Counts:
    return _mean_share(counts[..., 0, :], counts[..., 1, :])


def _mean_share(parts: Counts, wholes: Counts) -> Counts:
    """Over the labels that occur."""
    return (parts / np.where(wholes > 0, wholes, 1)).sum(-1) / (wholes > 0).sum(-1)
