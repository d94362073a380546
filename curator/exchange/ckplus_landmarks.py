"""CK+'s `S005_001_00000011_landmarks.txt`: 68 lines of `x y`, for the image with the same numbers."""

import re
from pathlib import Path

import numpy as np

from curator.datasets.named import read_side_file
from curator.faces.geometry import Points
from curator.project.errors import CuratorError

FrameKey = tuple[int, ...]
"""Person, sequence and frame."""

_NUMBERS = r"S(\d{3})_(\d{3})_(\d{1,8})"
LANDMARKS_FILE = re.compile(_NUMBERS + r"_landmarks\.txt", re.IGNORECASE)
IMAGE_FILE = re.compile(_NUMBERS + r"\.\w+", re.IGNORECASE)


def frame_key(kind: re.Pattern[str], name: str) -> FrameKey | None:
    match = kind.fullmatch(name)
    return tuple(map(int, match.groups())) if match else None


def read_ckplus_landmarks(path: Path) -> Points:
    """(68, 2)"""
    try:
        lines = [line.split() for line in read_side_file(path).decode("utf-8-sig").splitlines()]
        points = np.array([line for line in lines if line], np.float64)
        if points.shape == (68, 2) and (np.abs(points) < 1e6).all():
            return points
    except OSError as error:
        raise CuratorError(f"{path} cannot be read: {error.strerror}.") from error
    except ValueError:
        pass
    raise CuratorError(f"{path} does not hold 68 lines of two numbers. Restore it, or move it away.")
