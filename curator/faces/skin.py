"""Shapes that take their motion from optical flow, wherever it is surer than the landmarks."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curator.faces.geometry import Points
from curator.faces.head_turns import without_head_turns
from curator.faces.shapes import EXPRESSIVE, Shapes, expressive_shapes, lengths

LANDMARK_NOISE, SKIN_NOISE = 0.016, 0.012
"""In eye distances. Tracking and head motion do about this much to a still face."""

# In eye distances: the sizes at which flow and the landmarks count alike.
EVEN_TRUST_MOVEMENT = 0.035
EVEN_TRUST_STEP = 0.004
"""From a typical frame to the next. Speech takes longer steps."""
EVEN_TRUST_SLIP = 0.05


def steadied_by_skin(shapes: Shapes, upright_skin: Points) -> tuple[Shapes, float]:
    """The landmarks' (frames, 64) shapes with less noise, and the noise that is left.

    The landmarks' error is the same at any size of movement, while that of flow grows with it: lips part,
    and hair slides over a brow. So flow counts in clips that move little and slowly, and not for a point
    that it takes far without its landmark.
    """
    flowed = expressive_shapes(upright_skin)
    slips = flowed - shapes
    strayed = np.minimum(np.ptp(slips, axis=0), np.ptp(flowed, axis=0)) * np.sqrt(len(EXPRESSIVE))
    movement, step = lengths(shapes).max(), np.median(lengths(np.diff(flowed, axis=0)))
    overall = float(_trust(movement / EVEN_TRUST_MOVEMENT) * _trust(step / EVEN_TRUST_STEP))
    steadied = shapes + overall * _trust(strayed / EVEN_TRUST_SLIP) * slips
    noise = LANDMARK_NOISE + overall * (SKIN_NOISE - LANDMARK_NOISE)
    return without_head_turns(steadied, upright_skin), noise


def _trust(size: ArrayLike) -> NDArray[np.floating]:
    """Near 1 for a size well under 1, and near 0 for one well over."""
    return 1 / (1 + np.asarray(size, float) ** 4)
