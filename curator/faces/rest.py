"""Which of a clip's shapes is the face at rest."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from curator.faces.shapes import Shapes, along, lengths
from curator.faces.smoothing import Series

# The evidence for a shape being rest, as log odds.
STARTS_THE_CLIP, ENDS_THE_CLIP = 4.0, 2.5
PER_SECOND_HELD, MOST_FOR_HOLDING = 0.3, 10.0
NEVER_AT_REST = -7.0

AWAY_FROM_THE_ENDS, END_S = 4.0, 0.5
"""The evidence, in a clip without a neutral, for a frame being part of the expression."""

ALIKE = 0.3
"""Shapes nearer to each other than this share of the clip's range are one state of the face."""
REST_TOLERANCE = 0.15
DRIFT_S = 30.0


def resting_shapes(shapes: Shapes, looks: Series, times: Series) -> tuple[Shapes, float]:
    """The rest of each frame (frames, 64), and the chance that no other state of the face is the true rest.

    `looks` is each frame's expressiveness. Most clips start at rest, so another state needs clear evidence.
    """
    farthest, usual = lengths(shapes - shapes[0]).argmax(), lengths(shapes - shapes.mean(0)).argmin()
    candidates = np.array([0, len(shapes) - 1, farthest, looks.argmin(), usual])
    distances = np.array([lengths(shapes - shapes[frame]) for frame in candidates])
    alike = distances <= ALIKE * distances.max()
    held_s = alike.mean(1) * (times[-1] - times[0])
    odds = np.minimum(PER_SECOND_HELD * held_s, MOST_FOR_HOLDING) - looks[candidates]
    odds[0] += STARTS_THE_CLIP * (not _starts_half_way(shapes))
    odds[:2] += ENDS_THE_CLIP * alike[:2, -1]
    best = int(odds.argmax())
    rivals = odds[~alike[best, candidates]]
    certainty = (1 + np.tanh((odds[best] - rivals.max(initial=NEVER_AT_REST)) / 2)) / 2
    return _local_rest(shapes, distances[best], times), float(certainty)


def is_relaxing(looks: Series, times: Series) -> NDArray[np.bool_]:
    """The calmer half of a clip with no neutral. Clips are cut around an expression, so ends are calm."""
    to_an_end_s = np.minimum(times - times[0], times[-1] - times)
    strained = looks + AWAY_FROM_THE_ENDS * np.minimum(to_an_end_s / END_S, 1)
    return strained < np.median(strained)


def _starts_half_way(shapes: Shapes) -> bool:
    """Whether the face moves both ways along one line from its start, as from a half-made expression."""
    offsets = shapes - shapes[0]
    return bool(along(offsets, offsets[lengths(offsets).argmax()]).min() < -ALIKE)


def _local_rest(shapes: Shapes, distances: Series, times: Series) -> Shapes:
    """The mean of the calmest frames, taken anew now and then because posture and light drift."""
    n_stretches = int(np.clip((times[-1] - times[0]) / DRIFT_S, 1, len(times)))
    rests = []
    for first, end in pairwise(np.linspace(0, len(times), n_stretches + 1).astype(int)):
        near = distances[first:end]
        rests.append(shapes[first:end][near <= near.min() + REST_TOLERANCE * np.ptp(near)].mean(0))
    place = (np.arange(len(times)) * n_stretches / len(times) - 0.5).clip(0, n_stretches - 1)
    earlier, share = place.astype(int), (place % 1)[:, None]
    padded = np.array([*rests, rests[-1]])
    return padded[earlier] * (1 - share) + padded[earlier + 1] * share
