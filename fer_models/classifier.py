"""What every model does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fer_models.inputs import Examples, Faces, Features, Floats, Window

Weights = dict[str, NDArray[np.generic]]


@dataclass(frozen=True)
class Epoch:
    """One step of fitting. The validation figures are None where nobody could be spared to validate."""

    epoch: int
    epochs: int
    train_loss: float
    train_accuracy: float
    val_loss: float | None
    val_accuracy: float | None


class Classifier(Protocol):
    window: Window

    def features(self, faces: Faces) -> Features:
        """Depends on no other sample, so it is computed once for all folds."""

    def fit(self, train: Examples, val: Examples, on_epoch: Callable[[Epoch], None]) -> None:
        """Learns from `train`, and chooses when to stop from `val`."""

    def probabilities(self, features: Features) -> Floats:
        """(samples, classes)"""

    def weights(self) -> Weights: ...

    def load(self, weights: Weights) -> None: ...


def loss_and_accuracy(probabilities: Floats, classes: NDArray[np.intp]) -> tuple[float, float]:
    right = probabilities[np.arange(len(classes)), classes]
    return float(-np.log(right.clip(1e-7)).mean()), float((probabilities.argmax(1) == classes).mean())


def validation_scores(model: Classifier, val: Examples) -> tuple[float | None, float | None]:
    return loss_and_accuracy(model.probabilities(val.gathered()), val.classes) if len(val) else (None, None)
