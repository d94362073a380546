"""Where the faces in a picture are, by dlib's HOG detector."""

import threading
from dataclasses import dataclass
from functools import cache

import cv2
import dlib
import numpy as np

from curator.media.pictures import Picture, resized
from curator.project.records import Side

QUICK_HEIGHT = 240
FULL_HEIGHT = 1080
WINDOW = 80
"""The side of the smallest face that the detector sees."""

# The detector keeps the picture that it is scanning inside itself.
_scanning = threading.Lock()


@dataclass(frozen=True)
class Box:
    """A square around a face."""

    x: float
    y: float
    side: float
    score: float = 0.0
    """Above 0 if the detector found it."""

    def distance_to(self, other: Box) -> float:
        """Between the centres, as a share of this box's side."""
        return float(np.hypot(self.x - other.x, self.y - other.y)) / self.side

    def overlaps(self, other: Box) -> bool:
        """Whether both are around one face."""
        return self.distance_to(other) < 0.5


def find_faces(grey: Picture, side: Side = "both", *, thorough: bool = True) -> list[Box]:
    """Looks at a small copy first. If `thorough`, then at full size, then with the contrast equalised."""
    height = min(grey.shape)
    boxes = _on_side(_detect(grey, QUICK_HEIGHT / height), grey, side)
    full_scale = min(max(height, QUICK_HEIGHT), FULL_HEIGHT) / height
    if thorough and not boxes and height > QUICK_HEIGHT:
        boxes = _on_side(_detect(grey, full_scale), grey, side)
    if thorough and not boxes:
        # Light from one side defeats the detector.
        equalised = np.asarray(cv2.createCLAHE(3.0, (4, 4)).apply(grey), np.uint8)
        boxes = _on_side(_detect(equalised, min(full_scale, 2 * QUICK_HEIGHT / height)), grey, side)
    return boxes


def face_near(grey: Picture, box: Box) -> Box | None:
    """The face in or close to this box. The detector looks only there, which is many times quicker."""
    size, around = round(1.4 * WINDOW), Box(box.x, box.y, 1.3 * box.side)
    step = around.side / size
    for found in _detect(patch(grey, around, size), 1.0):
        x, y = box.x + (found.x - size / 2) * step, box.y + (found.y - size / 2) * step
        face = Box(x, y, found.side * step, found.score)
        if around.distance_to(face) < 0.2:
            return face
    return None


def patch(grey: Picture, box: Box, size: int) -> Picture:
    """The box's content at size×size. Past the picture's edge, the edge repeats."""
    step = box.side / (2 * size)
    to_picture = np.array([[step, 0, box.x - box.side / 2], [0, step, box.y - box.side / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    double = cv2.warpAffine(
        grey, to_picture, (2 * size, 2 * size), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return resized(np.asarray(double, np.uint8), size, size)


def _detect(grey: Picture, scale: float) -> list[Box]:
    # A very long, thin picture would be enlarged without bound.
    scale = min(scale, 4 * FULL_HEIGHT / max(grey.shape))
    scaled = resized(grey, max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale)))
    with _scanning:
        rectangles, scores, _ = _detector().run(scaled, 0, 0.0)
    return [
        Box(found.dcenter().x / scale, found.dcenter().y / scale, found.width() / scale, score)
        for found, score in zip(rectangles, scores, strict=True)
    ]


def _on_side(boxes: list[Box], grey: Picture, side: Side) -> list[Box]:
    return [box for box in boxes if side in ("both", side_of(box, grey))]


def side_of(box: Box, grey: Picture) -> Side:
    return "left" if box.x < grey.shape[1] / 2 else "right"


@cache
def _detector() -> dlib.fhog_object_detector:
    return dlib.get_frontal_face_detector()
