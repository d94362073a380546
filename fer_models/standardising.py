"""Blocks of features as one standardised table, a part at a time, since a large set's does not fit in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fer_models.inputs import Examples, Features, Floats
from fer_models.moments import Moments

Blocks = list[np.ndarray]
"""Each is (samples, features)."""

LEAST_SPREAD = 1e-3
MOST_HELD_BYTES = 128_000_000


@dataclass(frozen=True)
class Standard:
    blocks_of: Callable[[Features], Blocks]
    mean: Floats
    scale: Floats

    @classmethod
    def of(cls, train: Examples, blocks_of: Callable[[Features], Blocks]) -> Standard:
        moments = [Moments() for _ in blocks_of(train.gathered(slice(1)))]
        for features in train.in_parts():
            for of_block, block in zip(moments, blocks_of(features), strict=True):
                of_block.add(block)
        mean, scale = [each.mean for each in moments], [_block_scale(each.deviation) for each in moments]
        return cls(blocks_of, np.hstack(mean, dtype=np.float32), np.hstack(scale, dtype=np.float32))

    def applied(self, features: Features) -> Floats:
        inputs = np.hstack(self.blocks_of(features), dtype=np.float32)
        inputs -= self.mean
        inputs /= self.scale
        return inputs


class Standardised:
    """Yields each part's place among the examples, and its inputs. A solver goes through them many times, so
    those that fit in a fixed amount of memory are held, and the others are read again.
    """

    def __init__(self, examples: Examples, standard: Standard) -> None:
        self._examples, self._standard = examples, standard
        self._held: list[Floats] = []

    def __iter__(self) -> Iterator[tuple[slice, Floats]]:
        parts = self._examples.parts()
        yield from zip(parts, self._held, strict=False)
        for part in parts[len(self._held) :]:
            inputs = self._standard.applied(self._examples.gathered(part))
            if part.stop * self._standard.mean.nbytes <= MOST_HELD_BYTES:
                self._held.append(inputs)
            yield part, inputs


def _block_scale(spread: np.ndarray) -> np.ndarray:
    """Standardises each feature, then gives every block the same weight however many features it has."""
    return np.maximum(spread, max(0.5 * spread.mean(), LEAST_SPREAD)) * np.sqrt(len(spread) / 10)
