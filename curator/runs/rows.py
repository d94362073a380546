"""The rows that a run uses: its set's splits, and those beyond them. There may be twenty million."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from curator.sets.splitting import Splitter
from curator.sets.store import SampleSet

FINAL = -1
"""The split of the final model, which trains on everyone."""


@dataclass(frozen=True)
class Rows:
    roster: pd.DataFrame
    """sample_id, subject and label, in the order of the ids."""
    splits: dict[int, pd.DataFrame]
    """Each has part, `sample` in the roster, variant, and `row` in the inputs."""
    uses: pd.DataFrame
    """The sample and variant of each row of the inputs."""


def rows_for(sample_set: SampleSet, *, leaky: bool, joins: bool) -> Rows:
    """Only one split at a time is held with its samples' names."""
    by_clip = sample_set.roster()
    roster = by_clip[["sample_id", "subject", "label"]].sort_values("sample_id", ignore_index=True)
    ids, splits, used = pa.table(roster[["sample_id"]])[0], {}, np.zeros(0, np.int64)
    for split, named in _named_splits(sample_set, by_clip, leaky, joins):
        places = pc.index_in(pa.table(named[["sample_id"]])[0], ids).to_numpy()
        splits[split] = named[["part", "variant"]].astype({"part": "category", "variant": np.int32})
        splits[split]["sample"] = places
        used = np.sort(pd.unique(np.r_[used, _as_numbers(splits[split])]))
    for rows in splits.values():
        rows["row"] = used.searchsorted(_as_numbers(rows)).astype(np.int32)
    return Rows(roster, splits, pd.DataFrame({"sample": used >> 32, "variant": used % 2**32}))


def _as_numbers(rows: pd.DataFrame) -> NDArray[np.int64]:
    """One for each sample and variant, which sorts as they do."""
    return np.asarray(rows["sample"].to_numpy(np.int64) << 32 | rows["variant"].to_numpy())


def _named_splits(
    sample_set: SampleSet, roster: pd.DataFrame, leaky: bool, joins: bool
) -> Iterator[tuple[int, pd.DataFrame]]:
    own = ((split, sample_set.splits(split)) for split in range(sample_set.summary.folds))
    for split, rows in leaky_splits(sample_set, roster).groupby("split") if leaky else own:
        yield int(split), pd.concat([rows, joining_rows(sample_set, roster, rows)]) if joins else rows
    yield FINAL, final_rows(sample_set, roster)


def final_rows(sample_set: SampleSet, roster: pd.DataFrame) -> pd.DataFrame:
    splitter = Splitter(sample_set.recipe, roster, sample_set.summary.labels)
    return splitter.balanced(FINAL, "train", np.arange(len(roster)))


def joining_rows(sample_set: SampleSet, roster: pd.DataFrame, splits: pd.DataFrame) -> pd.DataFrame:
    """Each split's validation people, augmented and levelled, as the part `join`. Fusion is learnt from them."""
    recipe = sample_set.recipe.model_copy(update={"balance": "augment", "unaugmented": []})
    place = pd.Index(roster["sample_id"])
    tables = [
        # A splitter each, so that one split's rows do not depend on another's people.
        Splitter(recipe, roster, sample_set.summary.labels).balanced(split, "join", place.get_indexer(ids))
        for split, ids in splits[splits["part"] == "val"].groupby("split")["sample_id"]
    ]
    return pd.concat([splits[:0], *tables])


def leaky_splits(sample_set: SampleSet, roster: pd.DataFrame) -> pd.DataFrame:
    """As many folds, dealt by sample and not by person. Only the study of leaks may use them."""
    splitter = Splitter(sample_set.recipe, roster, sample_set.summary.labels)
    return splitter.splits(np.arange(len(roster)), sample_set.summary.folds)
