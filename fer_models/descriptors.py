"""A face's parts described where they are, so that where a person's face has them counts for nothing.

Each description is averaged with the mirror image's, which halves what has to be learned.
"""

import cv2
import numpy as np

from fer_models.inputs import Faces, Floats
from fer_models.landmarks import MIRRORED

PARTS = (range(17, 22), range(36, 42), range(27, 36), range(48, 68))
"""A brow, an eye, the nose and the mouth."""
N_PART_SHAPES = 2 * sum(map(len, PARTS))
DESCRIBED = [point for point in range(17, 68) if point <= MIRRORED[point]]
"""One of each mirror pair. The jaw is left out, since half of what surrounds it is background."""
N_GRADIENTS = len(DESCRIBED) * 128
SIDE = 96
KEYPOINT_SIZE = 3
"""OpenCV looks at a square six times as wide: about half of the way from one eye to the other."""


def part_shapes(shapes: np.ndarray) -> Floats:
    """(samples, features) from (samples, 68, 2): each part, with its own place and size taken out."""
    symmetric = (shapes + shapes[:, MIRRORED] * (-1, 1)) / 2
    parts = []
    for points in PARTS:
        centred = symmetric[:, points] - symmetric[:, points].mean(1, keepdims=True)
        size = np.sqrt((centred**2).sum(2, keepdims=True).mean(1, keepdims=True))
        parts.append((centred / size.clip(1e-6)).reshape(len(shapes), 2 * len(points)))
    return np.hstack(parts, dtype=np.float32)


def landmark_gradients(faces: Faces) -> Floats:
    """(samples, features): upright RootSIFT histograms around the first frame's landmarks."""
    rows = []
    for image, points in zip(faces.images[:, 0], faces.points[:, 0], strict=True):
        small = cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        places = (points + 0.5) * SIDE / len(image) - 0.5
        mirrored = places[MIRRORED] * (-1, 1) + (SIDE - 1, 0)
        rows.append(_histograms(small, places) + _histograms(cv2.flip(small, 1), mirrored))
    return np.array(rows, np.float32)


def _histograms(image: np.ndarray, points: np.ndarray) -> Floats:
    keypoints = [cv2.KeyPoint(x, y, KEYPOINT_SIZE, 0) for x, y in points[DESCRIBED].tolist()]
    counts = np.asarray(cv2.SIFT.create().compute(image, keypoints)[1], np.float32)
    return np.sqrt(counts / counts.sum(1, keepdims=True).clip(1)).ravel()
