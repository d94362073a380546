"""How much a face looks as if it shows an expression, whoever it belongs to."""

import numpy as np

from curator.faces.geometry import Points
from curator.faces.shapes import Shapes, as_points
from curator.faces.smoothing import Series

# The columns are the measures of `_measures`, in eye distances.
NEUTRAL_MEAN = np.array([0.01, 0.8, -0.01, 0.31, 0.37])
NEUTRAL_SPREAD = np.array([0.025, 0.055, 0.04, 0.055, 0.06])
WAYS_FROM_REST = {
    "closed smile": (0, 8, 4, 0, 1),
    "open smile": (5, 8, 5, 0, 1),
    "frown": (0, 0, 0, -1, -1),
    "frown with tight lips": (-1, -6, -3, -6, -6),
    "raised lip": (10, 2, -4, -6, -6),
    "stretched lips": (12, 14, -2, 7, -4),
    "lowered corners": (0, -1, -7, 0, 0),
    "lowered corners with raised brows": (0, -4, -7, 5, -4),
    "dropped jaw": (20, -6, -1, 6, 0),
    "raised brows": (0, 0, 0, 1, 0),
}
DIRECTION_WEIGHT = 12.0
TELLING_CHANGE = 0.06
MOST_UNUSUAL = 4
"""In squared spreads. Some faces are far from the mean at rest, and that says nothing of their frames."""

_DIRECTIONS = np.array([np.array(way) / np.linalg.norm(way) for way in WAYS_FROM_REST.values()])


def expressiveness(usual: Points, steady: Shapes) -> Series:
    """For each frame, as log odds against its being neutral. `usual` is the clip's mean aligned face.

    A faint smile is within the range of neutral faces. But faces leave rest in few directions, so the way in
    which a frame differs from the rest of its clip tells a smile from the relaxing of one.
    """
    change = _measures(as_points(steady - steady.mean(0)))
    measures = _measures(usual[None]) + change
    unusual = ((measures - NEUTRAL_MEAN) / NEUTRAL_SPREAD) ** 2
    likeness = change @ _DIRECTIONS.T / np.maximum(np.linalg.norm(change, axis=1), TELLING_CHANGE)[:, None]
    return unusual.clip(max=MOST_UNUSUAL).sum(1) / 2 + DIRECTION_WEIGHT * (
        likeness.max(1) - (-likeness).max(1)
    )


def _measures(upright: Points) -> Series:
    """(frames, 5)"""
    x, y = upright[..., 0], upright[..., 1]
    lip_gap = (y[:, 65:68] - y[:, 61:64]).mean(1)
    corner_lift = y[:, [62, 66]].mean(1) - y[:, [48, 54]].mean(1)
    mouth_width, brow_height, brow_gap = x[:, 54] - x[:, 48], -y[:, 20:24].mean(1), x[:, 22] - x[:, 21]
    return np.column_stack([lip_gap, mouth_width, corner_lift, brow_height, brow_gap])
