"""Landmarks for every frame, without running the slow detector on every frame."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import dlib
import numpy as np
from numpy.typing import NDArray

from curator.faces.detection import Box, find_faces, is_face, patch
from curator.faces.geometry import Points
from curator.media.pictures import Picture
from curator.project.records import Side

DETECT_EVERY = 10
SEARCH_THOROUGHLY_EVERY = 5
LEAST_LIKENESS = 0.9
LEAST_LIKENESS_TO_HINT = 0.6
LIKENESS_SIZE = 24

# Where the detector puts its box, in units of the landmarks' spread. The predictor was trained on such boxes.
BOX_SIDE, BOX_RISE = 2.62, 0.12


@dataclass(frozen=True)
class Hint:
    """A box that a person drew, and the frame that they drew it on."""

    box: Box
    grey: Picture


def follow_face(frames: Iterable[Picture], side: Side, model: Path, hint: Hint | None = None) -> Points:
    """(frames, 68, 2) for grey frames.

    The predictor returns a face for any box. So the box is carried from frame to frame only while its
    content looks as it did, and the detector has confirmed it lately.
    """
    predictor = load_predictor(model)
    shapes = []
    box: Box | None = None
    look = np.zeros(LIKENESS_SIZE**2, np.float32)
    unconfirmed = lost_for = 0
    for grey in frames:
        followed = False
        if box and not lost_for:
            unconfirmed += 1
            followed = unconfirmed < DETECT_EVERY and float(look @ _look(grey, box)) >= LEAST_LIKENESS
            if not followed:
                followed, unconfirmed = is_face(grey, box), 0
        if not followed:
            faces = find_faces(grey, side, thorough=not hint and lost_for % SEARCH_THOROUGHLY_EVERY == 0)
            if hint:
                faces = _as_hinted(faces, hint, grey, box)
            if not faces:
                shapes.append(np.full((68, 2), np.nan, np.float32))
                lost_for += 1
                continue
            # The detector's boxes come in coarse steps. One taken from landmarks gives steadier points.
            box, unconfirmed, lost_for = _box_around(_landmarks(predictor, grey, _chosen(faces, box))), 0, 0
        assert box
        shapes.append(_landmarks(predictor, grey, box))
        box = _box_around(shapes[-1])
        look = _look(grey, box)
    return np.stack(shapes)


@cache
def load_predictor(model: Path) -> dlib.shape_predictor:
    return dlib.shape_predictor(str(model))


def _chosen(faces: list[Box], last_seen: Box | None) -> Box:
    """The face nearest to the one that was followed, or at first the largest."""
    if last_seen:
        return min(faces, key=last_seen.distance_to)
    return max(faces, key=lambda face: (face.side, face.score))


def _as_hinted(faces: list[Box], hint: Hint, grey: Picture, last_seen: Box | None) -> list[Box]:
    """The faces found near the drawn box. Failing those, the box itself while it holds what it held."""
    near = [face for face in faces if hint.box.distance_to(face) < 0.6]
    drawn = _look(hint.grey, hint.box)
    places = filter(None, [hint.box, last_seen])
    return near or [box for box in places if drawn @ _look(grey, box) >= LEAST_LIKENESS_TO_HINT]


def _landmarks(predictor: dlib.shape_predictor, grey: Picture, box: Box) -> Points:
    half = box.side / 2
    corners = (round(box.x - half), round(box.y - half), round(box.x + half), round(box.y + half))
    shape = predictor(grey, dlib.rectangle(*corners))
    return np.array([(point.x, point.y) for point in shape.parts()], np.float32)


def _box_around(points: Points) -> Box:
    centre = points.mean(0)
    spread = float(np.linalg.norm(points - centre)) / 68**0.5
    return Box(float(centre[0]), float(centre[1]) - BOX_RISE * spread, max(BOX_SIDE * spread, 1.0))


def _look(grey: Picture, box: Box) -> NDArray[np.float32]:
    """The box's content, scaled so that the product of two looks is their correlation."""
    pixels = patch(grey, box, LIKENESS_SIZE).ravel().astype(np.float32)
    pixels -= pixels.mean()
    return pixels / (np.linalg.norm(pixels) + np.float32(1e-6))
