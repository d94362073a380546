"""The mean and deviation of rows that arrive a part at a time."""

import numpy as np
from numpy.typing import NDArray


class Moments:
    def __init__(self) -> None:
        self.count = 0
        self._sum = self._sum_of_squares = np.zeros(())

    def add(self, rows: np.ndarray, times: int = 1) -> None:
        exact = rows.astype(float)
        self.count += times * len(rows)
        self._sum = self._sum + times * exact.sum(0)
        self._sum_of_squares = self._sum_of_squares + times * np.einsum("i...,i...->...", exact, exact)

    @property
    def mean(self) -> NDArray[np.float64]:
        return self._sum / self.count

    @property
    def deviation(self) -> NDArray[np.float64]:
        return np.sqrt((self._sum_of_squares / self.count - self.mean**2).clip(0))
