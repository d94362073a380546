"""Which frames belong to a blink."""

import cv2
import numpy as np
from numpy.typing import NDArray

from curator.faces.geometry import Points
from curator.faces.shapes import Shapes, along, lengths
from curator.faces.smoothing import Series

UPPER_LIDS, LOWER_LIDS = [37, 38, 43, 44], [41, 40, 47, 46]
LONGEST_BLINK_S, LONGEST_SHUT_S = 0.5, 0.06
SHUT, NOT_YET_OPEN = 0.78, 0.85
"""Shares of the eyes' opening before and after."""
LEAST_TELLING_MOVEMENT = 0.008


def eye_opening(upright: Points, shapes: Shapes, times: Series) -> Series:
    """Each frame's opening as a share of that around it: about 1, and less during a blink."""
    gaps = (upright[:, LOWER_LIDS, 1] - upright[:, UPPER_LIDS, 1]).mean(1).clip(0.01)
    # Lids that narrow or widen in step with the rest of the face are part of the expression.
    largest = shapes[lengths(shapes).argmax()]
    change = along(shapes - shapes.mean(0), largest) * lengths(largest)
    slope = (change * gaps).mean() / (change.var() + LEAST_TELLING_MOVEMENT**2)
    opening = gaps / (gaps.mean() + slope * change).clip(0.01)
    opening /= _without_dips(opening, times, LONGEST_BLINK_S)
    # The predictor sometimes draws open eyes on shut ones, which shows as a moment's opening within a blink.
    bridged = -_without_dips(-opening, times, LONGEST_SHUT_S)
    bridged[[0, -1]] = opening[[0, -1]]
    return np.where(bridged < SHUT, bridged, opening)


def _without_dips(values: Series, times: Series, longest_s: float) -> Series:
    """Closing fills the dips that are shorter than its window, and leaves lasting changes alone."""
    frame_s = max(float(np.median(np.diff(times))), 1e-3)
    window = np.ones((2 * int(np.ceil(longest_s / 2 / frame_s)) + 1, 1), np.uint8)
    return np.asarray(cv2.morphologyEx(values[:, None], cv2.MORPH_CLOSE, window)[:, 0], float)


def is_blink(opening: Series) -> NDArray[np.bool_]:
    """Frames with shut eyes, and the half-open ones that lead to them."""
    narrowed = opening < NOT_YET_OPEN
    run = np.cumsum(~narrowed)
    return narrowed & (np.bincount(run, opening < SHUT) > 0)[run]
