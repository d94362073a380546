"""Logistic regression on blocks of features, with a penalty that the validation people may overrule."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fer_models.classifier import Epoch, Fitting, Weights, loss_and_accuracy
from fer_models.inputs import Examples, Features, Floats
from fer_models.solver import Solution, solved
from fer_models.standardising import Blocks, Standard, Standardised

LOOSENESS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
"""The inverse penalties tried, in this order. Each is one step of the curves."""
USUAL_STEP = 4


class Regression:
    def __init__(self, n_classes: int, blocks_of: Callable[[Features], Blocks]) -> None:
        self._n_classes, self._blocks_of = n_classes, blocks_of

    def fit(self, fitting: Fitting) -> int:
        """Tries each penalty on the training rows, and fits the chosen one again with the validation rows."""
        fitting = replace(fitting, train=fitting.train.in_stored_order(), val=fitting.val.in_stored_order())
        standard = Standard.of(fitting.train, self._blocks_of)
        slopes = np.zeros((self._n_classes, len(standard.mean)), np.float32)
        blank = Solution(slopes, np.zeros(self._n_classes, np.float32))
        val_losses = _tried(fitting, standard, blank)
        kept = len(val_losses) if fitting.stop_at else chosen_step(val_losses)
        everyone, counts_for = _with_validation(fitting.train, fitting.val)
        last = solved(
            Standardised(everyone, standard), everyone.classes, counts_for, LOOSENESS[kept - 1], blank
        )
        slopes = last.slopes / standard.scale
        self._solution = Solution(slopes, last.offsets - slopes @ standard.mean)
        return kept

    def probabilities(self, features: Features) -> Floats:
        return self._solution.probabilities(np.hstack(self._blocks_of(features), dtype=np.float32))

    def weights(self) -> Weights:
        return {"slopes": self._solution.slopes, "offsets": self._solution.offsets}

    def load(self, weights: Weights, n_features: int) -> None:
        shapes = {"slopes": (self._n_classes, n_features), "offsets": (self._n_classes,)}
        if any(weights[name].shape != shape for name, shape in shapes.items()):
            raise ValueError("its weights were fitted to other features or labels")
        self._solution = Solution(*(weights[name].astype(np.float32) for name in shapes))


def chosen_step(losses: Floats) -> int:
    """From (steps, validation rows): the usual step, unless another wins by over two standard errors.

    Among a few people, the lowest loss is mostly decided by one or two odd faces.
    """
    if losses.shape[1] < 2:
        return USUAL_STEP
    gains = losses[USUAL_STEP - 1] - losses
    sure_gains = gains.mean(1) - 2 * gains.std(1) / np.sqrt(losses.shape[1])
    return int(sure_gains.argmax()) + 1 if sure_gains.max() > 0 else USUAL_STEP


def _tried(fitting: Fitting, standard: Standard, solution: Solution) -> Floats:
    """The losses, (steps, validation rows). Each step starts from the last one's solution."""
    train, val = Standardised(fitting.train, standard), Standardised(fitting.val, standard)
    classes, val_classes, val_losses = fitting.train.classes, fitting.val.classes, []
    for step, looseness in enumerate(LOOSENESS[: fitting.stop_at], 1):
        solution = solved(train, classes, fitting.train.weights, looseness, solution)
        said = _said(solution, val)
        val_losses.append(-np.log(said[np.arange(len(said)), val_classes].clip(1e-7)))
        scores = loss_and_accuracy(_said(solution, train), classes)
        val_scores = loss_and_accuracy(said, val_classes) if len(said) else (None, None)
        fitting.on_epoch(Epoch(step, len(LOOSENESS), *scores, *val_scores))
    return np.array(val_losses)


def _said(solution: Solution, rows: Standardised) -> Floats:
    nobody = np.empty((0, len(solution.offsets)), np.float32)
    return np.vstack([nobody, *(solution.probabilities(inputs) for _, inputs in rows)])


def _with_validation(train: Examples, val: Examples) -> tuple[Examples, Floats]:
    """The rows of both, and what each counts for.

    The validation rows are not balanced, so each class is held to the share that it has in training.
    """
    known = np.isin(val.classes, train.classes)
    rows, classes = np.hstack([train.rows, val.rows[known]]), np.hstack([train.classes, val.classes[known]])
    everyone = Examples(train.features, rows, classes).in_stored_order()
    shares = np.bincount(train.classes, train.weights) / len(train)
    counts_for = shares[everyone.classes] * len(everyone) / np.bincount(classes)[everyone.classes]
    return everyone, counts_for.astype(np.float32)
