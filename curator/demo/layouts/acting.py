"""How an expression unfolds in time, and what the head and the camera add to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from curator.demo.layouts.truth import DrawnClip
from curator.demo.portrait import Portrait

BLINK = (0.55, 1.0, 0.45)
WEAK_SHARE = 0.15
GRAIN_SLACK = 32


@dataclass(frozen=True)
class Moment:
    strength: float  # as a share of the clip's peak
    roll: float
    shift: tuple[float, float]
    blink: float = 0.0
    speech: float = 0.0


@dataclass(frozen=True)
class Performance:
    label: str
    intensity: float  # of the peak
    moments: tuple[Moment, ...]

    def frames(self, portrait: Portrait, random: np.random.Generator) -> Iterator[np.ndarray]:
        """(height, width, 3) RGB frames, with a sensor's noise."""
        width, height = portrait.size
        grain = _grain(width + GRAIN_SLACK, height + GRAIN_SLACK)
        for now in self.moments:
            strength = now.strength * self.intensity
            frame = portrait.draw(
                self.label, strength, blink=now.blink, speech=now.speech, roll=now.roll, shift=now.shift
            )
            top, left = random.integers(GRAIN_SLACK, size=2)
            yield cv2.add(frame, grain[top : top + height, left : left + width], dtype=cv2.CV_8U)

    def points(self, portrait: Portrait) -> Iterator[np.ndarray]:
        for now in self.moments:
            strength = now.strength * self.intensity
            yield portrait.points(
                self.label, strength, blink=now.blink, speech=now.speech, roll=now.roll, shift=now.shift
            )

    def truth(self, name: str, subject: str | None, *, labelled: bool, annotated: bool) -> DrawnClip:
        strengths = tuple(now.strength for now in self.moments)
        moving = [frame for frame, strength in enumerate(strengths) if strength > 0]
        return DrawnClip(
            name=name,
            subject=subject,
            label=self.label,
            labelled=labelled,
            annotated=annotated,
            n_frames=len(strengths),
            neutral_frame=0 if strengths[0] == 0 else None,
            onset_frame=moving[0] if moving and strengths[0] == 0 else None,
            peak_frame=strengths.index(max(strengths)) if moving else None,
            offset_frame=moving[-1] if moving and strengths[-1] == 0 else None,
            strengths=strengths,
        )


def still(label: str, random: np.random.Generator) -> Performance:
    return _perform(label, np.ones(1), random, restlessness=0.7)


def neutral_to_peak(label: str, random: np.random.Generator) -> Performance:
    length = int(random.integers(8, 15))
    strengths = _eased(length, (int(random.integers(1, 3)), length - 1), (0, 1))
    return _perform(label, strengths, random, restlessness=0.7)


def there_and_back(label: str, random: np.random.Generator) -> Performance:
    """Neutral, peak, neutral, with a blink on the way that is not the expression."""
    length = int(random.integers(40, 51))
    start, end = int(random.integers(6, 11)), length - int(random.integers(4, 8))
    peak = round(start + (end - start) * random.uniform(0.4, 0.6))
    strengths = _eased(length, (start, peak - 4, peak, peak + 4, end), (0, 0.92, 1, 0.92, 0))
    blink = int(random.choice([start - len(BLINK), end + 1]))
    return _with_blink(_perform(label, strengths, random, restlessness=1), blink)


def speaking(label: str, random: np.random.Generator) -> Performance:
    """An actor who is already in the mood when the clip starts, and talks all through it."""
    length = int(random.integers(30, 41))
    peak = int(random.integers(10, length - 10))
    strengths = _eased(length, (0, peak, length - 1), (random.uniform(0.3, 0.5), 1, random.uniform(0.3, 0.5)))
    silent = _perform(label, strengths, random, restlessness=2.2)
    syllables = np.abs(_sway(length, random, period=13))
    moments = (replace(now, speech=float(gape)) for now, gape in zip(silent.moments, syllables, strict=True))
    return _with_blink(replace(silent, moments=tuple(moments)), int(random.integers(2, 6)))


def _perform(
    label: str, strengths: np.ndarray, random: np.random.Generator, restlessness: float
) -> Performance:
    weak = random.random() < WEAK_SHARE
    intensity = random.uniform(0.5, 0.65) if weak else random.uniform(0.85, 1)
    rolls, across, down = (_sway(len(strengths), random, 70) * size * restlessness for size in (2.5, 6, 3))
    moments = (
        Moment(0.0 if label == "neutral" else float(strength), float(roll), (float(x), float(y)))
        for strength, roll, x, y in zip(strengths, rolls, across, down, strict=True)
    )
    return Performance(label, intensity, tuple(moments))


def _with_blink(performance: Performance, start: int) -> Performance:
    closure = dict(enumerate(BLINK, start))
    moments = (replace(now, blink=closure.get(frame, 0.0)) for frame, now in enumerate(performance.moments))
    return replace(performance, moments=tuple(moments))


def _eased(length: int, frames: tuple[float, ...], strengths: tuple[float, ...]) -> np.ndarray:
    steady = np.interp(np.arange(length), frames, strengths)
    # Half eased: fully eased ends would be too flat to have one true onset and one true peak.
    return (steady + steady**2 * (3 - 2 * steady)) / 2


def _sway(length: int, random: np.random.Generator, period: float) -> np.ndarray:
    """(length,) within ±1: two waves, of about `period` frames and half that."""
    periods = period * random.uniform(0.8, 1.2, 2) * (1, 0.45)
    return np.sin(2 * np.pi * (np.arange(length)[:, None] / periods + random.random(2))) @ (0.75, 0.25)


@cache
def _grain(width: int, height: int) -> np.ndarray:
    """(height, width, 3) int8. Each frame takes its own window, as fresh noise costs more than a face."""
    noise = np.random.default_rng(0).normal(0, 1.2, (height // 2 + 1, width // 2 + 1, 1))
    # Grains two pixels wide make the PNG files a third smaller.
    return noise.round().astype(np.int8).repeat(2, axis=0).repeat(2, axis=1).repeat(3, axis=2)
