"""The frames that a clip's landmarks propose as its neutral and its peak."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from curator.faces.geometry import Points, aligned, is_found
from curator.project.records import KeyFrames

EXPRESSIVE = [*range(17, 27), 31, 35, *range(48, 68)]


@dataclass(frozen=True)
class Suggestion(KeyFrames):
    confidence: float = 0.0


@dataclass(frozen=True)
class Proposal:
    movement: NDArray[np.floating]
    """(frames,): how far the face is from rest, in eye distances. NaN where there is no face."""
    episodes: list[Suggestion]


def suggest_frames(points: Points, times: Sequence[float], *, has_neutral: bool) -> Proposal:
    found = np.flatnonzero(is_found(points))
    movement = np.full(len(points), np.nan)
    if len(found) < 2:
        movement[found] = 0
        return Proposal(movement, [Suggestion(peak_frame=int(frame), confidence=1.0) for frame in found])
    shapes = aligned(points[found])[:, EXPRESSIVE]
    rest = shapes[0] if has_neutral else np.median(shapes, axis=0)
    movement[found] = np.linalg.norm(shapes - rest, axis=-1).mean(-1)
    peak = int(np.nanargmax(movement))
    neutral = int(found[0]) if has_neutral and found[0] != peak else None
    confidence = float(min(1.0, movement[peak] / 0.1))
    return Proposal(movement, [Suggestion(neutral_frame=neutral, peak_frame=peak, confidence=confidence)])
