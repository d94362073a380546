"""What each model receives: its window, and what is done to the pixels and landmarks after augmenting."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from fer_models.inputs import Faces, Floats, Window

Grey = NDArray[np.uint8]
"""(..., height, width)"""

NOSE = 30
CLOCKWISE = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
"""The row and column of each neighbour in a 3×3 block, from the highest bit to the lowest."""


def box_blurred(images: Grey) -> Grey:
    """The mean of each 5×5 block. Edge pixels repeat."""
    flat = images.reshape(-1, *images.shape[-2:])
    blurred = [cv2.blur(image, (5, 5), borderType=cv2.BORDER_REPLICATE) for image in flat]
    return np.array(blurred, np.uint8).reshape(images.shape)


def local_binary_patterns(images: Grey) -> Grey:
    """A bit for each neighbour that is at least as bright as the pixel. Edge pixels repeat.

    scikit-image's patterns will not do: they sample a circle, and so interpolate the corners.
    """
    height, width = images.shape[-2:]
    padded = np.pad(images, [(0, 0)] * (images.ndim - 2) + [(1, 1)] * 2, mode="edge")
    codes = np.zeros_like(images)
    for row, column in CLOCKWISE:
        codes += codes + (padded[..., row : row + height, column : column + width] >= images)
    return codes


def normalised_points(points: Floats) -> Floats:
    """(..., 68, 2): measured from each frame's nose, in that frame's standard deviations along each axis."""
    return (points - points[..., [NOSE], :]) / points.std(-2, keepdims=True)


@dataclass(frozen=True)
class ModelInput:
    about: str
    window: Window
    pixels: Callable[[Faces], Grey] = lambda faces: faces.images
    points: Callable[[Faces], Floats] | None = None
    """(samples, frames, 68, 2)"""
    movement: bool = False
    """Whether it takes the points' differences from the face at rest."""


MODEL_INPUTS = {
    "djstn": ModelInput(
        "Three consecutive frames at the peak, 128×128, as local binary patterns after a 5×5 box blur, "
        "and the landmarks' movement from rest, of which it selects 23.",
        Window(size=128, frames=3),
        pixels=lambda faces: local_binary_patterns(box_blurred(faces.images)),
        points=lambda faces: faces.shapes,
        movement=True,
    ),
    "ccran": ModelInput(
        "Three frames spaced evenly up to the peak, 64×64, and their landmarks, measured from the nose.",
        Window(size=64, frames=3, spacing="even"),
        points=lambda faces: normalised_points(faces.points),
    ),
    "jaffe-cnn": ModelInput("The peak frame, 128×128.", Window(size=128)),
    "linear": ModelInput(
        "The peak frame, 96×96, of which it takes gradient histograms around the landmarks, "
        "and the aligned landmarks with their movement from rest.",
        Window(size=96),
        points=lambda faces: faces.shapes,
        movement=True,
    ),
    "dinov2": ModelInput(
        "The peak frame, 224×224 (140×140 at the quick size), of which it takes pretrained features and "
        "gradient histograms around the landmarks, and the aligned landmarks with their movement from rest.",
        Window(size=224),
        points=lambda faces: faces.shapes,
        movement=True,
    ),
}
