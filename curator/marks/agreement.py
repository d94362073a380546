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

_EPISODES = """
WITH episodes AS (
    FROM matched(['mark']) ANTI JOIN exclusions USING (clip_id)
    WHERE coalesce(split_part(clip_id, '/', 1) = $dataset, true)
), labels AS (
    SELECT clip_id, same_as, rater, label, list_contains(taken, 'label') AS taken FROM episodes WHERE label IS NOT NULL
), key_frames AS (
    SELECT clip_id, same_as, rater, name, frame, seconds, list_contains(taken, name || '_frame') AS taken
    FROM (SELECT *, unnest(['neutral', 'onset', 'peak', 'peak_end', 'offset']) AS name,
                 unnest([neutral_frame, onset_frame, peak_frame, peak_end_frame, offset_frame]) AS frame,
                 unnest([neutral_s, onset_s, peak_s, peak_end_s, offset_s]) AS seconds
          FROM episodes WHERE n_frames > 1)
    WHERE frame IS NOT NULL
), label_pairs AS (
    SELECT a.rater AS first, b.rater AS second, a.label AS first_label, b.label AS second_label
    FROM labels a JOIN labels b USING (clip_id, same_as) WHERE a.rater != b.rater AND NOT a.taken AND NOT b.taken
), frame_pairs AS (
    SELECT a.rater AS first, b.rater AS second, name, a.taken OR b.taken AS accepted,
           abs(a.frame - b.frame) AS frames, round(1000 * abs(a.seconds - b.seconds), 3) AS ms
    FROM key_frames a JOIN key_frames b USING (clip_id, same_as, name) WHERE a.rater != b.rater
)"""

_VOTES = """SELECT dense_rank() OVER (ORDER BY clip_id, same_as) - 1 AS item,
                   dense_rank() OVER (ORDER BY label) - 1 AS label, taken FROM labels"""

_PAIRS = (
    "SELECT *, count(*) AS items FROM label_pairs WHERE first < second GROUP BY ALL ORDER BY first, second"
)

_UNMATCHED = """SELECT count(*) AS n
                FROM (SELECT 1 FROM episodes GROUP BY clip_id, same_as HAVING count(*) < any_value(n_raters))"""

_FRAMES = """
SELECT name AS frame, accepted, count(*) AS pairs, median(frames) AS median_frames, avg(frames) AS mean_frames,
       median(ms) AS median_ms, avg(ms) AS mean_ms, avg((ms <= $tolerance)::INT) AS within_tolerance
FROM frame_pairs WHERE first < second GROUP BY name, accepted
ORDER BY accepted, list_position(['neutral', 'onset', 'peak', 'peak_end', 'offset'], name)"""

_RATERS = """
SELECT * FROM (
    SELECT rater, count(*) AS clips, median(nullif(seconds, 0)) AS median_seconds
    FROM finished_accounts WHERE kind = 'mark' AND coalesce(split_part(clip_id, '/', 1) = $dataset, true) GROUP BY 1
) LEFT JOIN (
    SELECT first AS rater, avg((first_label = second_label)::INT) AS same_label FROM label_pairs GROUP BY 1
) USING (rater) LEFT JOIN (
    SELECT first AS rater, median(ms) AS peak_ms_from_others, avg((ms <= $tolerance)::INT) AS peak_within_tolerance
    FROM frame_pairs WHERE name = 'peak' AND NOT accepted GROUP BY 1
) USING (rater) LEFT JOIN (
    SELECT rater, avg((suggestion = 'accepted')::INT) AS suggestions_accepted,
           median(ms) FILTER (NOT list_contains(taken, 'peak_frame')) AS peak_ms_from_suggestion
    FROM (SELECT e.*, 1000 * list_min([abs(c.times[s.peak_frame + 1] - e.peak_s) FOR s IN t.suggestions]) AS ms
          FROM episodes e JOIN stored_clips c USING (clip_id) LEFT JOIN tracks t USING (clip_id) WHERE e.n_frames > 1)
    GROUP BY 1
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
        return query_rows(project, f"{_EPISODES} {sql}", {"dataset": dataset, "tolerance": tolerance_ms})

    votes, pairs = (
        query(project, f"{_EPISODES} {sql}", {"dataset": dataset}).to_pandas() for sql in (_VOTES, _PAIRS)
    )
    alpha = _alpha(votes[~votes["taken"]])
    return Agreement(
        label_alpha=alpha.value,
        label_alpha_interval=alpha.interval,
        items=alpha.items,
        label_alpha_with_accepted=_alpha(votes),
        accepted_labels=int(votes["taken"].sum()),
        unmatched_episodes=query_rows(project, f"{_EPISODES} {_UNMATCHED}", {"dataset": dataset})[0]["n"],
        pairs=[PairAgreement(a, b, _kappa(rows)) for (a, b), rows in pairs.groupby(["first", "second"])],
        tolerance_ms=tolerance_ms,
        frames=[FrameAgreement(**row) for row in timed(_FRAMES)],
        raters=[RaterSummary(**row) for row in timed(_RATERS)],
    )


def _alpha(votes: pd.DataFrame) -> Estimate:
    items, labels = votes["item"].to_numpy(int), votes["label"].to_numpy(int)
    counts = np.zeros((items.max(initial=0) + 1, labels.max(initial=0) + 1), int)
    np.add.at(counts, (items, labels), 1)
    return krippendorff_alpha(counts)


def _kappa(rows: pd.DataFrame) -> Estimate:
    labels, codes = np.unique(rows[["first_label", "second_label"]].to_numpy(str), return_inverse=True)
    table = np.zeros((len(labels), len(labels)), int)
    table[codes[:, 0], codes[:, 1]] = rows["items"]
    return cohen_kappa(table)
