"""The changes that make a variant of a sample."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from curator.sets.augmentation import FIXED_SCHEMES, Augmentation

_DEFAULT = Augmentation()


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
    blur: float = 0.0
    noise: float = 0.0
    noise_seed: int = 0
    occlusion: float = 0.0
    occlusion_x: float = 0.0
    """From 0, against the left edge, to 1, against the right."""
    occlusion_y: float = 0.0

    def linear(self) -> NDArray[np.float64]:
        """(2, 2): the flip, turn and zoom."""
        cos, sin = np.cos(np.radians(self.degrees)), np.sin(np.radians(self.degrees))
        return self.scale * np.array([[cos, -sin], [sin, cos]]) @ np.diag([-1 if self.flip else 1, 1])


def draw_variant(seed: int, sample_id: str, number: int, augmentation: Augmentation = _DEFAULT) -> Variant:
    """Depends on nothing but its arguments: not on the class, the fold, or the order of the work.

    Number 0 is the original. Past its end, a fixed scheme starts again.
    """
    if number == 0:
        return Variant()
    if scheme := FIXED_SCHEMES.get(augmentation.scheme):
        mirrored, degrees = scheme[number % len(scheme)]
        return Variant(flip=mirrored, degrees=degrees)

    # A hash, unlike a library's random numbers, is the same in every version.
    key = f"{seed} {sample_id} {number}"
    flip, turn, zoom, x, y, light, contrast, _ = (2 * _shares(key) - 1).tolist()
    blur, noise, noise_seed, patch, patch_x, patch_y, _, _ = _shares(f"{key} pixels").tolist()
    return Variant(
        flip=augmentation.flip and flip < 0,
        degrees=augmentation.rotate * turn,
        scale=1 + augmentation.scale * zoom,
        shift_x=augmentation.shift * x,
        shift_y=augmentation.shift * y,
        brightness=augmentation.brightness * light,
        contrast=1 + augmentation.contrast * contrast,
        blur=augmentation.blur * blur,
        noise=augmentation.noise * noise,
        noise_seed=int(noise_seed * 2**31) if augmentation.noise else 0,
        occlusion=augmentation.occlusion * patch,
        occlusion_x=patch_x if augmentation.occlusion else 0.0,
        occlusion_y=patch_y if augmentation.occlusion else 0.0,
    )


def _shares(key: str) -> NDArray[np.float64]:
    """Eight numbers, spread evenly from 0 to 1."""
    return np.frombuffer(hashlib.sha256(key.encode()).digest(), "<u4") / 2**32
