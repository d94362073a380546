"""Writes text and pictures, making their folders."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_png(path: Path, frame: np.ndarray, *, grey: bool) -> None:
    """From a (height, width, 3) RGB frame."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY if grey else cv2.COLOR_RGB2BGR)
    # Naming no compression level gives OpenCV's fastest.
    _, encoded = cv2.imencode(".png", pixels, [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP])
    path.write_bytes(encoded.tobytes())
