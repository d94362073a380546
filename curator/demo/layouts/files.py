"""Writes text and pictures, making their folders."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_picture(path: Path, frame: np.ndarray, *, grey: bool = False) -> None:
    """A (height, width, 3) RGB frame, in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # OpenCV's default PNG settings are its fastest: naming any compression level doubles the time.
    _, encoded = cv2.imencode(
        path.suffix, cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY if grey else cv2.COLOR_RGB2BGR)
    )
    path.write_bytes(encoded.tobytes())
