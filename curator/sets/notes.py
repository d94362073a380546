"""What a reader of results on a set must know."""

import pandas as pd

from curator.sets.recipes import Recipe

MOST_FOLDS_NAMED = 5


def set_notes(recipe: Recipe, roster: pd.DataFrame, folds: pd.DataFrame) -> list[str]:
    """`folds` is the set's `fold_table`."""
    labels = list(folds["label"].unique())
    notes = [*_dataset_notes(roster, labels), *_tilt_notes(recipe, labels), *_fold_notes(folds)]
    if roster["subject"].isna().any():
        notes.append("Some clips name no subject, so the folds may share people and overstate accuracy.")
    return notes


def _tilt_notes(recipe: Recipe, labels: list[str]) -> list[str]:
    upright = [label for label in labels if label in recipe.unaugmented]
    has_variants = recipe.balance == "augment" or recipe.augmentation.n_variants
    if not has_variants or len(upright) in (0, len(labels)):
        return []
    return [
        f"Every class but {' and '.join(upright)} is augmented, so tilt gives the class away in training. "
        "Augment all classes alike unless you are repeating a paper."
    ]


def _fold_notes(folds: pd.DataFrame) -> list[str]:
    notes = []
    validated = folds.groupby("split")["val"].transform("sum") > 0
    if gaps := _gaps(folds[folds["before"] == 0]):
        notes.append(
            f"Nothing to train on: {gaps}. Only the test people show it there, so it cannot be learnt."
        )
    if gaps := _gaps(folds[folds["test"] == 0]):
        notes.append(f"Nothing to test: {gaps}. The scores there leave that class out.")
    if gaps := _gaps(folds[validated & (folds["val"] == 0) & (folds["before"] > 0)]):
        notes.append(f"Nothing to validate on: {gaps}. Too few people show it to spare one.")
    if not validated.all():
        notes.append(f"Too few people to spare any for validation in {_named(folds['split'][~validated])}.")
    return notes


def _gaps(rows: pd.DataFrame) -> str:
    by_label = rows.groupby("label", sort=False)["split"]
    return "; ".join(f"no {label} in {_named(splits)}" for label, splits in by_label)


def _named(splits: pd.Series) -> str:
    numbers = sorted(set(splits))
    if len(numbers) > MOST_FOLDS_NAMED:
        return f"{len(numbers)} folds"
    return f"fold{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def _dataset_notes(roster: pd.DataFrame, labels: list[str]) -> list[str]:
    """Datasets differ in camera and light, so a label that one of them lacks is partly told by those."""
    present = set(roster[["dataset", "label"]].drop_duplicates().itertuples(index=False, name=None))
    gaps = [
        f"{dataset} has no {' or '.join(lacking)}"
        for dataset in sorted({dataset for dataset, _ in present})
        if (lacking := [label for label in labels if (dataset, label) not in present])
    ]
    advice = (
        "so a picture's dataset hints at its label. Choose labels that all the datasets have to avoid that."
    )
    return [f"The dataset {' and '.join(gaps)}, {advice}"] if gaps else []
