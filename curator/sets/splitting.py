"""The rows of each split: who is in which part, with the training part balanced."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from curator.project.errors import CuratorError
from curator.sets.balancing import balanced_rows
from curator.sets.folds import Indices, deal_splits
from curator.sets.recipes import Recipe
from curator.sets.samples import Sample


class Splitter:
    """Its tables have the columns split, part, sample_id and variant. Each call draws on from the recipe's seed."""

    def __init__(self, recipe: Recipe, samples: Sequence[Sample], labels: list[str]) -> None:
        self._recipe, self._rng = recipe, np.random.default_rng(recipe.seed)
        self._sample_ids = np.array([sample.sample_id for sample in samples], object)
        self._classes = pd.Index(labels).get_indexer([sample.label for sample in samples])
        self._unaugmented = [number for number, label in enumerate(labels) if label in recipe.unaugmented]

    def splits(self, groups: Indices, folds: int | Indices) -> pd.DataFrame:
        tables = []
        for split, parts in enumerate(deal_splits(groups, self._classes, folds, self._rng)):
            if not len(parts["test"]):
                raise CuratorError(
                    "Each person is the only one to show some class, so nobody can be spared for a test part. "
                    "Add people, or merge or drop the rare labels."
                )
            tables.append(self.balanced(split, "train", parts["train"]))
            tables += [self._table(split, part, parts[part], 0) for part in ("val", "test")]
        return pd.concat([table for table in tables if len(table)], ignore_index=True)

    def balanced(self, split: int, part: str, samples: Indices) -> pd.DataFrame:
        balance, n_variants = self._recipe.balance, self._recipe.augmentation.n_variants
        rows = balanced_rows(samples, self._classes, balance, self._rng, n_variants, self._unaugmented)
        return self._table(split, part, *rows)

    def _table(self, split: int, part: str, samples: Indices, variants: Indices | int) -> pd.DataFrame:
        return pd.DataFrame(
            {"split": split, "part": part, "sample_id": self._sample_ids[samples], "variant": variants}
        )
