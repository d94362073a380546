"""Which frames belong to a blink."""

import cv2
import numpy as np
from numpy.typing import NDArray

from curator.faces.geometry import Points
from curator.faces.shapes import Shapes, along, lengths
from curator.faces.smoothing import Series

UPPER_LIDS, LOWER_LIDS = [37, 38, 43, 44], [41, 40, 47, 46]
LONGEST_BLINK_S = 0.5
SHUT, NOT_YET_OPEN = 0.78, 0.9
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
    frame_s = max(float(np.median(np.diff(times))), 1e-3)
    reach = int(np.ceil(LONGEST_BLINK_S / 2 / frame_s))
    window = np.ones((2 * reach + 1, 1), np.uint8)
    # Closing fills the dips that are shorter than the window, and leaves lasting changes alone.
    return opening / cv2.morphologyEx(opening[:, None], cv2.MORPH_CLOSE, window)[:, 0]


def is_blink(opening: Series) -> NDArray[np.bool_]:
    """Frames with shut eyes, and the half-open ones that lead to them."""
    narrowed = opening < NOT_YET_OPEN
    run = np.cumsum(~narrowed)
    return narrowed & (np.bincount(run, opening < SHUT) > 0)[run]
