"""Bringing landmarks that another tool found into the pixels of the upright frame."""

import numpy as np

from curator.faces.geometry import Points, is_found
from curator.media.video import stored_shape
from curator.project.records import Footage, View


def in_upright_frame(points: Points, footage: Footage, view: View, size: tuple[int, int]) -> Points:
    """`size` is the upright frame's width and height.

    Tools read a video's pixels as if square. Some turn a clip that is stored on its side and some do not,
    and their files do not say which; the tilt of the face does.
    """
    flagged, aspect = stored_shape(footage.root / footage.files[0]) if footage.kind == "video" else (0, 1.0)
    stretch = np.array([1, aspect] if (flagged + view.rotation) % 180 else [aspect, 1])
    turn = _turn_to_upright(points)
    if turn not in (view.rotation, (flagged + view.rotation) % 360):
        turn = 0
    right, bottom = np.array(size) / stretch - 1
    x, y = points[..., 0], points[..., 1]
    turned = {0: (x, y), 90: (right - y, x), 180: (right - x, bottom - y), 270: (y, bottom - x)}[turn]
    return (np.stack(turned, -1) + 0.5) * stretch - 0.5


def _turn_to_upright(points: Points) -> int:
    """The quarter turn clockwise that brings the eyes closest to level, in degrees."""
    found = points[is_found(points)]
    across, down = (found[:, 45] - found[:, 36]).sum(0)
    return round(-np.degrees(np.arctan2(down, across)) / 90) % 4 * 90
