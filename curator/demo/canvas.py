"""Soft-edged painting in millimetres: x to the right of the nose, y down from the eyes."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline

Colour = tuple[int, int, int]

BLACK: Colour = (0, 0, 0)
WHITE: Colour = (255, 255, 255)
SUBPIXEL_BITS = 4
SIDES = (np.array([1.0, 1.0]), np.array([-1.0, 1.0]))
"""Multiply a shape on the picture's left by each of these to have it on both sides."""


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


def curve(knots: ArrayLike, steps: int = 24, *, closed: bool = False) -> np.ndarray:
    """(steps, 2) points of a smooth line through the (n, 2) knots."""
    points = np.asarray(knots, float)
    return _spline_weights(len(points), steps, closed) @ points


@cache
def _spline_weights(knots: int, steps: int, closed: bool) -> np.ndarray:
    # A spline is linear in its knots, so it is fitted once for each count, not once for each line.
    basis = np.eye(knots)[[*range(knots), 0]] if closed else np.eye(knots)
    spline = CubicSpline(np.linspace(0, 1, len(basis)), basis, bc_type="periodic" if closed else "natural")
    return spline(np.linspace(0, 1, steps))


def oval(centre: ArrayLike, half_width: float, half_height: float) -> np.ndarray:
    return np.asarray(centre) + _unit_circle() * (half_width, half_height)


@cache
def _unit_circle() -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 40)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The outline of what lies between two lines that run the same way."""
    return np.concatenate([first, second[::-1]])


def ribbon(line: np.ndarray, widths: float | np.ndarray) -> np.ndarray:
    """The outline of a line that has one width, or one for each point."""
    ahead = np.concatenate([line[1:], line[-1:]]) - np.concatenate([line[:1], line[:-1]])
    reach = widths / (2 * np.hypot(ahead[:, 0], ahead[:, 1]) + 1e-9)
    across = ahead[:, ::-1] * (1, -1) * reach[:, None]
    return between(line + across, line - across)


def stroke(knots: ArrayLike, width: float) -> np.ndarray:
    """The outline of a brush stroke, which swells in the middle."""
    line = curve(knots)
    return ribbon(line, width * np.sin(np.linspace(0.15, np.pi - 0.15, len(line))))


def mirrored(left: ArrayLike) -> np.ndarray:
    """A line down the left side, continued up the right. A last point on the midline is not repeated."""
    points = np.asarray(left, float)
    return np.concatenate([points, (points[:-1] if points[-1, 0] == 0 else points)[::-1] * SIDES[1]])


@dataclass(frozen=True)
class Canvas:
    pixels: np.ndarray  # (height, width, 3) RGB uint8
    origin: np.ndarray  # (2,) the pixel between the eyes
    scale: np.ndarray  # (2,) pixels to the millimetre, across and down

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        return points * self.scale + self.origin

    def fill(
        self,
        outline: np.ndarray,
        colour: Colour,
        opacity: float = 1.0,
        *,
        blur: float = 0.0,
        within: np.ndarray | None = None,
    ) -> None:
        """Paints the (n, 2) outline with an edge `blur` millimetres soft, and nothing outside `within`."""
        if opacity < 0.01:
            return
        points = self.to_pixels(outline)
        reach = blur * self.scale[0]
        margin = int(reach) * 2 + 3
        x, y, width, height = cv2.boundingRect(points.astype(np.float32))
        left, top = max(x - margin, 0), max(y - margin, 0)
        patch = self.pixels[top : max(y + height + margin, 0), left : max(x + width + margin, 0)]
        if not patch.size:
            return
        cover = _blurred(_cover(points - (left, top), patch), reach) * np.float32(min(opacity, 1) / 255)
        if within is not None:
            cover *= _cover(self.to_pixels(within) - (left, top), patch) * np.float32(1 / 255)
        paint = np.tile(np.array(colour, np.uint8), patch.shape[1])[None].repeat(len(patch), axis=0)
        patch[:] = cv2.blendLinear(paint.reshape(patch.shape), patch, cover, 1 - cover)


def _cover(points: np.ndarray, patch: np.ndarray) -> np.ndarray:
    mask = np.zeros(patch.shape[:2], np.uint8)
    cv2.fillPoly(mask, [(points * 2**SUBPIXEL_BITS).astype(np.int32)], 255, cv2.LINE_AA, SUBPIXEL_BITS)
    return mask


def _blurred(mask: np.ndarray, reach: float) -> np.ndarray:
    if reach < 2:
        return cv2.GaussianBlur(mask.astype(np.float32), (0, 0), max(reach * 0.8, 0.45))
    # Two box filters look like a Gaussian, and cost the same at any width.
    box = (int(reach) * 2 + 1,) * 2
    return cv2.blur(cv2.blur(mask.astype(np.float32), box), box)
