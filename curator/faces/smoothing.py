"""Filters along time, for values of shape (frames, ...)."""

import numpy as np
from numpy.typing import NDArray

Series = NDArray[np.floating]
"""(frames,)"""


def smoothed(values: NDArray[np.floating], times: Series, reach_s: float) -> NDArray[np.floating]:
    """The mean of the frames within reach of each frame. It goes by time, so rate and gaps do not matter."""
    first, last = np.searchsorted(times, times - reach_s), np.searchsorted(times, times + reach_s, "right")
    totals = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=totals[1:])
    return ((totals[last] - totals[first]).T / (last - first)).T


def without_spikes(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """The median of each frame and its two neighbours. A steady rise or fall passes unchanged."""
    before, after = values[:-2], values[2:]
    cleaned = values.copy()
    cleaned[1:-1] = values[1:-1].clip(np.minimum(before, after), np.maximum(before, after))
    return cleaned
