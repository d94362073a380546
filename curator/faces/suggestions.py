"""The neutral, onset, peak and offset frames that a clip's landmarks propose."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from curator.faces.blinks import eye_opening, is_blink
from curator.faces.episodes import describe_episode, find_spans
from curator.faces.expressiveness import expressiveness
from curator.faces.geometry import Points, aligned, is_found
from curator.faces.rest import is_relaxing, resting_shapes
from curator.faces.shapes import expressive_shapes, lengths
from curator.faces.skin import LANDMARK_NOISE, steadied_by_skin
from curator.faces.smoothing import smoothed, without_spikes
from curator.project.records import KeyFrames

JITTER_S = 0.06
SYLLABLE_S = 0.21
"""Clips without a neutral hold speech, which is smoothed away."""
EVEN_ODDS_SIZE, STEEPNESS = 1.3, 6
"""The size of episode, as a multiple of the noise, that is as likely to be noise as an expression."""


@dataclass(frozen=True)
class Suggestion(KeyFrames):
    confidence: float = 0.0
    """From 0 to 1. It ranks suggestions, and is not a calibrated probability."""


@dataclass(frozen=True)
class Proposal:
    movement: NDArray[np.floating]
    """(frames,): how far the face is from rest, in eye distances. NaN where there is no face."""
    episodes: list[Suggestion]
    """In time order. There is at least one if any frame has a face."""


def suggest_frames(
    points: Points, times: Sequence[float], *, has_neutral: bool, skin: Points | None = None
) -> Proposal:
    """For (frames, 68, 2) landmarks. Without a neutral, rest is the clip's median shape.

    `skin` is the same points as optical flow moves them, which shows fainter expressions.
    """
    found = np.flatnonzero(is_found(points))
    movement = np.full(len(points), np.nan)
    if len(found) < 2:
        movement[found] = 0
        is_still = len(points) == 1
        return Proposal(movement, [Suggestion(peak_frame=int(f), confidence=float(is_still)) for f in found])

    upright, seconds = aligned(points[found]), np.asarray(times, float)[found]
    shapes = expressive_shapes(upright)
    opening, usual = eye_opening(upright, shapes, seconds), upright.mean(0)
    del upright  # A long clip's is large.
    kept = ~is_blink(opening)
    if kept.sum() < 2:
        kept[:] = True
    frames, seconds, opening = found[kept].tolist(), seconds[kept], opening[kept]

    shapes = outlines = without_spikes(shapes[kept])
    noise = LANDMARK_NOISE
    if skin is not None:
        shapes, noise = steadied_by_skin(outlines, aligned(skin[frames]))
    reach_s = JITTER_S if has_neutral else SYLLABLE_S
    steady = smoothed(shapes, seconds, reach_s)
    # Flow tells how far a face has moved, but misses part of the way: it does not see lips part.
    looks = expressiveness(usual, smoothed((shapes + outlines) / 2, seconds, reach_s))
    rest, certainty = resting_shapes(steady, looks, seconds) if has_neutral else (np.median(steady, 0), 1.0)
    offsets, steady_offsets = shapes - rest, steady - rest
    distances = lengths(steady_offsets)
    movement[found] = np.interp(found, frames, distances)
    if not has_neutral:
        # A face also leaves its median shape by relaxing, and that is no episode.
        distances[is_relaxing(looks, seconds)] = 0

    suggestions = []
    for span in find_spans(distances, steady_offsets, seconds, noise):
        episode = describe_episode(span, offsets, steady_offsets, opening, seconds, noise)
        odds = (episode.size / noise / EVEN_ODDS_SIZE) ** STEEPNESS
        suggestions.append(
            Suggestion(
                neutral_frame=frames[episode.neutral] if has_neutral else None,
                onset_frame=None if episode.onset is None else frames[episode.onset],
                peak_frame=frames[episode.peak],
                offset_frame=None if episode.offset is None else frames[episode.offset],
                confidence=certainty * odds / (1 + odds),
            )
        )
    return Proposal(movement, suggestions)
