"""Landmarks for every frame, without running the slow detector on every frame."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import dlib
import numpy as np
from numpy.typing import NDArray

from curator.faces.detection import Box, face_near, find_faces, patch
from curator.faces.geometry import Points
from curator.media.pictures import Picture
from curator.project.errors import CuratorError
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
    shapes: list[Points] = []
    box: Box | None = None
    held: Box | None = None
    look = np.zeros(LIKENESS_SIZE**2, np.float32)
    unconfirmed = lost_for = 0
    missed: deque[Picture] = deque(maxlen=SEARCH_THOROUGHLY_EVERY)
    for grey in frames:
        unconfirmed = (unconfirmed + 1) % DETECT_EVERY
        if held and look @ _look(grey, held) >= LEAST_LIKENESS and (unconfirmed or face_near(grey, held)):
            points, detected = _landmarks(predictor, grey, held), True
        elif face := (held and face_near(grey, held)) or _search(grey, side, hint, box, lost_for):
            points, detected, unconfirmed = _fitted(predictor, grey, face), face.score > 0, 0
        else:
            shapes.append(np.full((68, 2), np.nan, np.float32))
            missed.append(grey)
            held, lost_for = None, lost_for + 1
            continue
        box, lost_for = _box_around(points), 0
        # On a face that the detector cannot see, boxes taken from landmarks drift away frame by frame.
        held, look = box if detected else None, _look(grey, box)
        # Most frames of a gap had only a quick search, so the face may have been back for a few already.
        for back, earlier in enumerate(reversed(missed), 1):
            if face := face_near(earlier, box):
                shapes[-back] = _fitted(predictor, earlier, face)
        missed.clear()
        shapes.append(points)
    return np.stack(shapes)


@cache
def load_predictor(model: Path) -> dlib.shape_predictor:
    try:
        return dlib.shape_predictor(str(model))
    except RuntimeError as error:
        raise CuratorError(f"The landmark model {model} is damaged. Delete it, and try again.") from error


def _search(grey: Picture, side: Side, hint: Hint | None, last_seen: Box | None, lost_for: int) -> Box | None:
    faces = find_faces(grey, side, thorough=not hint and lost_for % SEARCH_THOROUGHLY_EVERY == 0)
    if hint:
        faces = _as_hinted(faces, hint, grey, last_seen)
    return _chosen(faces, last_seen) if faces else None


def _chosen(faces: list[Box], last_seen: Box | None) -> Box:
    """The face nearest to the one that was followed, or at first the largest."""
    if last_seen:
        return min(faces, key=last_seen.distance_to)
    return max(faces, key=lambda face: (face.side, face.score))


def _as_hinted(faces: list[Box], hint: Hint, grey: Picture, last_seen: Box | None) -> list[Box]:
    """The faces found near the drawn box. Failing those, the place that looks most like what it held."""
    if near := [face for face in faces if hint.box.distance_to(face) < 0.6]:
        return near
    likeness, place = max(
        (_best_match(hint, grey, start) for start in (hint.box, last_seen) if start),
        key=lambda match: match[0],
    )
    return [face_near(grey, place) or place] if likeness >= LEAST_LIKENESS_TO_HINT else []


def _best_match(hint: Hint, grey: Picture, start: Box) -> tuple[float, Box]:
    """The best correlation with the drawn box's content within half its side of `start`, and its place."""
    side, size = hint.box.side, 2 * LIKENESS_SIZE
    around = patch(grey, Box(start.x, start.y, 2 * side), 2 * size)
    _, likeness, _, (x, y) = cv2.minMaxLoc(
        cv2.matchTemplate(around, patch(hint.grey, hint.box, size), cv2.TM_CCOEFF_NORMED)
    )
    return likeness, Box(start.x + (x / size - 0.5) * side, start.y + (y / size - 0.5) * side, side)


def _fitted(predictor: dlib.shape_predictor, grey: Picture, face: Box) -> Points:
    """The detector's boxes come in coarse steps. One taken from landmarks gives steadier points."""
    return _landmarks(predictor, grey, _box_around(_landmarks(predictor, grey, face)))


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
