"""Logistic regression on landmarks, their movement and gradient histograms. It trains in seconds."""

from typing import Literal

import numpy as np
from scipy.special import softmax
from skimage.feature import hog
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from fer_models.classifier import Epoch, Fitting, Weights, loss_and_accuracy, validation_scores
from fer_models.energy import RULES, Formula, Rule, training_energy
from fer_models.inputs import Examples, Faces, Features, Floats
from fer_models.preprocessing import MODEL_INPUTS

LOOSENESS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
"""The inverse penalties tried, in this order. Each is one step of the curves."""
LEAST_SPREAD = 1e-3


class Linear:
    window = MODEL_INPUTS["linear"].window
    device = "cpu"

    def __init__(
        self,
        n_classes: int,
        seed: int,
        points: Literal["all"] | Rule = "all",
        formula: Formula = "distance",
        gradients: bool = True,
    ) -> None:
        """The fit is deterministic, so the seed is not used."""
        self._n_classes = n_classes
        self._rule, self._formula, self._uses_gradients = points, formula, gradients
        self._points = np.arange(68)
        self._weights: dict[str, Floats] = {}

    def features(self, faces: Faces) -> Features:
        shape = faces.shapes[:, 0]
        features: Features = {"shape": shape, "movement": shape - faces.reference}
        if self._uses_gradients:
            gradients = [hog(image, 9, (12, 12), (2, 2)) for image in faces.images[:, 0]]
            features["gradients"] = np.array(gradients, np.float32)
        return features

    def fit(self, fitting: Fitting) -> int:
        train, val = fitting.train, fitting.val
        features = train.gathered()
        if self._rule != "all":
            shapes, movements = (np.asarray(features[name], np.float32) for name in ("shape", "movement"))
            energy = training_energy(shapes, movements, train.classes, self._formula)
            self._points = np.array(RULES[self._rule](energy))
        blocks = self._blocks(features)
        inputs = np.hstack(blocks, dtype=np.float32)
        mean, scale = inputs.mean(0), np.concatenate([_block_scale(block) for block in blocks])
        inputs = (inputs - mean) / scale

        regression = LogisticRegression(max_iter=1000, warm_start=True)
        best_loss, best, kept = np.inf, self._weights, 0
        for step, looseness in enumerate(LOOSENESS[: fitting.stop_at], 1):
            # These matrices are too small for threads to repay their cost.
            with threadpool_limits(1):
                slopes, offsets = self._fitted(regression.set_params(C=looseness), inputs, train)
            self._weights = {"slopes": slopes / scale, "offsets": offsets - slopes @ (mean / scale)}
            val_loss, val_accuracy = validation_scores(self, val)
            scores = loss_and_accuracy(self.probabilities(features), train.classes)
            fitting.on_epoch(Epoch(step, len(LOOSENESS), *scores, val_loss, val_accuracy))
            if val_loss is None or val_loss < best_loss:
                best_loss, best, kept = np.inf if val_loss is None else val_loss, self._weights, step
        self._weights = best
        return kept

    def probabilities(self, features: Features) -> Floats:
        inputs = np.hstack(self._blocks(features), dtype=np.float32)
        return softmax(inputs @ self._weights["slopes"].T + self._weights["offsets"], axis=1)

    def weights(self) -> Weights:
        return {**self._weights, "points": self._points}

    def load(self, weights: Weights) -> None:
        self._weights = {name: weights[name].astype(np.float32) for name in ("slopes", "offsets")}
        self._points = weights["points"].astype(int)

    def _blocks(self, features: Features) -> list[np.ndarray]:
        """Each is (samples, features)."""
        kept = [features[name][:, self._points] for name in ("shape", "movement")]
        blocks = [block.reshape(len(block), -1) for block in kept]
        return [*blocks, features["gradients"]] if self._uses_gradients else blocks

    def _fitted(
        self, regression: LogisticRegression, inputs: Floats, train: Examples
    ) -> tuple[Floats, Floats]:
        """A row for every class. One that the training part lacks is never predicted."""
        slopes = np.zeros((self._n_classes, inputs.shape[1]), np.float32)
        offsets = np.full(self._n_classes, -1e4, np.float32)
        seen = np.unique(train.classes)
        offsets[seen] = 0
        if len(seen) > 1:
            regression.fit(inputs, train.classes, train.weights)
            # For two classes, scikit-learn gives one row: the second class against the first.
            rows = seen[-len(regression.coef_) :]
            slopes[rows], offsets[rows] = regression.coef_, regression.intercept_
        return slopes, offsets


def _block_scale(block: np.ndarray) -> Floats:
    """Standardises each feature, then gives every block the same weight however many features it has."""
    spread = block.std(0)
    return (np.maximum(spread, max(0.5 * spread.mean(), LEAST_SPREAD)) * np.sqrt(block.shape[1] / 10)).astype(
        np.float32
    )
