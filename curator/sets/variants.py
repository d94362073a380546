"""The changes that make a variant of a sample."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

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
    drawn = draw_variants(seed, [sample_id], np.array([number]), augmentation)
    return Variant(**{name: values.item() for name, values in drawn.items()})


def draw_variants(
    seed: int, sample_ids: Sequence[str], numbers: NDArray[np.intp], augmentation: Augmentation
) -> dict[str, NDArray[Any]]:
    """The fields of `Variant`, with a value for each id and number.

    A draw depends on nothing but these: not on the class, the fold, or the order of the work. Number 0 is the
    original. Past its end, a fixed scheme starts again.
    """
    fields = {name: np.full(len(numbers), default) for name, default in vars(Variant()).items()}
    varied = np.flatnonzero(numbers)
    if scheme := FIXED_SCHEMES.get(augmentation.scheme):
        drawn = dict(zip(("flip", "degrees"), np.array(scheme)[numbers[varied] % len(scheme)].T, strict=True))
    else:
        uses = zip(sample_ids, numbers.tolist(), strict=True)
        drawn = _at_random([f"{seed} {sample_id} {n}" for sample_id, n in uses if n], augmentation)
    for name, values in drawn.items():
        fields[name][varied] = values
    return fields


def _at_random(keys: list[str], augmentation: Augmentation) -> dict[str, NDArray[Any]]:
    flip, turn, zoom, x, y, light, contrast, _ = 2 * _shares(keys) - 1
    blur, noise, noise_seed, patch, patch_x, patch_y, _, _ = _shares([f"{key} pixels" for key in keys])
    return {
        "flip": (flip < 0) & augmentation.flip,
        "degrees": augmentation.rotate * turn,
        "scale": 1 + augmentation.scale * zoom,
        "shift_x": augmentation.shift * x,
        "shift_y": augmentation.shift * y,
        "brightness": augmentation.brightness * light,
        "contrast": 1 + augmentation.contrast * contrast,
        "blur": augmentation.blur * blur,
        "noise": augmentation.noise * noise,
        "noise_seed": (noise_seed * 2**31).astype(int) * bool(augmentation.noise),
        "occlusion": augmentation.occlusion * patch,
        "occlusion_x": patch_x * bool(augmentation.occlusion),
        "occlusion_y": patch_y * bool(augmentation.occlusion),
    }


def _shares(keys: list[str]) -> NDArray[np.float64]:
    """(8, keys), spread evenly from 0 to 1. A hash, unlike a library's random numbers, is the same in every version."""
    digests = b"".join([hashlib.sha256(key.encode()).digest() for key in keys])
    return np.frombuffer(digests, "<u4").reshape(-1, 8).T / 2**32
