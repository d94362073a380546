"""The loss of a logistic regression, summed a part at a time and minimised by L-BFGS.

It is the loss of scikit-learn's `LogisticRegression`, which needs all rows in memory at once.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from threadpoolctl import threadpool_limits

from fer_models.inputs import Floats

NEVER = -1e4
UNTIL = {"gtol": 1e-4, "ftol": 64 * np.finfo(float).eps, "maxiter": 1000, "maxls": 50}


@dataclass(frozen=True)
class Solution:
    slopes: Floats
    """(classes, features)"""
    offsets: Floats

    def logits(self, inputs: Floats) -> Floats:
        return inputs @ self.slopes.T + self.offsets

    def probabilities(self, inputs: Floats) -> Floats:
        return softmax(self.logits(inputs), axis=1)


def solved(
    parts: Iterable[tuple[slice, Floats]],
    classes: NDArray[np.intp],
    counts_for: Floats,
    looseness: float,
    start: Solution,
) -> Solution:
    """`parts` is gone through once for each step. A class that no row has is never predicted."""
    seen, total = np.unique(classes), float(counts_for.sum())
    # With two classes, one row is enough: the second against the first.
    free = seen[1:] if len(seen) <= 2 else seen

    def solution(values: np.ndarray) -> Solution:
        rows = np.zeros((len(start.offsets), start.slopes.shape[1] + 1), np.float32)
        rows[:, -1], rows[seen, -1] = NEVER, 0
        rows[free] = values.reshape(-1, rows.shape[1])
        return Solution(rows[:, :-1].copy(), rows[:, -1].copy())

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        tried, slopes = solution(values), values.reshape(len(free), -1)[:, :-1]
        loss = (slopes**2).sum() / (2 * looseness)
        by_slopes, by_offsets = slopes / looseness, np.zeros(len(free))
        for part, inputs in parts:
            logs = log_softmax(tried.logits(inputs).astype(float), axis=1)
            loss -= logs[np.arange(len(logs)), classes[part]] @ counts_for[part]
            errors = (np.exp(logs[:, free]) - (classes[part, None] == free)) * counts_for[part, None]
            by_slopes += errors.T.astype(np.float32) @ inputs
            by_offsets += errors.sum(0)
        return loss / total, np.column_stack([by_slopes, by_offsets]).ravel() / total

    values = np.column_stack([start.slopes, start.offsets])[free].ravel()
    if len(free):
        with threadpool_limits(1):  # These matrices are too small for threads to repay their cost.
            values = minimize(
                loss_and_gradient, values.astype(float), jac=True, method="L-BFGS-B", options=UNTIL
            ).x
    return solution(values)
