"""A clip labelled neutral, or a frame marked as neutral, that shows an expression."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from curator.checks.survey import Check, Survey
from curator.faces.episodes import ALWAYS_AN_EPISODE
from curator.faces.geometry import aligned
from curator.faces.track_batches import track_batches
from curator.project.database import past_damage
from curator.project.labels import NEUTRAL
from curator.project.records import Finding

FOLDS = 5
UNLIKELY = 0.05
MOST_FITTED_A_LABEL = 10_000
BROWS_AND_BELOW = range(17, 68)
SHARE_OF_LARGEST = 0.5

_LABELLED = """
SELECT clip_id, path, d.label, if(n_frames = 1 OR d.label = 'neutral', n_frames // 2, peak_frame) AS frame,
       content_hash, correction, n_frames
FROM kept JOIN decisions d USING (clip_id) JOIN (SELECT clip_id, correction FROM folded.clip_states) USING (clip_id)
WHERE d.label IS NOT NULL AND frame IS NOT NULL AND n_found > 0
  AND EXISTS (FROM kept JOIN decisions n USING (clip_id) WHERE n.label = 'neutral')
QUALIFY d.label != 'neutral' OR count(*) OVER (PARTITION BY clip_id) = 1 ORDER BY clip_id, frame
"""
_MARKED = f"""
SELECT DISTINCT clip_id, path, neutral_frame AS frame
FROM kept JOIN decisions USING (clip_id) JOIN tracks USING (clip_id)
WHERE has_neutral
  AND movement[neutral_frame + 1] > greatest({ALWAYS_AN_EPISODE}, {SHARE_OF_LARGEST} * list_max(movement))
"""


def find(survey: Survey) -> Iterator[Finding]:
    yield from _like_another_label(survey)
    for clip in survey.rows(_MARKED):
        message = f"In {clip['path']} the neutral frame, {clip['frame']}, shows much of the expression."
        yield Finding("false-neutral", "warning", message, **clip)


def _like_another_label(survey: Survey) -> Iterator[Finding]:
    """Faces at rest differ more than a smile changes one, so the dataset's other clips set the standard."""
    table = survey.table(_LABELLED)
    shapes = past_damage(survey.project, lambda: _shapes(survey, table))
    all_labels = table["label"].to_numpy()
    has_face = ~np.isnan(shapes[:, 0])
    labels = sorted(label for label, count in Counter(all_labels[has_face]).items() if count >= FOLDS)
    if NEUTRAL not in labels or len(labels) < 2:
        return
    used = has_face & np.isin(all_labels, labels)
    chances = _chances(shapes[used], all_labels[used], len(labels))
    is_odd = (all_labels[used] == NEUTRAL) & (chances[:, labels.index(NEUTRAL)] < UNLIKELY)
    odd = table.select(["clip_id", "path", "frame"]).filter(used).filter(is_odd)
    for clip, chance in zip(odd.to_pylist(), chances[is_odd], strict=True):
        message = f"{clip['path']} is labelled neutral, but looks like {labels[chance.argmax()]}."
        yield Finding("false-neutral", "warning", message, **clip)


def _shapes(survey: Survey, table: pa.Table) -> NDArray[np.float32]:
    """A row for each of the table's, at its frame. NaN where there is no face."""
    frames = table["frame"].to_numpy()
    shapes = np.full((len(table), 2 * len(BROWS_AND_BELOW)), np.nan, np.float32)
    for batch in track_batches(survey.project, survey.dataset, table, np.arange(len(table))):
        points = batch.points[batch.starts + frames[batch.rows]]
        shapes[batch.rows] = aligned(points)[:, BROWS_AND_BELOW].reshape(len(points), -1)
    return shapes


def _chances(shapes: NDArray[np.float32], labels: np.ndarray, n_labels: int) -> NDArray[np.floating]:
    """Of each label, for each shape, by a model that has not seen it."""
    # Slow to import, and the table of checks is read by pages.
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.model_selection import StratifiedKFold

    model = LinearDiscriminantAnalysis("lsqr", shrinkage="auto", priors=np.full(n_labels, 1 / n_labels))
    chances = np.empty((len(labels), n_labels))
    for seen, unseen in StratifiedKFold(FOLDS).split(labels, labels):
        by_label = (seen[labels[seen] == label] for label in np.unique(labels))
        some = np.concatenate([own[:: 1 + len(own) // MOST_FITTED_A_LABEL] for own in by_label])
        model.fit(shapes[some].astype(float), labels[some])
        chances[unseen] = model.predict_proba(shapes[unseen])
    return chances


CHECK = Check(
    "Neutrals that are not",
    "Models learn that this expression is neutral, or measure movement from the wrong start.",
    find,
    needs_tracking=True,
)
