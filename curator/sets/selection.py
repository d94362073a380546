"""Which of a project's episodes become samples under a recipe, and why the others do not."""

from collections import Counter
from dataclasses import dataclass, field, replace

from curator.faces.boxes import load_boxes, shared_detector
from curator.faces.tracks import points_from_arrow
from curator.faces.usable_episodes import CONFLICTING, UNCONFIRMED, UNTRACKED, episode_rows, frames_of
from curator.project.clips import footage_from_row
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.labels import NEUTRAL, in_label_order
from curator.project.records import Detector, View
from curator.sets.cutting import LeftOut, TrackedEpisode, neutral_sample, peak_sample
from curator.sets.filters import apply_filters
from curator.sets.recipes import Recipe
from curator.sets.samples import Sample

__all__ = ["CONFLICTING", "Selection", "select_samples"]


@dataclass(frozen=True)
class Selection:
    samples: list[Sample] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """How many episodes gave no sample, by reason."""
    notes: list[str] = field(default_factory=list)
    detector: Detector = "dlib"


def select_samples(project: Project, recipe: Recipe) -> Selection:
    filtered = apply_filters(project, recipe)
    selection = Selection(notes=filtered.notes, detector=shared_detector(project, recipe.datasets))
    boxes = load_boxes(project, recipe.datasets)
    labels: set[str] = set()
    roots = {name: project.dataset(name).root for name in recipe.datasets}
    episodes_of: Counter[str] = Counter()
    gave_neutral: set[str] = set()
    for row, points in episode_rows(project, recipe.datasets):
        episodes_of[row["clip_id"]] += 1
        number = episodes_of[row["clip_id"]]
        labels.add(row["label"])
        try:
            if reason := filtered.reasons.get(row["clip_id"]) or row["left_out"]:
                raise LeftOut(reason)
            if selection.detector == "mtcnn" and row["clip_id"] not in boxes:
                raise LeftOut(UNTRACKED)
            frames_source, key_frames = frames_of(row, recipe.accept_suggestions)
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
                boxes=boxes.get(row["clip_id"]),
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
                raise LeftOut(UNCONFIRMED)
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
