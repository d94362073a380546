"""Which of a project's episodes become samples under a recipe, and why the others do not."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from curator.checks.copies import conflicts_in, copy_groups
from curator.faces.tracks import points_from_arrow
from curator.project.clips import footage_from_row
from curator.project.database import query_batches
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.labels import NEUTRAL, in_label_order
from curator.project.records import KeyFrames, View
from curator.project.schemas import FRAME_COLUMNS
from curator.sets.cutting import LeftOut, TrackedEpisode, neutral_sample, peak_sample
from curator.sets.filters import apply_filters
from curator.sets.recipes import Recipe
from curator.sets.samples import Sample

CONFLICTING = "a copy of it has another label"

_EPISODES = """
SELECT c.dataset, clip_id, c.dataset || '/' || c.subject AS subject, c.has_neutral,
       c.kind, c.files, c.content_hash, c.times, c.checksums, o.* EXCLUDE (clip_id),
       t.rotation, t.side, t.width, t.height, t.suggestions, t.points,
       clip_id IN (SELECT clip_id FROM exclusions) AS excluded,
       clip_id IN (SELECT clip_id FROM accounts WHERE status = 'draft') AS has_draft,
       count(*) OVER (PARTITION BY clip_id) AS n_episodes
FROM stored_clips c LEFT JOIN episode_outcomes o USING (clip_id) LEFT JOIN tracks t USING (clip_id)
WHERE c.dataset IN ? ORDER BY clip_id, o.peak_frame, o.episode_id
"""


@dataclass(frozen=True)
class Selection:
    samples: list[Sample] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """How many episodes gave no sample, by reason."""
    notes: list[str] = field(default_factory=list)


def select_samples(project: Project, recipe: Recipe) -> Selection:
    filtered = apply_filters(project, recipe)
    selection = Selection(notes=filtered.notes)
    labels: set[str] = set()
    roots = {name: project.dataset(name).root for name in recipe.datasets}
    episodes_of: Counter[str] = Counter()
    gave_neutral: set[str] = set()
    conflicting = _conflicting_clips(project, recipe)
    for row, points in _episode_rows(project, recipe):
        episodes_of[row["clip_id"]] += 1
        number = episodes_of[row["clip_id"]]
        labels.add(row["label"])
        try:
            if reason := filtered.reasons.get(row["clip_id"]):
                raise LeftOut(reason)
            _refuse_unsettled(row)
            if row["clip_id"] in conflicting:
                raise LeftOut(CONFLICTING)
            frames_source, key_frames = _frames(row, recipe)
            episode = TrackedEpisode(
                **{name: row[name] for name in ("dataset", "clip_id", "subject", "label_source")},
                label=recipe.merged(row["label"]),
                width=row["width"],
                height=row["height"],
                frames_source=frames_source,
                key_frames=key_frames,
                points=points_from_arrow(points.values),
                view=View(row["rotation"], row["side"]),
                footage=footage_from_row(row, roots[row["dataset"]]),
            )
            wants_neutral = recipe.cuts_neutral and NEUTRAL not in (row["label"], episode.label)
            if (
                wants_neutral
                and episode.clip_id not in gave_neutral
                and (cut := neutral_sample(episode, f"{episode.clip_id}#neutral"))
            ):
                selection.samples.append(replace(cut, label=recipe.merged(NEUTRAL)))
                gave_neutral.add(episode.clip_id)
            if recipe.labels and episode.label not in recipe.labels:
                raise LeftOut("the label was not asked for")
            if key_frames.peak_frame is None and row["has_draft"]:
                raise LeftOut("the marks were not confirmed with Enter")
            selection.samples.append(peak_sample(episode, f"{episode.clip_id}#{number}"))
        except LeftOut as left_out:
            selection.left_out[str(left_out)] += 1
    _refuse_idle_merges(recipe, set(filter(None, labels)))
    return selection


def _refuse_idle_merges(recipe: Recipe, labels: set[str]) -> None:
    if unknown := sorted(set(recipe.merge) - labels - {NEUTRAL}):
        known = ", ".join(in_label_order(labels)) or "none"
        raise CuratorError(
            f"No clip has the label {unknown[0]}, so it cannot be merged. The labels are: {known}."
        )


def _conflicting_clips(project: Project, recipe: Recipe) -> set[str]:
    groups = ([copy for copy in group if copy.dataset in recipe.datasets] for group in copy_groups(project))
    return {copy.clip_id for group in groups for copy, _ in conflicts_in(group)}


def _episode_rows(project: Project, recipe: Recipe) -> Iterator[tuple[dict[str, Any], pa.ListScalar]]:
    for batch in query_batches(project, _EPISODES, [recipe.datasets]):
        yield from zip(batch.drop_columns(["points"]).to_pylist(), batch["points"], strict=True)


def _refuse_unsettled(row: dict[str, Any]) -> None:
    if row["excluded"]:
        raise LeftOut("the clip is excluded")
    if row["episode_id"] is None:
        raise LeftOut("the clip was flagged as unusable")
    if row["label_source"] == "disputed" or (row["frames_source"] == "disputed" and row["label"] != NEUTRAL):
        raise LeftOut("the raters disagree")
    if row["label"] is None:
        raise LeftOut("the marks were not confirmed with Enter" if row["has_draft"] else "there is no label")
    if row["width"] is None:
        raise LeftOut("the clip is not tracked")


def _frames(row: dict[str, Any], recipe: Recipe) -> tuple[str, KeyFrames]:
    """The frames to cut a sample from, and where they came from."""
    n_frames, decided = len(row["times"]), KeyFrames(*(row[column] for column in FRAME_COLUMNS))
    if n_frames == 1:
        return row["frames_source"] or "dataset", KeyFrames(peak_frame=0)
    # In a clip of several episodes, the middle frame may belong to another.
    if row["label"] == NEUTRAL and row["n_episodes"] == 1:
        middle = n_frames // 2
        return "middle", KeyFrames(0 if row["has_neutral"] else None, onset_frame=middle, peak_frame=middle)
    if decided.peak_frame is None and recipe.accept_suggestions and (suggested := _suggested(row, decided)):
        return "suggestion", suggested
    return row["frames_source"], decided


def _suggested(row: dict[str, Any], decided: KeyFrames) -> KeyFrames | None:
    """The surest suggestion that peaks inside the episode. It fills only the frames that nobody marked."""
    marked = {column: frame for column, frame in vars(decided).items() if frame is not None}
    first, last = marked.get("onset_frame", 0), marked.get("offset_frame", len(row["times"]))
    inside = [episode for episode in row["suggestions"] or [] if first <= episode["peak_frame"] <= last]
    is_placed = row["n_episodes"] == 1 or {"onset_frame", "offset_frame"} <= set(marked)
    if not inside or not is_placed:
        return None
    surest = max(inside, key=lambda episode: episode["confidence"])
    return replace(KeyFrames(*(surest[column] for column in FRAME_COLUMNS)), **marked)
