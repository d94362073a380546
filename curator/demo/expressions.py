"""Action units of the Facial Action Coding System, and the expressions made of them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from zlib import crc32

import numpy as np

from curator.demo.template import JAW, LOWER_LIDS, UPPER_LIDS, jaw_share, on_both_sides

INNER_BROW_RAISER, OUTER_BROW_RAISER, BROW_LOWERER, LID_RAISER, CHEEK_RAISER, LID_TIGHTENER = 1, 2, 4, 5, 6, 7
NOSE_WRINKLER, UPPER_LIP_RAISER, CORNER_PULLER, DIMPLER, CORNER_DEPRESSOR, CHIN_RAISER = 9, 10, 12, 14, 15, 17
LIP_STRETCHER, LIP_TIGHTENER, LIPS_PART, JAW_DROP, LID_DROOP = 20, 23, 25, 26, 43
CHIN_DROP = 13.0

# fmt: off
MOVEMENTS = {
    INNER_BROW_RAISER: on_both_sides({17: (0, 1), 18: (0, 1), 19: (0, -1), 20: (0, -4.2), 21: (0, -8)}),
    OUTER_BROW_RAISER: on_both_sides({17: (0, -4), 18: (0, -6), 19: (0, -6), 20: (0, -4), 21: (0, -1)}),
    BROW_LOWERER: on_both_sides({17: (1, 0), 18: (1.5, 1.5), 19: (2.5, 3.3), 20: (3.5, 5.5), 21: (4, 7.5)}),
    LID_RAISER: on_both_sides({37: (0, -3), 38: (0, -3.2), 40: (0, 0.9), 41: (0, 0.9)}),
    CHEEK_RAISER: on_both_sides({37: (0, 0.4), 38: (0, 0.4), 40: (0, -2.2), 41: (0, -2.6)}),
    LID_TIGHTENER: on_both_sides({37: (0, 0.8), 38: (0, 1.8), 40: (0, -1.5), 41: (0, -1.2)}),
    NOSE_WRINKLER: on_both_sides({30: (0, -2), 31: (-1.5, -4.5), 32: (-0.5, -3), 33: (0, -2.2)}),
    UPPER_LIP_RAISER: on_both_sides({
        48: (0.5, -1), 49: (0, -7), 50: (0, -6.5), 51: (0, -6), 60: (0.5, -1.5), 61: (-1, -6.5), 62: (0, -6),
        57: (0, -1.5), 58: (0, -1.5), 59: (0, -1.5), 66: (0, -1.5), 67: (-1, -1.5),
    }),
    CORNER_PULLER: on_both_sides({
        31: (-1.5, -1), 48: (-8, -8), 49: (-5, -4.5), 50: (-1.5, -2), 51: (0, -2),
        57: (0, 1.5), 58: (-2.5, 1.2), 59: (-5.5, -0.5),
        60: (-8.5, -7.5), 61: (-3, -3.5), 62: (0, -3.2), 66: (0, 2.5), 67: (-3, 2),
    }),
    DIMPLER: on_both_sides({
        31: (-1, -1.5), 41: (0, -1.2), 48: (-6, -8), 49: (-3.5, -3.8), 50: (-1.5, -1),
        58: (-1.5, -1), 59: (-3.5, -3.8), 60: (-6, -7), 61: (-2, -1.4), 67: (-2, -1.4),
    }),
    CORNER_DEPRESSOR: on_both_sides({
        48: (-0.5, 6.5), 49: (0, 2), 59: (0, 2.2), 60: (-0.5, 5.2), 61: (0, 0.5), 67: (0, 0.5),
    }),
    CHIN_RAISER: on_both_sides({
        49: (0, -0.8), 50: (0, -1.3), 51: (0, -1.3), 57: (0, -2.8), 58: (0, -2.8), 59: (0, -2),
        61: (0, -2), 62: (0, -2.2), 66: (0, -2.2), 67: (0, -2),
    }),
    LIP_STRETCHER: on_both_sides({
        48: (-7, 4), 49: (-5, 0.8), 50: (-1.5, 0), 58: (-3, 0), 59: (-6.5, 2.5),
        60: (-7, 3.5), 61: (-3.5, -0.6), 67: (-3.5, 0.6),
    }),
    LIP_TIGHTENER: on_both_sides({
        48: (3.5, 1), 49: (2, 2), 50: (0.5, 3), 51: (0, 2.6), 57: (0, -3.5), 58: (0.5, -3.4), 59: (2, -2.2),
        60: (3.5, 0.8),
    }),
    LIPS_PART: on_both_sides({
        49: (0, -0.8), 50: (0, -1), 51: (0, -1), 57: (0, 3.5), 58: (0, 3.5), 59: (0, 2.5),
        61: (0, -1.2), 62: (0, -1.2), 66: (0, 3.8), 67: (0, 3.6),
    }),
    JAW_DROP: on_both_sides({
        48: (4, 7), 49: (0.5, 1), 57: (0, 13.5), 58: (-0.5, 13), 59: (0, 11.5),
        60: (4, 7), 66: (0, 14.5), 67: (-1, 13.5),
    }),
    LID_DROOP: on_both_sides({37: (0, 5), 38: (0, 4)}),
}

# Brows that rise much further than surprise's are lost by dlib's landmark model.
EXPRESSIONS: dict[str, dict[int, float]] = {
    "neutral": {},
    "anger": {BROW_LOWERER: 1, LID_TIGHTENER: 0.8, CORNER_DEPRESSOR: 0.2, CHIN_RAISER: 0.5, LIP_TIGHTENER: 1},
    "contempt": {LID_DROOP: 0.2, DIMPLER: 1},
    "disgust": {
        BROW_LOWERER: 0.7, CHEEK_RAISER: 0.5, LID_TIGHTENER: 0.9, NOSE_WRINKLER: 1, UPPER_LIP_RAISER: 1,
        CORNER_DEPRESSOR: 0.35,
    },
    "fear": {
        INNER_BROW_RAISER: 1.2, OUTER_BROW_RAISER: 0.3, BROW_LOWERER: 0.45, LID_RAISER: 0.9, LIP_STRETCHER: 1,
        LIPS_PART: 1, JAW_DROP: 0.2,
    },
    "happiness": {CHEEK_RAISER: 0.9, CORNER_PULLER: 1, LIPS_PART: 0.9},
    "sadness": {
        INNER_BROW_RAISER: 1.2, BROW_LOWERER: 0.5, CORNER_DEPRESSOR: 1, CHIN_RAISER: 0.8, LID_DROOP: 0.3,
    },
    "surprise": {INNER_BROW_RAISER: 0.55, OUTER_BROW_RAISER: 1, LID_RAISER: 1, LIPS_PART: 0.8, JAW_DROP: 1},
    "relief": {INNER_BROW_RAISER: 0.45, CORNER_PULLER: 0.4, LIPS_PART: 0.3, JAW_DROP: 0.15, LID_DROOP: 0.65},
}
# fmt: on

LOOKALIKES = {
    "anger": ("disgust", "sadness"),
    "disgust": ("anger",),
    "fear": ("surprise", "sadness"),
    "sadness": ("anger", "fear"),
    "surprise": ("fear",),
}
"""The expressions that each is mistaken for, and that some people mix into it."""
MOST_MIXED = 0.5
UNIT_USE = (0.6, 1.1)


@dataclass(frozen=True)
class Pose:
    points: np.ndarray  # (68, 2) millimetres
    units: defaultdict[int, float]  # how active each action unit is, 0 to about 1


@cache
def manner(person_seed: int, label: str) -> dict[int, float]:
    """One person's way with an expression: some action units favoured, and some of a lookalike mixed in."""
    random = np.random.default_rng([person_seed, crc32(label.encode())])
    own, other = EXPRESSIONS[label], EXPRESSIONS[random.choice(LOOKALIKES.get(label, (label,)))]
    mixed = MOST_MIXED * random.random()
    blend = {unit: (1 - mixed) * own.get(unit, 0) + mixed * other.get(unit, 0) for unit in own | other}
    # The strongest unit is left whole, so that the expression can still be read.
    strongest = max(blend.values(), default=0)
    uses = random.uniform(*UNIT_USE, len(blend)).tolist()
    return {
        unit: share if share == strongest else share * use
        for (unit, share), use in zip(blend.items(), uses, strict=True)
    }


def strike_pose(
    resting: np.ndarray, at_peak: dict[int, float], strength: float, blink: float, speech: float
) -> Pose:
    units = defaultdict(float, {unit: share * strength for unit, share in at_peak.items()})
    units[LIPS_PART] += 0.5 * speech
    units[JAW_DROP] += 0.4 * speech
    points = resting.copy()
    for unit, activity in units.items():
        # The dimpler of contempt pulls one side only.
        moving = resting[:, :1] > 0 if unit == DIMPLER else 1
        points += MOVEMENTS[unit] * activity * moving
    points[JAW, 1] += CHIN_DROP * units[JAW_DROP] * jaw_share(*resting[JAW].T)
    points[UPPER_LIDS] += (points[LOWER_LIDS] - points[UPPER_LIDS]) * blink
    return Pose(points, units)
