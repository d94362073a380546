"""How many rows each class has in each part of each split, before and after balancing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from curator.sets.folds import Indices
from curator.sets.splitting import Part

COUNTS = ["split", "part", "label", "originals", "variants"]


def count_rows(part: Part, classes: Indices, labels: list[str]) -> Iterator[tuple[int, str, str, int, int]]:
    """The `COUNTS` of each label that the part has."""
    counts = np.bincount(2 * classes[part.samples] + (part.variants > 0), minlength=2 * len(labels))
    for label, (originals, variants) in zip(labels, counts.reshape(-1, 2).tolist(), strict=True):
        if originals or variants:
            yield part.split, part.name, label, originals, variants


def fold_table(counts: pd.DataFrame, samples: dict[str, int]) -> pd.DataFrame:
    """A row for each split and label: training `before` and `after` balancing, `val` and `test`."""
    rows = counts.assign(rows=counts["originals"] + counts["variants"])
    every = pd.MultiIndex.from_product([sorted(set(rows["split"])), list(samples)], names=["split", "label"])
    parts = rows.pivot(index=["split", "label"], columns="part", values="rows")
    table = parts.reindex(every, columns=["train", "val", "test"]).fillna(0).astype(int).reset_index()
    # Validation and test parts hold each of their samples once, so training began with all the others.
    before = table["label"].map(samples) - table["val"] - table["test"]
    table = table.assign(before=before, after=table["train"]).rename_axis(columns=None)
    return table[["split", "label", "before", "after", "val", "test"]]
