"""Logistic regression on blocks of features, with a penalty that the validation people may overrule."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from fer_models.classifier import Epoch, Fitting, Weights, loss_and_accuracy
from fer_models.inputs import Floats

Blocks = list[np.ndarray]
"""Each is (samples, features)."""

LOOSENESS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
"""The inverse penalties tried, in this order. Each is one step of the curves."""
USUAL_STEP = 4
LEAST_SPREAD = 1e-3


class Regression:
    def __init__(self, n_classes: int) -> None:
        self._n_classes = n_classes
        self.weights: Weights = {}

    def fit(self, train: Blocks, val: Blocks, fitting: Fitting) -> int:
        """Tries each penalty on the training rows, and fits the chosen one again with the validation rows."""
        inputs, val_inputs = _joined(train), _joined(val)
        mean, scale = inputs.mean(0), np.concatenate([_block_scale(block) for block in train])
        for rows in (inputs, val_inputs):
            rows -= mean
            rows /= scale
        classes, val_classes = fitting.train.classes, fitting.val.classes

        solver = LogisticRegression(max_iter=1000, warm_start=True)
        val_losses = []
        for step, looseness in enumerate(LOOSENESS[: fitting.stop_at], 1):
            fitted = self._solved(solver.set_params(C=looseness), inputs, classes, fitting.train.weights)
            said = _probabilities(val_inputs, *fitted)
            val_losses.append(-np.log(said[np.arange(len(said)), val_classes].clip(1e-7)))
            scores = loss_and_accuracy(_probabilities(inputs, *fitted), classes)
            val_scores = loss_and_accuracy(said, val_classes) if len(said) else (None, None)
            fitting.on_epoch(Epoch(step, len(LOOSENESS), *scores, *val_scores))

        kept = min(fitting.stop_at, len(LOOSENESS)) if fitting.stop_at else chosen_step(np.array(val_losses))
        known = np.isin(val_classes, classes)
        everyone = np.concatenate([classes, val_classes[known]])
        # The validation rows are not balanced, so each class is held to the share that it has in training.
        shares = np.bincount(classes, fitting.train.weights) / len(classes)
        counts_for = shares[everyone] * len(everyone) / np.bincount(everyone)[everyone]
        inputs = np.vstack([inputs, val_inputs[known]])
        solver.set_params(C=LOOSENESS[kept - 1], warm_start=False)
        slopes, offsets = self._solved(solver, inputs, everyone, counts_for.astype(np.float32))
        self.weights = {"slopes": slopes / scale, "offsets": offsets - slopes @ (mean / scale)}
        return kept

    def probabilities(self, blocks: Blocks) -> Floats:
        return _probabilities(_joined(blocks), self.weights["slopes"], self.weights["offsets"])

    def load(self, weights: Weights, n_features: int) -> None:
        shapes = {"slopes": (self._n_classes, n_features), "offsets": (self._n_classes,)}
        if any(weights[name].shape != shape for name, shape in shapes.items()):
            raise ValueError("its weights were fitted to other features or labels")
        self.weights = {name: weights[name].astype(np.float32) for name in shapes}

    def _solved(
        self, solver: LogisticRegression, inputs: Floats, classes: NDArray[np.intp], counts_for: Floats
    ) -> tuple[Floats, Floats]:
        """A row for every class. One that the training part lacks is never predicted."""
        slopes = np.zeros((self._n_classes, inputs.shape[1]), np.float32)
        offsets = np.full(self._n_classes, -1e4, np.float32)
        seen = np.unique(classes)
        offsets[seen] = 0
        if len(seen) > 1:
            # These matrices are too small for threads to repay their cost.
            with threadpool_limits(1):
                solver.fit(inputs, classes, counts_for)
            # For two classes, scikit-learn gives one row: the second class against the first.
            rows = seen[-len(solver.coef_) :]
            slopes[rows], offsets[rows] = solver.coef_, solver.intercept_
        return slopes, offsets


def chosen_step(losses: Floats) -> int:
    """From (steps, validation rows): the usual step, unless another wins by over two standard errors.

    Among a few people, the lowest loss is mostly decided by one or two odd faces.
    """
    if losses.shape[1] < 2:
        return USUAL_STEP
    gains = losses[USUAL_STEP - 1] - losses
    sure_gains = gains.mean(1) - 2 * gains.std(1) / np.sqrt(losses.shape[1])
    return int(sure_gains.argmax()) + 1 if sure_gains.max() > 0 else USUAL_STEP


def _joined(blocks: Blocks) -> Floats:
    return np.hstack(blocks, dtype=np.float32)


def _probabilities(inputs: Floats, slopes: np.ndarray, offsets: np.ndarray) -> Floats:
    return softmax(inputs @ slopes.T + offsets, axis=1)


def _block_scale(block: np.ndarray) -> Floats:
    """Standardises each feature, then gives every block the same weight however many features it has."""
    spread = block.std(0)
    floored = np.maximum(spread, max(0.5 * spread.mean(), LEAST_SPREAD))
    return (floored * np.sqrt(block.shape[1] / 10)).astype(np.float32)
