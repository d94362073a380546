"""What a picture is, and what can go wrong on the way to one."""

import cv2
import numpy as np
from numpy.typing import NDArray

from curator.project.errors import CuratorError

Picture = NDArray[np.uint8]
"""(height, width, 3) in RGB, or (height, width) in grey. Rows are never padded: dlib would misread them."""

MAX_PIXELS = 64_000_000

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class UnreadableMedia(CuratorError):
    """One file cannot be used. Among many, that is a finding and the rest go on."""


def turn_clockwise(picture: Picture, degrees: int) -> Picture:
    return np.ascontiguousarray(cv2.rotate(picture, _TURNS[degrees]) if degrees else picture, np.uint8)


def resized(picture: Picture, width: int, height: int) -> Picture:
    if picture.shape[:2] == (height, width):
        return picture
    return np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def deinterlaced(picture: Picture, first_row: int) -> Picture:
    """Keeps every other row from `first_row`. Each row between becomes the median of itself and its neighbours.

    That removes the comb where things moved and keeps most detail elsewhere. It needs no other frame, so a
    frame is the same however it was reached.
    """
    padded = np.asarray(cv2.copyMakeBorder(picture, 1, 1, 0, 0, cv2.BORDER_REFLECT_101), np.uint8)
    rows = slice(1 - first_row, None, 2)
    above, middle, below = padded[:-2][rows], padded[1:-1][rows], padded[2:][rows]
    lower, upper = np.minimum(above, below), np.maximum(above, below)
    np.maximum(middle, lower, out=middle)  # `clip` takes seven times as long.
    np.minimum(middle, upper, out=middle)
    return padded[1:-1]


def shrunk(picture: Picture, longest_side: int) -> Picture:
    height, width = picture.shape[:2]
    scale = min(1.0, longest_side / max(height, width))
    return resized(picture, max(1, round(width * scale)), max(1, round(height * scale)))


def as_jpeg(picture: Picture) -> bytes:
    pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def refuse_if_too_large(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableMedia(f"it is {width}×{height}, past the limit of {MAX_PIXELS:,} pixels")
