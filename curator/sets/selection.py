"""Which of a project's episodes become samples under a recipe, and why the others do not."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from curator.datasets.copies import Copy, copy_groups
from curator.faces.boxes import load_boxes, shared_detector
from curator.faces.geometry import Boxes
from curator.faces.track_batches import track_batches
from curator.faces.usable_episodes import UNCONFIRMED, UNTRACKED, episode_table
from curator.project.database import query
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.labels import NEUTRAL, in_label_order
from curator.project.progress import Progress, silent
from curator.project.records import Detector
from curator.project.schemas import TEXT
from curator.sets.cutter import Cutter, Footages
from curator.sets.cutting import NO_PEAK
from curator.sets.filters import Filtered, apply_filters
from curator.sets.folds import Mask
from curator.sets.recipes import Recipe
from curator.sets.samples import ROSTER

Reasons = NDArray[np.object_]
"""Why each episode gives no peak sample, or the empty text."""

_WITH_LOST_FACES = "SELECT clip_id FROM clips WHERE dataset IN ? AND n_found < n_frames"


@dataclass(frozen=True)
class Selection:
    roster: pd.DataFrame
    """Clip by clip, and in a clip by peak frame."""
    left_out: Counter[str]
    """How many episodes gave no sample, by reason."""
    notes: list[str]
    detector: Detector
    copies: list[list[Copy]]


def select_samples(
    project: Project,
    recipe: Recipe,
    keep: Callable[[pa.Table], None] | None = None,
    progress: Progress = silent,
) -> Selection:
    """`keep` is given the whole samples, a batch at a time."""
    progress("Reading decisions", 0, 0)
    filtered, detector = apply_filters(project, recipe), shared_detector(project, recipe.datasets)
    copies = copy_groups(project)
    episodes = episode_table(project, recipe.datasets, recipe.accept_suggestions, copies).combine_chunks()
    labels = episodes["label"].to_pandas()
    _refuse_idle_merges(recipe, set(labels.dropna().unique()))
    merged = labels.replace(recipe.merge)
    boxes = load_boxes(project, recipe.datasets) if detector == "mtcnn" else None

    reasons = _unusable(episodes, filtered, boxes)
    is_emotion = ((labels != NEUTRAL) & (merged != NEUTRAL)).to_numpy()
    for_neutral = (reasons == "") & recipe.cuts_neutral & is_emotion
    if recipe.labels:
        _leave_out(reasons, ~merged.isin(recipe.labels), "the label was not asked for")
    _leave_out(reasons, pc.and_(episodes["peak_frame"].is_null(), episodes["has_draft"]), UNCONFIRMED)
    _leave_out(reasons, episodes["peak_frame"].is_null(), NO_PEAK)
    for_peak = reasons == ""

    episodes = episodes.drop_columns(["left_out", "label"]).append_column("label", pa.array(merged, TEXT))
    cutter = Cutter(episodes, for_peak, for_neutral, recipe.merged(NEUTRAL), boxes)
    to_cut = for_peak | for_neutral
    if not keep and boxes is None:
        # Only a lost face can cost such an episode its sample, so counting needs few clips' landmarks.
        lost = query(project, _WITH_LOST_FACES, [recipe.datasets])["clip_id"]
        to_cut = for_neutral | (for_peak & np.asarray(pc.is_in(episodes["clip_id"], lost)))
        cutter.count_uncut(for_peak & ~to_cut)
    reasons[for_peak & to_cut] = UNTRACKED  # It stays so only if the track is removed meanwhile.
    _cut_all(project, cutter, to_cut, reasons, keep, progress)
    roster = cutter.described(*cutter.given(), ROSTER).to_pandas()
    return Selection(roster, Counter(reasons[reasons != ""]), filtered.notes, detector, copies)


def _unusable(episodes: pa.Table, filtered: Filtered, boxes: Mapping[str, Boxes] | None) -> Reasons:
    clip_ids, reasons = episodes["clip_id"].to_pandas(), _shared_texts(episodes["left_out"])
    if boxes is not None:
        _leave_out(reasons, ~clip_ids.isin(boxes), UNTRACKED)
    if filtered.reasons:
        by_filter = clip_ids.map(filtered.reasons).dropna()
        reasons[by_filter.index] = _shared_texts(pa.chunked_array([pa.array(by_filter, TEXT)]))
    return reasons


def _cut_all(
    project: Project,
    cutter: Cutter,
    wanted: Mask,
    reasons: Reasons,
    keep: Callable[[pa.Table], None] | None,
    progress: Progress,
) -> None:
    episodes, done, total = cutter.episodes, 0, int(wanted.sum())
    for dataset in episodes["dataset"].filter(wanted).unique().to_pylist():
        folder = project.path("dataset", dataset)
        rows = np.flatnonzero(wanted & pc.equal(episodes["dataset"], dataset))
        footages = Footages(folder, episodes, rows) if keep else None
        for batch in track_batches(project, dataset, episodes, rows):
            cut = cutter.cut(batch, reasons)
            if keep and footages and len(cut.rows):
                keep(cutter.whole(cut, batch, footages.of(cut.rows)))
            progress("Cutting samples", done := done + len(batch.rows), total)
        del footages  # Before the next dataset's are read.


def _shared_texts(column: pa.ChunkedArray) -> Reasons:
    """Equal texts are one object, and null is the empty text."""
    coded = column.fill_null("").combine_chunks().dictionary_encode()
    return np.array(coded.dictionary.to_pylist(), object)[coded.indices.to_numpy()]


def _leave_out(reasons: Reasons, where: Mask, reason: str) -> None:
    """An earlier reason stands."""
    reasons[np.asarray(where) & (reasons == "")] = reason


def _refuse_idle_merges(recipe: Recipe, labels: set[str]) -> None:
    if unknown := sorted(set(recipe.merge) - labels - {NEUTRAL}):
        known = ", ".join(in_label_order(labels)) or "none"
        raise CuratorError(
            f"No clip has the label {unknown[0]}, so it cannot be merged. The labels are: {known}."
        )
