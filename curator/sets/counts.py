"""How many rows each class has in each part of each split, before and after balancing."""

import pandas as pd


def count_rows(splits: pd.DataFrame, label_of: dict[str, str]) -> pd.DataFrame:
    """split, part, label, and how many rows are `originals` and `variants`."""
    rows = splits.assign(
        label=splits["sample_id"].map(label_of),
        originals=splits["variant"] == 0,
        variants=splits["variant"] > 0,
    )
    return rows.groupby(["split", "part", "label"], as_index=False)[["originals", "variants"]].sum()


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
