"""The 68 points (iBUG order, from 0), and bringing faces into one frame of reference."""

import numpy as np
from numpy.typing import NDArray

from fer_models.landmarks import MIRRORED as MIRRORED

Points = NDArray[np.floating]
"""(..., 68, 2): x and y. NaN where there is no face."""

Affine = NDArray[np.float64]
"""(..., 2, 3)"""

Boxes = NDArray[np.floating]
"""(..., 4): left, top, width and height. NaN where there is none."""

# Points that expressions do not move, and where they lie on an upright face whose eyes are 1 apart.
_RIGID_PLACES = {
    0: (-1.12, 0.05),
    16: (1.12, 0.05),
    27: (0.0, 0.0),
    28: (0.0, 0.2),
    29: (0.0, 0.39),
    33: (0.0, 0.77),
    36: (-0.72, 0.01),
    39: (-0.28, 0.03),
    42: (0.28, 0.03),
    45: (0.72, 0.01),
}
RIGID = list(_RIGID_PLACES)


def similarity(source: Points, target: Points) -> Affine:
    """The turn, scale and shift that bring `source` (..., k, 2) closest to `target`."""
    start, end = source @ np.array([1, 1j]), target @ np.array([1, 1j])
    start_mean, end_mean = start.mean(-1, keepdims=True), end.mean(-1, keepdims=True)
    start, end = start - start_mean, end - end_mean
    turn = (end * start.conj()).sum(-1) * (1 / (np.abs(start) ** 2).sum(-1))
    shift = end_mean[..., 0] - turn * start_mean[..., 0]
    rows = np.stack([turn.real, -turn.imag, shift.real, turn.imag, turn.real, shift.imag], -1)
    return rows.reshape(*turn.shape, 2, 3)


def transformed(points: Points, affine: Affine) -> Points:
    return points @ affine[..., :2].swapaxes(-1, -2) + affine[..., None, :, 2]


def to_upright(points: Points) -> Affine:
    """From pixels to a level face with its eyes about 1 apart and the origin between them."""
    return similarity(points[..., RIGID, :], np.array(list(_RIGID_PLACES.values())))


def aligned(points: Points) -> Points:
    """The points with the head's position, size and tilt taken out."""
    return transformed(points, to_upright(points))


def face_crop(points: Points) -> Affine:
    """From pixels to a unit square that holds the face from brows to chin, without hair, ears or neck."""
    crop = 0.39 * to_upright(points)
    crop[..., 2] += (0.5, 0.25)
    return crop


def box_crop(box: Boxes) -> Affine:
    """From pixels to a unit square that the box is stretched to fill. It does not level the head."""
    corner, size = box[..., :2].astype(float), box[..., 2:].astype(float)
    return (np.eye(2, 3) - corner[..., None] * [0, 0, 1]) / size[..., None]


def is_found(points: Points) -> NDArray[np.bool_]:
    return ~np.isnan(points[..., 0, 0])
