"""The choices that make a set."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from curator.project.errors import CuratorError, first_problem
from curator.project.labels import canonical_label, in_label_order

DEFAULT_FOLDS = 10

Balance = Literal["augment", "undersample", "weights", "none"]


def _canonical(labels: list[str]) -> list[str]:
    return in_label_order(filter(None, map(canonical_label, labels)))


class Recipe(BaseModel, frozen=True, extra="forbid"):
    datasets: list[str] = Field(min_length=1)
    labels: Annotated[list[str], AfterValidator(_canonical)] = []
    """All that occur, if empty. Naming `neutral` also cuts neutral samples from sequences."""
    folds: Annotated[int, Field(ge=2)] | Literal["loso"] | None = None
    balance: Balance = "augment"
    accept_suggestions: bool = False
    no_subjects: bool = False
    seed: int = Field(0, ge=0, lt=2**32)


def make_recipe(**choices: Any) -> Recipe:
    """A recipe from what a user typed, or an error that they can read."""
    try:
        return Recipe(**choices)
    except ValidationError as error:
        if error.errors()[0]["loc"][:1] == ("folds",):
            raise CuratorError(f"Folds must be a number from 2, or loso, not {choices['folds']}.") from error
        raise CuratorError(f"The recipe cannot be used. {first_problem(error)}.") from error
