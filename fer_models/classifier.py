"""What every model does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fer_models.inputs import Examples, Faces, Features, Floats, Window

Weights = dict[str, NDArray[np.generic]]


class Unavailable(Exception):
    """Something that a model needs is not on this machine. The message says how to get it."""


@dataclass(frozen=True)
class Epoch:
    """One step of fitting. The validation figures are None where nobody validates."""

    epoch: int
    epochs: int
    train_loss: float
    train_accuracy: float
    val_loss: float | None
    val_accuracy: float | None


@dataclass(frozen=True)
class Fitting:
    """All that a model may learn from. No test row is in it."""

    train: Examples
    val: Examples
    """Other people's rows of the same table, by whom to choose when to stop. It may be empty."""
    on_epoch: Callable[[Epoch], None] = lambda epoch: None
    stop_at: int | None = None
    """The epoch to end with, if that was chosen elsewhere."""


class Classifier(Protocol):
    window: Window
    device: str
    """`auto`, or a name that torch knows."""

    def features(self, faces: Faces) -> Features:
        """Depends on no other sample, so it is computed once for all folds."""

    def fit(self, fitting: Fitting) -> int:
        """Returns the epoch whose weights it kept."""

    def probabilities(self, features: Features) -> Floats:
        """(samples, classes)"""

    def weights(self) -> Weights: ...

    def load(self, weights: Weights) -> None: ...


def prefixed[Values](name: str, arrays: Mapping[str, Values]) -> dict[str, Values]:
    return {f"{name}.{key}": values for key, values in arrays.items()}


def unprefixed[Values](name: str, arrays: Mapping[str, Values]) -> dict[str, Values]:
    """Those that have this prefix, without it."""
    return {
        key.removeprefix(f"{name}."): values for key, values in arrays.items() if key.startswith(f"{name}.")
    }


def loss_and_accuracy(probabilities: Floats, classes: NDArray[np.intp]) -> tuple[float, float]:
    right = probabilities[np.arange(len(classes)), classes]
    return float(-np.log(right.clip(1e-7)).mean()), float((probabilities.argmax(1) == classes).mean())


def probabilities_of(model: Classifier, examples: Examples) -> Floats:
    """A part at a time, since the rows of a large set do not fit in memory."""
    return np.concatenate([model.probabilities(features) for features in examples.in_parts()])


def validation_scores(model: Classifier, val: Examples) -> tuple[float | None, float | None]:
    return loss_and_accuracy(probabilities_of(model, val), val.classes) if len(val) else (None, None)
