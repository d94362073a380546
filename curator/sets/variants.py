"""The random changes that make a variant of a sample."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MAX_DEGREES, MAX_ZOOM, MAX_SHIFT, MAX_BRIGHTNESS, MAX_CONTRAST = 7.5, 0.05, 0.03, 0.1, 0.15


@dataclass(frozen=True)
class Variant:
    """One draw, applied to every frame of a sample and to its landmarks. The default changes nothing."""

    flip: bool = False
    degrees: float = 0.0
    scale: float = 1.0
    shift_x: float = 0.0
    shift_y: float = 0.0
    brightness: float = 0.0
    contrast: float = 1.0

    def linear(self) -> NDArray[np.float64]:
        """(2, 2): the flip, turn and zoom."""
        cos, sin = np.cos(np.radians(self.degrees)), np.sin(np.radians(self.degrees))
        return self.scale * np.array([[cos, -sin], [sin, cos]]) @ np.diag([-1 if self.flip else 1, 1])


def draw_variant(seed: int, sample_id: str, number: int) -> Variant:
    """Depends on nothing but its arguments: not on the class, the fold, or the order of the work."""
    if number == 0:
        return Variant()
    digest = hashlib.sha256(f"{seed} {sample_id} {number}".encode()).digest()
    flip, turn, zoom, x, y, light, contrast, _ = (np.frombuffer(digest, "<u4") / 2**31 - 1).tolist()
    return Variant(
        flip=flip < 0,
        degrees=MAX_DEGREES * turn,
        scale=1 + MAX_ZOOM * zoom,
        shift_x=MAX_SHIFT * x,
        shift_y=MAX_SHIFT * y,
        brightness=MAX_BRIGHTNESS * light,
        contrast=1 + MAX_CONTRAST * contrast,
    )
