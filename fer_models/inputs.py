"""What a model asks for, and what it is given."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Crop = Literal["face", "whole"]
Spacing = Literal["consecutive", "even"]
Floats = NDArray[np.float32]

PART = 256


@dataclass(frozen=True)
class Window:
    """The frames and the crop that a model looks at."""

    size: int | None
    """The side of the square pictures. None keeps the size that they have."""
    frames: int = 1
    crop: Crop = "face"
    grey: bool = True
    spacing: Spacing = "consecutive"
    """Consecutive frames at the peak, or evenly from the start of the sample's span to the peak."""
    pixels: bool = True
    """Without them no frame is read, and the images are empty."""


@dataclass(frozen=True)
class Faces:
    """Samples as seen through a window. It holds no labels, so no feature can be made from one."""

    images: NDArray[np.uint8]
    """(samples, frames, height, width), with a last axis of 3 if in colour."""
    points: Floats
    """(samples, frames, 68, 2), in the images' pixels."""
    shapes: Floats
    """(samples, frames, 68, 2): the points with the head's position, size and tilt taken out."""
    reference: Floats
    """(samples, 68, 2): the shape at rest. For a still, its own shape."""


Features = dict[str, NDArray[np.generic]]
"""A model's inputs by name, each with a row a sample."""


class Column(Protocol):
    """One feature of a whole set: an array, or a file that need not fit in memory."""

    def __getitem__(self, rows: NDArray[np.intp], /) -> NDArray[np.generic]: ...


@dataclass(frozen=True)
class Examples:
    """Rows of a shared table of features, with their classes."""

    features: Mapping[str, Column]
    rows: NDArray[np.intp]
    classes: NDArray[np.intp]
    weigh_classes: bool = False
    people: NDArray[np.intp] | None = None
    """A number for each row's person."""

    @cached_property
    def weights(self) -> Floats:
        """What each row counts for in the loss. Their mean is 1."""
        counts = np.bincount(self.classes)
        levelled = len(self) / (np.count_nonzero(counts) * counts[self.classes])
        return (levelled if self.weigh_classes else np.ones(len(self))).astype(np.float32)

    def __len__(self) -> int:
        return len(self.rows)

    def gathered(self, which: slice | NDArray[np.intp] = slice(None)) -> Features:
        return {name: values[self.rows[which]] for name, values in self.features.items()}

    def in_stored_order(self) -> Examples:
        """Neighbouring rows of a file are read together, which is several times as quick."""
        order = self.rows.argsort(kind="stable")
        people = None if self.people is None else self.people[order]
        return replace(self, rows=self.rows[order], classes=self.classes[order], people=people)

    def parts(self) -> list[slice]:
        return [slice(start, start + PART) for start in range(0, len(self), PART)]

    def in_parts(self) -> Iterator[Features]:
        return map(self.gathered, self.parts())
