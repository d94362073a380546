"""The table of models. Reading it imports none of them, so a list of names costs no torch."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from fer_models.classifier import Classifier
from fer_models.energy import Formula, Rule
from fer_models.inputs import Crop

Size = Literal["quick", "paper"]


class NoOptions(BaseModel, extra="forbid"):
    pass


class LinearOptions(NoOptions):
    points: Literal["all", Rule] = Field(
        "all",
        description="The landmarks used, chosen anew from each fold's training people. `energy` is the top 3 "
        "midline points and 10 mirror pairs; `top13` is the paper's top 13 and their mirror images.",
    )
    formula: Formula = Field("distance", description="The energy by which points are chosen.")
    gradients: bool = Field(True, description="Without the picture's gradients, it sees geometry alone.")


class JaffeOptions(NoOptions):
    epochs: Annotated[int, Field(ge=1, le=10_000)] = 50
    crop: Crop = "face"


@dataclass(frozen=True)
class Model:
    about: str
    builder: str
    """`module:function`, called with the number of classes, a seed, and the options."""
    options: type[BaseModel] = NoOptions
    quick: dict[str, Any] = field(default_factory=dict)
    """The options in which the quick size differs from the paper's."""

    def settled_options(self, size: Size, given: dict[str, Any]) -> dict[str, Any]:
        return self.options(**(self.quick if size == "quick" else {}) | given).model_dump()

    def build(self, n_classes: int, seed: int, options: dict[str, Any]) -> Classifier:
        return resolve_name(self.builder)(n_classes, seed, **options)


MODELS = {
    "linear": Model(
        "Logistic regression on landmarks, their movement and gradient histograms. Trains in seconds.",
        "fer_models.linear:Linear",
        LinearOptions,
    ),
    "jaffe-cnn": Model(
        "Three convolutions on the peak frame, after Girdhar et al. Trains in minutes.",
        "fer_models.jaffe_cnn:jaffe_cnn",
        JaffeOptions,
        quick={"epochs": 15},
    ),
}
