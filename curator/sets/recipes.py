"""The choices that make a set."""

from typing import Annotated, Any, Literal

import tomli_w
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from curator.project.errors import CuratorError, first_problem
from curator.project.labels import NEUTRAL, canonical_label, in_label_order
from curator.sets.augmentation import Augmentation

DEFAULT_FOLDS = 10

Balance = Literal["augment", "undersample", "weights", "none"]


def _canonical(labels: list[str]) -> list[str]:
    return in_label_order(filter(None, map(canonical_label, labels)))


def _canonical_merges(merges: dict[str, str]) -> dict[str, str]:
    pairs = [(canonical_label(old) or "", canonical_label(new) or "") for old, new in merges.items()]
    merged = {old: new for old, new in pairs if old != new}
    for old, new in merged.items():
        if not old or not new:
            raise ValueError("a merge needs a label on each side, as in contempt=disgust")
        if new in merged:
            raise ValueError(f"{old} becomes {new}, which is itself merged; name the label that it ends as")
    return merged


def _as_texts(values: Any) -> Any:
    """A lone value needs no brackets, and a number no quotes."""
    listed = values if isinstance(values, list) else [values]
    return [str(value).strip() if isinstance(value, str | int | float) else value for value in listed]


Labels = Annotated[list[str], AfterValidator(_canonical)]
Filter = dict[str, Annotated[list[str], BeforeValidator(_as_texts), Field(min_length=1)]]
"""Values by column: `subject`, or one of a clip's or a subject's details."""


class Recipe(BaseModel, frozen=True, extra="forbid"):
    datasets: list[str] = Field(min_length=1)
    labels: Labels = []
    """After merging. All that occur, if empty."""
    merge: Annotated[dict[str, str], AfterValidator(_canonical_merges)] = {}
    cut_neutral: bool | None = None
    """Whether each sequence also gives a neutral sample. Unless said, it does when `labels` names neutral."""
    min_frames: int = Field(1, ge=1, lt=2**31)
    only: Filter = {}
    without: Filter = {}
    folds: Annotated[int, Field(ge=2)] | Literal["loso", "standard", "single"] | None = None
    balance: Balance = "augment"
    augmentation: Augmentation = Augmentation()
    unaugmented: Labels = []
    """Labels that get no variants. That gives them away, and is for repeating a paper."""
    accept_suggestions: bool = False
    no_subjects: bool = False
    seed: int = Field(0, ge=0, lt=2**32)

    @property
    def cuts_neutral(self) -> bool:
        return NEUTRAL in self.labels if self.cut_neutral is None else self.cut_neutral

    def merged(self, label: str) -> str:
        return self.merge.get(label, label)

    def as_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))


def make_recipe(**choices: Any) -> Recipe:
    """A recipe from what a user typed, or an error that they can read."""
    try:
        return Recipe(**choices)
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("datasets",) and not choices.get("datasets"):
            raise CuratorError("A set needs a dataset. Choose one, as with --dataset NAME.") from error
        raise CuratorError(f"The recipe cannot be used. {problem_in(error)}") from error


def problem_in(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "extra_forbidden":
        known = Recipe.model_fields if len(first["loc"]) == 1 else Augmentation.model_fields
        return f"There is no setting {'.'.join(map(str, first['loc']))}. Use one of {', '.join(known)}."
    if first["loc"][:1] == ("folds",):
        return f"Folds must be a number from 2, or loso, standard or single, not {first['input']}."
    return f"{first_problem(error)}."
