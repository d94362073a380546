"""How far a project's raters agree: on labels, on frames, and with the suggestions.

A label or frame that was taken as proposed agrees by construction, so those are counted apart.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from curator.marks.coefficients import Estimate, cohen_kappa, krippendorff_alpha
from curator.project.database import query, query_rows
from curator.project.folder import Project

TOLERANCE_MS = 200

_IN_DATASET = "coalesce(dataset = $dataset, true)"

_VOTES = f"""SELECT labels, own_labels, unmatched, count(*) AS items
             FROM folded.label_votes WHERE {_IN_DATASET} GROUP BY ALL"""

_PAIRS = f"""SELECT first, second, first_label, second_label, count(*) AS items
             FROM folded.label_pairs WHERE {_IN_DATASET} GROUP BY ALL"""

_FRAMES = f"""
SELECT name AS frame, accepted, count(*) AS pairs, median(frames) AS median_frames, avg(frames) AS mean_frames,
       median(ms) AS median_ms, avg(ms) AS mean_ms, avg((ms <= $tolerance)::INT) AS within_tolerance
FROM folded.frame_pairs WHERE {_IN_DATASET} GROUP BY name, accepted
ORDER BY accepted, list_position(['neutral', 'onset', 'peak', 'peak_end', 'offset'], name)"""

_RATERS = f"""
SELECT * FROM (
    SELECT rater, count(*) AS clips, median(nullif(seconds, 0)) AS median_seconds
    FROM folded.marking_times WHERE {_IN_DATASET} GROUP BY 1
) LEFT JOIN (
    SELECT rater, sum(items * (first_label = second_label)::INT) / sum(items) AS same_label
    FROM (SELECT *, unnest([first, second]) AS rater FROM ({_PAIRS})) GROUP BY 1
) USING (rater) LEFT JOIN (
    SELECT rater, median(ms) AS peak_ms_from_others, avg((ms <= $tolerance)::INT) AS peak_within_tolerance
    FROM (SELECT unnest([first, second]) AS rater, ms
          FROM folded.frame_pairs WHERE name = 'peak' AND NOT accepted AND {_IN_DATASET}) GROUP BY 1
) USING (rater) LEFT JOIN (
    SELECT rater, avg(accepted::INT) AS suggestions_accepted, median(own_peak_ms) AS peak_ms_from_suggestion
    FROM folded.suggestion_uses WHERE {_IN_DATASET} GROUP BY 1
) USING (rater) ORDER BY rater"""


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    kappa: Estimate


@dataclass(frozen=True)
class FrameAgreement:
    frame: str
    accepted: bool
    """Whether at least one of the two took this frame as proposed."""
    pairs: int
    median_frames: float
    mean_frames: float
    median_ms: float
    mean_ms: float
    within_tolerance: float


@dataclass(frozen=True)
class RaterSummary:
    rater: str
    clips: int
    median_seconds: float | None
    same_label: float | None
    """The share of others' labels that this rater's label matches."""
    peak_ms_from_others: float | None
    peak_within_tolerance: float | None
    suggestions_accepted: float | None
    peak_ms_from_suggestion: float | None


@dataclass(frozen=True)
class Agreement:
    label_alpha: float | None
    label_alpha_interval: tuple[float, float] | None
    items: int
    label_alpha_with_accepted: Estimate
    accepted_labels: int
    unmatched_episodes: int
    """Those that some of a clip's raters marked, and others did not."""
    pairs: list[PairAgreement]
    tolerance_ms: float
    frames: list[FrameAgreement]
    raters: list[RaterSummary]


def agreement(project: Project, dataset: str | None = None, tolerance_ms: float = TOLERANCE_MS) -> Agreement:
    if dataset:
        project.existing("dataset", dataset)

    def timed(sql: str) -> list[dict[str, Any]]:
        return query_rows(project, sql, {"dataset": dataset, "tolerance": tolerance_ms})

    votes = query_rows(project, _VOTES, {"dataset": dataset})
    pairs = query(project, _PAIRS, {"dataset": dataset}).to_pandas()
    alpha = _alpha(votes, "own_labels")
    return Agreement(
        label_alpha=alpha.value,
        label_alpha_interval=alpha.interval,
        items=alpha.items,
        label_alpha_with_accepted=_alpha(votes, "labels"),
        accepted_labels=sum(row["items"] * (len(row["labels"]) - len(row["own_labels"])) for row in votes),
        unmatched_episodes=sum(row["items"] for row in votes if row["unmatched"]),
        pairs=[PairAgreement(a, b, _kappa(rows)) for (a, b), rows in pairs.groupby(["first", "second"])],
        tolerance_ms=tolerance_ms,
        frames=[FrameAgreement(**row) for row in timed(_FRAMES)],
        raters=[RaterSummary(**row) for row in timed(_RATERS)],
    )


def _alpha(votes: list[dict[str, Any]], column: str) -> Estimate:
    labels = sorted({label for row in votes for label in row[column]})
    counts = np.array([[row[column].count(label) for label in labels] for row in votes], int)
    return krippendorff_alpha(counts.reshape(len(votes), len(labels)), [row["items"] for row in votes])


def _kappa(rows: pd.DataFrame) -> Estimate:
    labels, codes = np.unique(rows[["first_label", "second_label"]].to_numpy(str), return_inverse=True)
    table = np.zeros((len(labels), len(labels)), int)
    table[codes[:, 0], codes[:, 1]] = rows["items"]
    return cohen_kappa(table)
