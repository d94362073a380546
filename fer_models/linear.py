"""Logistic regression on landmarks, their movement and gradient histograms. It trains in seconds."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax
from skimage.feature import hog
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from fer_models.classifier import Epoch, Weights, loss_and_accuracy, validation_scores
from fer_models.inputs import Examples, Faces, Features, Floats, Window

LOOSENESS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
"""The inverse penalties tried, in this order. Each is one step of the curves."""
BLOCKS = ("shape", "movement", "gradients")
LEAST_SPREAD = 1e-3


class Linear:
    window = Window(size=96)

    def __init__(self, n_classes: int, seed: int) -> None:
        """The fit is deterministic, so the seed is not used."""
        self._n_classes = n_classes
        self._weights: dict[str, Floats] = {}

    def features(self, faces: Faces) -> Features:
        shape = faces.shapes[:, 0]
        gradients = [hog(image, 9, (12, 12), (2, 2)) for image in faces.images[:, 0]]
        return {
            "shape": shape.reshape(len(shape), -1),
            "movement": (shape - faces.reference).reshape(len(shape), -1),
            "gradients": np.array(gradients, np.float32),
        }

    def fit(self, train: Examples, val: Examples, on_epoch: Callable[[Epoch], None]) -> None:
        features = train.gathered()
        inputs = _joined(features)
        mean, scale = inputs.mean(0), np.concatenate([_block_scale(features[block]) for block in BLOCKS])
        inputs = (inputs - mean) / scale

        regression = LogisticRegression(max_iter=1000, warm_start=True)
        best_loss, best = np.inf, self._weights
        for step, looseness in enumerate(LOOSENESS, 1):
            # These matrices are too small for threads to repay their cost.
            with threadpool_limits(1):
                slopes, offsets = self._fitted(regression.set_params(C=looseness), inputs, train)
            self._weights = {"slopes": slopes / scale, "offsets": offsets - slopes @ (mean / scale)}
            val_loss, val_accuracy = validation_scores(self, val)
            scores = loss_and_accuracy(self.probabilities(features), train.classes)
            on_epoch(Epoch(step, len(LOOSENESS), *scores, val_loss, val_accuracy))
            if val_loss is None or val_loss < best_loss:
                best_loss, best = np.inf if val_loss is None else val_loss, self._weights
        self._weights = best

    def probabilities(self, features: Features) -> Floats:
        return softmax(_joined(features) @ self._weights["slopes"].T + self._weights["offsets"], axis=1)

    def weights(self) -> Weights:
        return dict(self._weights)

    def load(self, weights: Weights) -> None:
        self._weights = {name: values.astype(np.float32) for name, values in weights.items()}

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


def _joined(features: Features) -> Floats:
    return np.hstack([features[block] for block in BLOCKS], dtype=np.float32)


def _block_scale(block: np.ndarray) -> Floats:
    """Standardises each feature, then gives every block the same weight however many features it has."""
    spread = block.std(0)
    return (np.maximum(spread, max(0.5 * spread.mean(), LEAST_SPREAD)) * np.sqrt(block.shape[1] / 10)).astype(
        np.float32
    )
