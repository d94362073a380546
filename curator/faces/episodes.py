"""Cutting a face's movement into episodes, and finding the frames that describe each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from curator.faces.shapes import Shapes, along, lengths
from curator.faces.smoothing import Series, smoothed

ALWAYS_AN_EPISODE = 0.03
"""In eye distances."""
LEAST_SHARE_OF_LARGEST = 0.4

# As shares of an episode's peak.
RELAXED = 0.55
NEARLY_AT_REST = 0.15
AT_REST = 0.06

PEAK_REACH = 0.28
"""How far the curve is smoothed to find its peak, as a share of the time above half height."""
NEUTRAL_REACH_S = 0.13
OWN_WEIGHT = 0.3
"""Of a frame's own strength, beside that of its surroundings."""
NARROWED_EYES_COST = 0.4
NEUTRAL_COST_PER_S = 0.03


@dataclass(frozen=True)
class Span:
    """The frames around one episode. Neighbours share the calmest frame between them."""

    first: int
    top: int
    last: int


@dataclass(frozen=True)
class Episode:
    neutral: int
    onset: int | None
    peak: int
    offset: int | None
    size: float
    """From the calmest frame to the peak, in eye distances."""


def find_spans(movement: Series, steady: Shapes, times: Series, noise: float) -> list[Span]:
    """One for each rise of the movement past `noise`, in order. If there is none, one for the whole clip."""
    heights = movement - movement.min()
    least = np.clip(LEAST_SHARE_OF_LARGEST * heights.max(), noise, ALWAYS_AN_EPISODE)
    tops = _tops(heights.tolist(), float(least)) or [int(heights.argmax())]
    valleys = [
        left + _calmest(steady[left : right + 1], times[left : right + 1]) for left, right in pairwise(tops)
    ]
    return list(map(Span, [0, *valleys], tops, [*valleys, len(heights) - 1], strict=True))


def describe_episode(
    span: Span, offsets: Shapes, steady: Shapes, opening: Series, times: Series, noise: float
) -> Episode:
    """From each frame's offset from rest (frames, 64), and the same smoothed."""
    follows, is_followed = span.first > 0, span.last < len(times) - 1
    part = slice(span.first, span.last + 1)
    times, narrowed = times[part], NARROWED_EYES_COST * (1 - opening[part])
    # Along the expression's own direction, most of the tracker's noise cancels.
    strengths = along(offsets[part], steady[span.top])

    strong_s = np.mean(strengths > 0.5) * (times[-1] - times[0])
    merit = smoothed(strengths, times, PEAK_REACH * strong_s) + OWN_WEIGHT * strengths - narrowed
    peak = follows + int(merit[int(follows) : len(merit) - is_followed].argmax())
    rise = _frames_to_rest(strengths[:peak][::-1], surely_rests=follows)
    fall = _frames_to_rest(strengths[peak + 1 :], surely_rests=is_followed)

    cost = smoothed(strengths, times, NEUTRAL_REACH_S) + OWN_WEIGHT * strengths + narrowed
    cost += NEUTRAL_COST_PER_S * np.abs(times - times[peak])
    cost[peak] = np.inf
    if rise:
        cost[peak - rise + 1 :] = np.inf
    elif fall:
        cost[: peak + fall] = np.inf
    neutral = int(cost.argmin())

    peak, neutral = span.first + peak, span.first + neutral
    # Without a neutral, rest lies part of the way up, and the episode starts below it.
    size = float(lengths(steady[peak])) * max(1, 1 - float(along(steady[part], steady[peak]).min()))
    if size < noise:
        return Episode(neutral, None, peak, None, size)
    onset, offset = peak - rise + 1 if rise else None, peak + fall if fall else None
    # A neutral frame lies outside every episode, and the next episode may need this span's last frame.
    if offset and (offset == neutral or (is_followed and offset == span.last)):
        offset -= 1
    return Episode(neutral, onset, peak, offset, size)


def _calmest(steady: Shapes, times: Series) -> int:
    """The frame between two tops, the first and last of these, that shows least of either expression."""
    strengths = np.maximum(along(steady, steady[0]), along(steady, steady[-1]))
    return 1 + int(smoothed(strengths, times, NEUTRAL_REACH_S)[1:-1].argmin())


def _frames_to_rest(strengths: Series, *, surely_rests: bool) -> int | None:
    """How many of these frames, which lead away from a peak, it takes to reach rest."""
    lowest = float(strengths.min(initial=np.inf))
    if lowest > NEARLY_AT_REST and not surely_rests:
        return None
    return 1 + int((strengths <= max(lowest, 0) + AT_REST).argmax())


def _tops(heights: list[float], least: float) -> list[int]:
    """The highest frame of each rise that reaches `least`, with the face relaxed between any two."""
    tops: list[int] = []
    valley = np.inf
    for frame, height in enumerate(heights):
        valley = min(valley, height)
        if height < least:
            continue
        if not tops or valley < RELAXED * min(heights[tops[-1]], height):
            tops.append(frame)
            valley = np.inf
        elif height > heights[tops[-1]]:
            tops[-1], valley = frame, np.inf
    return tops
