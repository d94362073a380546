"""Which landmarks a dataset's expressions move, from its decisions and tracks."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import batched

import numpy as np
import pandas as pd

from curator.datasets.overview import decided_labels
from curator.faces.geometry import Points, aligned, to_upright
from curator.faces.movements import NO_PEAK, movements_in
from curator.faces.usable_episodes import UNTRACKED
from curator.project.database import past_damage
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.labels import NEUTRAL, canonical_label, in_label_order
from fer_models.energy import Array, Formula, missing_mirrors, point_energy, ranking, symmetric_points, top_13
from fer_models.landmarks import REGIONS

MEASURED_AT_ONCE = 512


@dataclass(frozen=True)
class Expression:
    samples: int
    points: Array
    """(68,): the mean energy."""
    face: Points
    """(68, 2): the mean aligned face at the peak."""


@dataclass(frozen=True)
class Energy:
    dataset: str
    formula: Formula
    expressions: dict[str, Expression]
    references: Counter[str]
    """How many samples were measured against each kind of face at rest."""
    left_out: Counter[str]
    is_sampled: bool = False

    @property
    def together(self) -> Expression:
        """Every expression counts the same, so that a common one does not choose the points."""
        each = self.expressions.values()
        return Expression(
            sum(one.samples for one in each),
            np.mean([one.points for one in each], axis=0),
            np.mean([one.face for one in each], axis=0),
        )

    def summary(self) -> dict[str, object]:
        together = self.together
        return {
            "dataset": self.dataset,
            "formula": self.formula,
            "points": together.points.tolist(),
            "selected": symmetric_points(together.points),
            "top_13": top_13(together.points),
            "mirrors": missing_mirrors(top_13(together.points)),
            "samples": together.samples,
            "labels": {
                label: {"samples": one.samples, "points": one.points.tolist()}
                for label, one in self.expressions.items()
            },
            "references": dict(self.references),
            "left_out": dict(self.left_out),
        }

    def ranking(self) -> pd.DataFrame:
        """A row a point, from the highest energy down."""
        energy = self.together.points
        top = top_13(energy)
        papers = dict.fromkeys(top, "top 13") | dict.fromkeys(missing_mirrors(top), "mirror")
        region_of = {point: region for region, points in REGIONS.items() for point in points}
        selected = symmetric_points(energy)
        return pd.DataFrame(
            {"rank": rank, "point": point, "region": region_of[point], "energy": energy[point]}
            | {"selected": point in selected, "paper": papers.get(point, "")}
            for rank, point in enumerate(ranking(energy), 1)
        )

    def note(self) -> str:
        used = ", ".join(f"{count:,} against {kind}" for kind, count in self.references.most_common())
        what = f"{self.dataset}, a random sample of its people" if self.is_sampled else self.dataset
        return " ".join([f"{what}: measured {used}.", *_reasons(self.left_out)])


class NothingToMeasure(CuratorError):
    def __init__(self, dataset: str, label: str | None, left_out: Counter[str]) -> None:
        self.left_out = left_out
        if UNTRACKED in left_out:
            fix = f"Track it first: curator track {dataset}"
        elif NO_PEAK in left_out:
            fix = "Mark peak frames, or accept the suggested ones (--accept-suggestions)."
        else:
            fix = "It needs a labelled clip, or a labelled still and a neutral one of the same subject."
        what = f"no {label!r}" if label else "no expression"
        super().__init__(" ".join([f"{dataset} has {what} to measure.", *_reasons(left_out), fix]))


def measure_energy(
    project: Project,
    dataset: str,
    formula: Formula = "distance",
    *,
    label: str | None = None,
    accept_suggestions: bool = False,
) -> Energy:
    """Each expression's peaks against the face at rest. Only sums are kept, so a dataset of any size fits."""
    project.existing("dataset", dataset)
    label = canonical_label(label)
    if label == NEUTRAL:
        raise CuratorError("Energy is measured against neutral, which has none. Name another label.")
    return past_damage(project, partial(_measured, project, dataset, formula, label, accept_suggestions))


def _measured(
    project: Project, dataset: str, formula: Formula, label: str | None, accept_suggestions: bool
) -> Energy:
    counts, references, left_out = Counter[str](), Counter[str](), Counter[str]()
    energies: dict[str, Array] = defaultdict(lambda: np.zeros(68))
    faces: dict[str, Points] = defaultdict(lambda: np.zeros((68, 2)))
    movements = movements_in(project, dataset, label, accept_suggestions, left_out)
    for batch in batched(movements, MEASURED_AT_ONCE, strict=False):
        rests, peaks = np.array([one.rest for one in batch]), np.array([one.peak for one in batch])
        for one, energy, face in zip(
            batch, energy_between(rests, peaks, formula), aligned(peaks), strict=True
        ):
            counts[one.label] += 1
            references[one.reference] += 1
            energies[one.label] += energy
            faces[one.label] += face
    if not counts:
        raise NothingToMeasure(dataset, label, left_out)
    expressions = {
        shown: Expression(counts[shown], energies[shown] / counts[shown], faces[shown] / counts[shown])
        for shown in in_label_order(counts)
    }
    return Energy(dataset, formula, expressions, references, left_out)


def expressions_in(project: Project, dataset: str) -> list[str]:
    return in_label_order(set(decided_labels(project, [dataset])) - {NEUTRAL})


def energy_between(rest: Points, peak: Points, formula: Formula) -> Array:
    """(..., 68) from points in pixels. Lengths are in eye distances, so that datasets compare."""
    if formula == "distance":
        return point_energy(aligned(peak) - aligned(rest), formula)
    # The paper aligns nothing, so the head's motion counts.
    per_pixel = np.linalg.norm(to_upright(rest)[..., 0, :2], axis=-1)
    return point_energy((peak - rest) * per_pixel[..., None, None], formula)


def _reasons(left_out: Counter[str]) -> list[str]:
    return [f"{count:,} left out because {reason}." for reason, count in left_out.most_common()]
