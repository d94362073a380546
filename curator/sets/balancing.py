"""Augmenting and levelling the classes of a training part."""

from collections.abc import Collection

import numpy as np

from curator.sets.folds import Indices
from curator.sets.recipes import Balance


def balanced_rows(
    samples: Indices,
    classes: Indices,
    balance: Balance,
    rng: np.random.Generator,
    n_variants: int | None = None,
    unaugmented: Collection[int] = (),
) -> tuple[Indices, Indices]:
    """The sample and the variant of each training row. Variant 0 is the original.

    A fixed scheme, of `n_variants`, gives each sample all of them, and balancing then repeats or drops samples.
    """
    present = np.unique(classes[samples])
    by_class = [rng.permutation(samples[classes[samples] == label]) for label in present]
    if balance == "augment" and n_variants is None:
        rows, variants = _augmented(by_class)
        return rows, np.where(np.isin(classes[rows], list(unaugmented)), 0, variants)

    copies = [1 if label in unaugmented else n_variants or 1 for label in present]
    sizes = [len(members) * n for members, n in zip(by_class, copies, strict=True)]
    if level := {"augment": max, "undersample": min}.get(balance):
        sizes = [level(sizes)] * len(sizes)
    pools = list(zip(by_class, copies, sizes, strict=True))
    rows = np.concatenate([np.resize(members.repeat(n), size) for members, n, size in pools])
    variants = np.concatenate([np.arange(size) % n for _, n, size in pools])
    order = np.lexsort((variants, rows))
    return rows[order], variants[order]


def _augmented(by_class: list[Indices]) -> tuple[Indices, Indices]:
    """Every class gets as many originals as the largest has, repeating its own, and as many variants again.

    Filling only the rare classes with variants would let a model tell the class from the tilt.
    """
    size = max(map(len, by_class))
    rows = np.concatenate([np.resize(members, size) for members in by_class])
    variants = np.concatenate([1 + np.arange(size) // len(members) for members in by_class])
    return np.concatenate([rows, rows]), np.concatenate([np.zeros_like(variants), variants])
