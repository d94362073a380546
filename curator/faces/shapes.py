"""The part of a face's shape that expressions change, free of the head's motion."""

import numpy as np
from numpy.typing import NDArray

from curator.faces.geometry import MIRRORED, Points
from curator.faces.smoothing import Series

Shapes = NDArray[np.floating]
"""(..., 64): x, then y, of the expressive points. The length of a difference is their RMS distance."""

# The eyes are left out because they blink, and the lower jaw because its points slide along the outline.
BROWS = range(17, 27)
EXPRESSIVE = [*BROWS, 31, 35, *range(48, 68)]
STEADY = [0, 1, 15, 16, *range(27, 31), 32, 33, 34]
ALONG_BROWS_WEIGHT = 0.4
"""Points slide along a brow, where one place looks like the next."""
LOPSIDED_WEIGHT = 0.5
"""Expressions are mostly symmetric. What a turn of the head leaves behind is not."""
STILL_FACE = 0.016
"""In eye distances. Tracking and head motion do about this much to a face that shows nothing."""

# How far each point stands in front of the eyes' outer corners, in eye distances.
# fmt: off
DEPTHS = np.array([
    *[-0.5] * 17,
    0.0, 0.12, 0.21, 0.27, 0.3, 0.3, 0.27, 0.21, 0.12, 0.0,
    0.28, 0.38, 0.48, 0.58, 0.3, 0.36, 0.4, 0.36, 0.3,
    0.0, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.0, 0.1, 0.1,
    0.16, 0.27, 0.34, 0.35, 0.34, 0.27, 0.16, 0.25, 0.31, 0.32, 0.31, 0.25,
    0.18, 0.3, 0.32, 0.3, 0.18, 0.3, 0.32, 0.3,
])
# fmt: on


def expressive_shapes(upright: Points) -> Shapes:
    """(..., frames, 64) from aligned points, less whatever a rigid head's motion explains."""
    used = EXPRESSIVE + STEADY
    changes = _less_lopsided(upright, used)
    usual = changes.mean(-3)
    changes -= usual[..., None, :, :]  # In place, since an hour of video has 90,000 frames.
    changes = changes.swapaxes(-1, -2).reshape(*changes.shape[:-2], -1)
    motions, _ = np.linalg.qr(_head_motions(usual, DEPTHS[used]))
    changes -= changes @ motions @ motions.swapaxes(-1, -2)
    changes[..., : len(BROWS)] *= ALONG_BROWS_WEIGHT
    return changes[..., np.tile(np.isin(used, EXPRESSIVE), 2)] / np.sqrt(len(EXPRESSIVE))


def as_points(shapes: Shapes) -> Points:
    """(frames, 68, 2), with zeros for the points that a shape leaves out."""
    points = np.zeros((len(shapes), 68, 2))
    points[:, EXPRESSIVE] = shapes.reshape(len(shapes), 2, -1).swapaxes(1, 2) * np.sqrt(len(EXPRESSIVE))
    return points


def _less_lopsided(upright: Points, used: list[int]) -> Points:
    own = upright[..., used, :]
    return own + (1 - LOPSIDED_WEIGHT) / 2 * (upright[..., np.take(MIRRORED, used), :] * (-1, 1) - own)


def _head_motions(points: Points, depths: Series) -> NDArray[np.floating]:
    """(..., 2k, 7): how each small motion of a rigid head moves the x, then the y, of these k points."""
    x, y, depths, ones, zeros = np.broadcast_arrays(points[..., 0], points[..., 1], depths, 1.0, 0.0)
    across, down, nearer, roll, skew = (ones, zeros), (zeros, ones), (x, y), (-y, x), (y, x)
    yaw, nod = (depths, zeros), (zeros, depths)
    return np.stack([np.concatenate(each, -1) for each in (across, down, nearer, roll, skew, yaw, nod)], -1)


def lengths(differences: Shapes) -> Series:
    return np.sqrt(np.einsum("...i,...i", differences, differences))


def along(offsets: Shapes, direction: Shapes) -> Series:
    """How far each offset goes in this direction, as a share of the direction's own length."""
    return offsets @ direction / max(float(direction @ direction), 1e-12)
