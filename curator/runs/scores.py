"""Scores of test predictions, with intervals from resampling people.

`tested` has a row for each sample, with `subject`, `label` and `predicted`. A sample without a subject is a
person of its own. Rows that are alike may be given once, with their number in a `samples` column.

A resample gives each person a random weight (the Bayesian bootstrap). That alone has no width at 100%, and too
little with few people, since it cannot imagine anyone unlike those tested. So the lower end adds half a person
who is always wrong, and the upper end half a person who is always right, as Jeffreys' interval does for a coin.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curator.project.errors import CuratorError

Counts = NDArray[np.float64]
Indices = NDArray[np.intp]

RESAMPLES = 4_000
MOST_POOLS = 500
"""More people than this are dealt into as many pools, and those are resampled: the spread is the same."""
UNSEEN_PEOPLE = 0.5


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
    sums, size = _sums(tested, (tested["label"] == tested["predicted"]).to_numpy(float))
    return _Resampled.of(sums).estimate(_mean, np.array([0, size]), np.array([size, size]), level)


def paired_difference(tested_a: pd.DataFrame, tested_b: pd.DataFrame, level: float = 0.95) -> Estimate:
    """The accuracy of the first less that of the second, on the rows that share a `sample_id`."""
    other = tested_b[["sample_id"]].assign(other_right=tested_b["label"] == tested_b["predicted"])
    shared = tested_a.merge(other, on="sample_id")
    if shared.empty:
        raise CuratorError("The two tested no sample in common. Train both on one set to compare them.")
    gain = (shared["label"] == shared["predicted"]).astype(int) - shared["other_right"].astype(int)
    return mean_gain(shared.assign(gain=gain), level)


def mean_gain(paired: pd.DataFrame, level: float = 0.95) -> Estimate:
    """`gain` is 1 where only the first of two models was right, -1 where only the second, and else 0.

    The unseen person favours either model as much as anyone tested favoured one, and by a sample at least.
    Someone on whom only one model is ever right would hide every difference among fewer than 30 people.
    """
    sums, size = _sums(paired, paired["gain"].to_numpy(float))
    most = max(1.0, size * np.abs(_mean(sums)).max())
    return _Resampled.of(sums).estimate(_mean, np.array([-most, size]), np.array([most, size]), level)


def confusion_matrix(tested: pd.DataFrame, labels: Sequence[str]) -> NDArray[np.int_]:
    """A row for each true label, a column for each predicted one."""
    true, predicted = _classes(tested, labels)
    cells = np.bincount(true * len(labels) + predicted, _repeats(tested), len(labels) ** 2)
    return cells.astype(int).reshape(len(labels), -1)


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
    def of(cls, counts: Counts) -> "_Resampled":
        """From a row of counts for each pool."""
        rng = np.random.default_rng(0)
        unseen = rng.standard_gamma(UNSEEN_PEOPLE, RESAMPLES)
        weights = rng.standard_exponential((RESAMPLES, len(counts)))
        return cls(counts.sum(0), np.tensordot(weights, counts, 1), unseen)

    def estimate(
        self, score: Callable[[Counts], Counts], worst: Counts, best: Counts, level: float
    ) -> Estimate:
        value, tail = float(score(self.total)), (1 - level) / 2
        low = np.quantile(score(self.totals + np.multiply.outer(self.unseen, worst)), tail)
        high = np.quantile(score(self.totals + np.multiply.outer(self.unseen, best)), 1 - tail)
        return Estimate(value, min(float(low), value), max(float(high), value))


def _sums(tested: pd.DataFrame, values: Counts) -> tuple[Counts, float]:
    """Each pool's sum of the values and its number of samples, and the number that an average person has."""
    pools, people = _pools(tested)
    each = np.repeat(values, _repeats(tested))
    return np.column_stack([np.bincount(pools, each), np.bincount(pools)]), len(each) / people


def _mean(sums: Counts) -> Counts:
    return sums[..., 0] / sums[..., 1]


def _repeats(tested: pd.DataFrame) -> Indices:
    return tested["samples"].to_numpy(np.intp) if "samples" in tested else np.ones(len(tested), np.intp)


def _classes(tested: pd.DataFrame, labels: Sequence[str]) -> tuple[Indices, Indices]:
    number = {label: place for place, label in enumerate(labels)}
    found = (pd.factorize(tested[column]) for column in ("label", "predicted"))
    true, predicted = (np.array([number[name] for name in names], np.intp)[codes] for codes, names in found)
    return true, predicted


def _pools(tested: pd.DataFrame) -> tuple[Indices, int]:
    """Each sample's pool, and the number of people."""
    if tested.empty:
        raise CuratorError("No sample was tested, so there is nothing to score.")
    codes, subjects = pd.factorize(tested["subject"], sort=True)
    person = np.repeat(codes, _repeats(tested))
    nameless = int((person < 0).sum())
    people = len(subjects) + nameless
    if nameless:
        # They are numbered by what happened to them, so that the order of the rows changes no interval.
        rows = tested[codes < 0].filter(["label", "predicted", "gain"])
        kinds = np.repeat(rows.groupby(list(rows)).ngroup().to_numpy(), _repeats(tested)[codes < 0])
        person[np.flatnonzero(person < 0)[np.argsort(kinds, kind="stable")]] = np.arange(
            len(subjects), people
        )
    return np.random.default_rng(0).permutation(people)[person] % MOST_POOLS, people


def _label_counts(tested: pd.DataFrame, labels: Sequence[str], pools: Indices) -> Counts:
    """(pools, 3, labels): how often each label was rightly predicted, was true, and was predicted."""
    true, predicted = (np.repeat(classes, _repeats(tested)) for classes in _classes(tested, labels))
    first, cells = pools * len(labels), (pools.max() + 1) * len(labels)
    kinds = ((first + true)[true == predicted], first + true, first + predicted)
    counts = [np.bincount(kind, minlength=cells).reshape(-1, len(labels)) for kind in kinds]
    return np.stack(counts, 1).astype(float)


def _unseen(true: Counts) -> tuple[Counts, Counts]:
    """The counts of a person with these samples who is always wrong, and of one who is always right."""
    shown = true > 0
    mistaken = shown * (true.sum() - true) / max(shown.sum() - 1, 1)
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
