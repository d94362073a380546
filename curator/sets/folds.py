"""Dealing people into training, validation and test parts."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import scipy  # It loads each of its parts on first use. Opening a set needs none.
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

HELD_OUT_SHARE = 0.2


def inseparable_groups(
    subjects: Sequence[str | None] | pd.Series,
    hashes: Sequence[str] | pd.Series,
    merges: Sequence[Sequence[str]] = (),
) -> Indices:
    """A group number for each sample. Samples with the same person or the same content share one."""
    contents = pd.Series(hashes).factorize()[0]
    names = [pd.Series(each, dtype="str") for each in (subjects, [name for pair in merges for name in pair])]
    people, distinct = pd.concat(names).factorize()
    own, merged = np.split(people, [len(contents)])
    # The graph's nodes are the people, then the contents.
    contents += len(distinct)
    ends = np.r_[np.c_[contents, own][own >= 0], merged.reshape(-1, 2)]
    graph = scipy.sparse.coo_array((np.ones(len(ends), bool), tuple(ends.T)), shape=(contents.max() + 1,) * 2)
    groups: Indices = pd.factorize(
        scipy.sparse.csgraph.connected_components(graph, directed=False)[1][contents]
    )[0]
    return groups


def deal_splits(
    groups: Indices, classes: Indices, folds: int | Indices, rng: np.random.Generator
) -> Iterator[dict[str, Indices]]:
    """For each fold, the samples of its `train`, `val` and `test` parts.

    `folds` is their number, where 1 is a single split that tests a fifth of the groups, or each group's fold.
    """
    counts = np.zeros((groups.max() + 1, classes.max() + 1), int)
    np.add.at(counts, (groups, classes), 1)
    has_class = counts > 0
    if not isinstance(folds, int):
        tests = [folds == fold for fold in np.unique(folds)]
    elif folds == 1:
        everyone = rng.permutation(len(counts))
        tests = [_a_fifth(has_class, everyone, everyone)]
    else:
        fold_of = _stratified_folds(counts, folds, rng)
        tests = [fold_of == fold for fold in range(folds)]

    # The splits in which each group could still be trained on, for those that have not been yet.
    chances = len(tests) - np.sum(tests, axis=0)
    for tested in tests:
        training = rng.permutation(np.flatnonzero(~tested))
        validating = _validation_groups(has_class, training, chances == 1)
        chances = np.where(tested | validating, chances - validating, 0)
        yield {
            "train": np.flatnonzero(~(tested | validating)[groups]),
            "val": np.flatnonzero(validating[groups]),
            "test": np.flatnonzero(tested[groups]),
        }


def _stratified_folds(counts: NDArray[np.int_], n_folds: int, rng: np.random.Generator) -> Indices:
    """Largest group first, each to the fold that has least of its classes. No fold stays empty."""
    shares = counts / np.maximum(counts.sum(0), 1)
    shuffled = rng.permutation(len(counts))
    order = shuffled[np.argsort(-counts.sum(1)[shuffled], kind="stable")]
    fold_of, held = np.zeros(len(counts), np.intp), np.zeros((n_folds, counts.shape[1]))
    for group in order:
        fold_of[group] = np.argmin(held @ shares[group] + 1e-9 * held.sum(1) * shares[group].sum())
        held[fold_of[group]] += shares[group]
    return fold_of


def _validation_groups(has_class: Mask, training: Indices, last_chance: Mask) -> Mask:
    """Spares those who would otherwise never be trained on, if others can stand in for them."""
    chosen = _a_fifth(has_class, training, training)
    others = training[~last_chance[training]]
    if not (chosen & last_chance).any() or not len(others):
        return chosen
    instead = _a_fifth(has_class, training, others)
    as_many_classes = has_class[instead].any(0).sum() == has_class[chosen].any(0).sum()
    return instead if as_many_classes and instead.sum() >= chosen.sum() else chosen


def _a_fifth(has_class: Mask, among: Indices, candidates: Indices) -> Mask:
    """A fifth of the groups, from the first candidates, with every class if possible and never a class's last."""
    chosen = np.zeros(len(has_class), bool)
    wanted = max(1, round(HELD_OUT_SHARE * len(among)))
    spare = np.maximum(has_class[among].sum(0) - 1, 0)
    chosen[candidates[_covering(has_class[candidates], wanted, spare)]] = True
    groups_left = has_class[among].sum(0) - has_class[chosen].sum(0)
    wanted -= int(chosen.sum())
    for group in candidates:
        if not wanted:
            break
        if not chosen[group] and (groups_left[has_class[group]] > 1).all():
            chosen[group], wanted = True, wanted - 1
            groups_left -= has_class[group]
    return chosen


def _covering(has_class: Mask, at_most: int, spare: Indices) -> Indices:
    """The fewest groups that show the most classes, taking no more of a class than it can spare.

    Solved exactly, since taking the richest group first can miss a class that another choice has.
    """
    # Rows of bytes sort far quicker than rows of columns.
    packed = np.packbits(has_class, axis=1)
    first = np.unique(packed.view(f"S{packed.shape[1]}"), return_index=True)[1]
    kinds = has_class[first]
    n_kinds, n_classes = kinds.shape
    # The unknowns are a 0 or 1 for taking each kind of group, then for showing each class.
    taken = np.r_[np.ones(n_kinds), np.zeros(n_classes)]
    solution = scipy.optimize.milp(
        taken - (at_most + 1) * (1 - taken),
        integrality=1,
        bounds=scipy.optimize.Bounds(0, 1),
        constraints=[
            scipy.optimize.LinearConstraint(taken, ub=at_most),
            scipy.optimize.LinearConstraint(np.c_[kinds.T, -np.eye(n_classes)], lb=0),
            scipy.optimize.LinearConstraint(np.c_[kinds.T, np.zeros((n_classes, n_classes))], ub=spare),
        ],
    )
    return first[solution.x[:n_kinds] > 0.5]
