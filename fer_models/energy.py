"""How much each of the 68 points moves, and which points to keep. After Jeong, Kim and Dong, 2020."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from fer_models.landmarks import MIRRORED
from fer_models.moments import Moments

Array = NDArray[np.floating]
Formula = Literal["distance", "paper"]
Rule = Literal["energy", "top13"]
PointChoice = Literal[Rule, "fixed", "all"]
Moved = tuple[Array, Array, NDArray[np.intp]]
"""Some samples' aligned shapes and their movements, both (samples, 68, 2), and their classes."""

MIDLINE = [point for point, mirror in enumerate(MIRRORED) if point == mirror]
PAIRS = [(point, mirror) for point, mirror in enumerate(MIRRORED) if point < mirror]
MIDLINE_KEPT, PAIRS_KEPT, PAPER_KEPT = 3, 10, 13
FIXED = [5, 7, 9, 11, 17, 19, 21, 22, 24, 26, 30, 31, 35, 37, 41, 44, 46, 48, 51, 54, 55, 57, 59]
"""A symmetric 23 over brows, eyes, nose, mouth and jaw. The paper does not list its own."""


def point_energy(movement: Array, formula: Formula) -> Array:
    """(..., 68) from (..., 68, 2). The paper's product is zero for a move along either axis."""
    across, down = movement[..., 0], movement[..., 1]
    return np.abs(across * down) if formula == "paper" else np.hypot(across, down)


def ranking(energy: Array) -> list[int]:
    """Indices from the highest energy down. A tie goes to the lower index."""
    return np.argsort(-energy, kind="stable").tolist()


def symmetric_points(energy: Array) -> list[int]:
    """The top midline points and the top mirror pairs: always 23."""
    midline = [MIDLINE[place] for place in ranking(energy[MIDLINE])[:MIDLINE_KEPT]]
    pairs = [PAIRS[place] for place in ranking(energy[PAIRS].sum(1))[:PAIRS_KEPT]]
    return sorted(midline + [point for pair in pairs for point in pair])


def top_13(energy: Array) -> list[int]:
    return ranking(energy)[:PAPER_KEPT]


def missing_mirrors(points: list[int]) -> list[int]:
    return sorted({MIRRORED[point] for point in points} - set(points))


def top_13_and_mirrors(energy: Array) -> list[int]:
    """The paper's rule, which gives anything from 13 to 26 points."""
    top = top_13(energy)
    return sorted(top + missing_mirrors(top))


RULES: dict[Rule, Callable[[Array], list[int]]] = {"energy": symmetric_points, "top13": top_13_and_mirrors}


def chosen_points(choice: PointChoice, parts: Iterable[Moved], formula: Formula) -> list[int]:
    if choice == "fixed":
        return FIXED
    return list(range(68)) if choice == "all" else RULES[choice](training_energy(parts, formula))


def checked_points(points: NDArray) -> list[int]:
    """They may come from anyone's file, and their number sets the size of a network."""
    if (
        points.ndim != 1
        or points.dtype.kind != "i"
        or not 0 < len(points) <= 68
        or set(points) - set(range(68))
    ):
        raise ValueError("its points are not some of the 68")
    return points.tolist()


def training_energy(parts: Iterable[Moved], formula: Formula) -> Array:
    """(68,). Every class counts the same.

    A still has no movement, so it is given its class's: the class's mean shape less the mean of all classes.
    """
    energies, stills = defaultdict[int, Moments](Moments), defaultdict[int, Moments](Moments)
    for shapes, movements, classes in parts:
        is_still = np.isclose(movements, 0, atol=1e-5).all((1, 2))
        for seen in np.unique(classes).tolist():
            energies[seen].add(point_energy(movements[(classes == seen) & ~is_still], formula))
            stills[seen].add(shapes[(classes == seen) & is_still])
    means = {seen: of_class.mean for seen, of_class in stills.items() if of_class.count}
    for seen, mean in means.items():
        energy = point_energy(mean - np.mean([*means.values()], 0), formula)
        energies[seen].add(energy[None], times=stills[seen].count)
    return np.mean([of_class.mean for of_class in energies.values()], 0)
