"""Which landmarks a dataset's expressions move, from its decisions and tracks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from curator.datasets.overview import decided_labels
from curator.faces.geometry import Points, aligned, is_found, to_upright
from curator.faces.movements import NO_PEAK, movements_in, resting_face
from curator.faces.tracks import points_from_arrow
from curator.faces.usable_episodes import UNTRACKED
from curator.project.database import narrowed_to, query, query_rows
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.labels import NEUTRAL, canonical_label, in_label_order
from fer_models.energy import Array, Formula, missing_mirrors, point_energy, ranking, symmetric_points, top_13
from fer_models.landmarks import REGIONS

Formulas = Formula | Literal["both"]

CLIPS_OFFERED = 500
MEASURED_AT_ONCE = 512
SAMPLED_CLIPS, SAMPLED_A_PERSON, SAMPLED_NEUTRALS = 2_000, 40, 4

# People at random, and clips of each. A still is measured against its person's neutrals, so some of those come too.
_SAMPLE = f"""
WITH own AS NOT MATERIALIZED (
    SELECT key, content_hash, hash(coalesce(subject, clip_id)) AS person,
           coalesce(list_contains(decided_labels, '{NEUTRAL}'), false) AS is_neutral,
           $label IS NULL OR coalesce(list_contains(decided_labels, $label), false) AS is_wanted
    FROM folded.clip_states WHERE dataset = $dataset
), people AS (
    SELECT person, sum(least(count(*), $a_person)) OVER (ORDER BY person) AS so_far
    FROM own WHERE is_wanted AND NOT is_neutral GROUP BY person QUALIFY so_far <= $clips
)
SELECT content_hash FROM own SEMI JOIN people USING (person) WHERE is_wanted OR is_neutral
QUALIFY row_number() OVER (PARTITION BY person, is_neutral ORDER BY key)
        <= if(is_neutral, {SAMPLED_NEUTRALS}, $a_person)
"""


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


@dataclass(frozen=True)
class ClipEnergy:
    clip_id: str
    formula: Formula
    frames: Array
    """(frames, 68). NaN where there is no face."""
    neutral_frame: int | None
    """None where the clip's median shape stands for rest."""
    peak_frames: list[int]

    def summary(self) -> dict[str, object]:
        return vars(self) | {"frames": self.frames.tolist()}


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
    counts, references, left_out = Counter[str](), Counter[str](), Counter[str]()
    energies: dict[str, Array] = defaultdict(lambda: np.zeros(68))
    faces: dict[str, Points] = defaultdict(lambda: np.zeros((68, 2)))
    movements = movements_in(project, dataset, label, accept_suggestions, left_out)
    while batch := list(islice(movements, MEASURED_AT_ONCE)):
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


def sample_energy(
    project: Project, dataset: str, formula: Formula, *, label: str | None, accept_suggestions: bool
) -> Energy:
    """Of a small dataset whole, and of a large one by a sample, which is the same each time."""
    measure = partial(
        measure_energy, project, dataset, formula, label=label, accept_suggestions=accept_suggestions
    )
    if is_large(project, dataset):
        sizes = {"clips": SAMPLED_CLIPS, "a_person": SAMPLED_A_PERSON}
        sample = query(project, _SAMPLE, {"dataset": dataset, "label": canonical_label(label), **sizes})
        with narrowed_to(project, sample["content_hash"].to_pylist()):
            return replace(measure(), is_sampled=True)
    return measure()


def is_large(project: Project, dataset: str) -> bool:
    (row,) = query_rows(project, "SELECT count(*) AS clips FROM clips WHERE dataset = ?", [dataset])
    return bool(row["clips"] > SAMPLED_CLIPS)


def compare_energies(
    project: Project,
    datasets: Sequence[str],
    formula: Formulas,
    label: str | None,
    accept_suggestions: bool,
    *,
    sampled: bool = False,
) -> list[Energy]:
    """Every dataset by every formula asked for."""
    measure = sample_energy if sampled else measure_energy
    return [
        measure(project, dataset, one, label=label, accept_suggestions=accept_suggestions)
        for one in formulas_for(formula)
        for dataset in datasets
    ]


def formulas_for(choice: Formulas) -> list[Formula]:
    return ["distance", "paper"] if choice == "both" else [choice]


def expressions_in(project: Project, dataset: str) -> list[str]:
    return in_label_order(set(decided_labels(project, [dataset])) - {NEUTRAL})


def clip_energy(project: Project, dataset: str, clip_id: str, formula: Formula = "distance") -> ClipEnergy:
    """Every frame against the clip's decided neutral frame, or else its median shape."""
    project.existing("dataset", dataset)
    hashes = query(
        project, "SELECT content_hash FROM clips WHERE dataset = ? AND clip_id = ?", [dataset, clip_id]
    )
    if not hashes:
        raise CuratorError(f'{dataset} has no clip {clip_id!r}. List them with: curator sql "FROM clips"')
    with narrowed_to(project, hashes["content_hash"].to_pylist()):
        stored = query(project, "SELECT points FROM tracks WHERE clip_id = ?", [clip_id])["points"]
    if not stored:
        raise CuratorError(f"{clip_id} is not tracked. Track it first: curator track {dataset}")
    points = points_from_arrow(stored[0].values)
    found = is_found(points)
    if found.sum() < 2:
        raise CuratorError(f"{clip_id} has fewer than two frames with a face. Choose a video or a sequence.")
    decided = query_rows(project, "FROM decisions WHERE clip_id = ? ORDER BY peak_frame", [clip_id])
    neutrals, peaks = (
        [row[column] for row in decided if row[column] is not None]
        for column in ("neutral_frame", "peak_frame")
    )
    neutral = next((frame for frame in neutrals if found[frame]), None)
    rest = resting_face(points if neutral is None else points[[neutral]])
    frames = np.full((len(points), 68), np.nan)
    frames[found] = energy_between(rest, points[found], formula)
    return ClipEnergy(clip_id, formula, frames, neutral, peaks)


def moving_clips(project: Project, dataset: str) -> list[str]:
    """The first clips that `clip_energy` can show."""
    sql = "SELECT clip_id FROM clips WHERE dataset = ? AND n_found > 1 ORDER BY excluded, clip_id LIMIT ?"
    return query(project, sql, [dataset, CLIPS_OFFERED])["clip_id"].to_pylist()


def energy_between(rest: Points, peak: Points, formula: Formula) -> Array:
    """(..., 68) from points in pixels. Lengths are in eye distances, so that datasets compare."""
    if formula == "distance":
        return point_energy(aligned(peak) - aligned(rest), formula)
    # The paper aligns nothing, so the head's motion counts.
    per_pixel = np.linalg.norm(to_upright(rest)[..., 0, :2], axis=-1)
    return point_energy((peak - rest) * per_pixel[..., None, None], formula)


def _reasons(left_out: Counter[str]) -> list[str]:
    return [f"{count:,} left out because {reason}." for reason, count in left_out.most_common()]
