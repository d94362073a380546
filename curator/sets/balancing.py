"""Levelling the classes of a training part."""

import numpy as np

from curator.sets.folds import Indices
from curator.sets.recipes import Balance


def balanced_rows(
    samples: Indices, classes: Indices, balance: Balance, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    """The sample and the variant of each training row. Variant 0 is the original."""
    by_class = [rng.permutation(samples[classes[samples] == label]) for label in np.unique(classes[samples])]
    if balance == "augment":
        return _augmented(by_class)
    kept = min(map(len, by_class)) if balance == "undersample" else None
    rows = np.sort(np.concatenate([members[:kept] for members in by_class]))
    return rows, np.zeros_like(rows)


def _augmented(by_class: list[Indices]) -> tuple[Indices, Indices]:
    """Every class gets as many originals as the largest has, repeating its own, and as many variants again.

    Filling only the rare classes with variants would let a model tell the class from the tilt.
    """
    size = max(map(len, by_class))
    rows = np.concatenate([np.resize(members, size) for members in by_class])
    variants = np.concatenate([1 + np.arange(size) // len(members) for members in by_class])
    return np.concatenate([rows, rows]), np.concatenate([np.zeros_like(variants), variants])
