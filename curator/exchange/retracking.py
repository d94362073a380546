"""Landmarks for a release's clips, seen as its maker saw them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from curator.faces.clip_tracking import TrackedClip, track_clip
from curator.faces.geometry import Points
from curator.faces.landmark_model import landmark_model_path
from curator.faces.tracking import replace_tracks
from curator.faces.tracks import load_tracks
from curator.media.pictures import UnreadableMedia
from curator.project.clips import select_clips
from curator.project.executor import core_count, in_processes
from curator.project.folder import Project
from curator.project.progress import Progress
from curator.project.records import Clip, Finding, Footage, KeyFrames, View

FRAMES_WORTH_A_WORKER = 300


@dataclass(frozen=True)
class Viewed:
    dataset: str
    clip_id: str
    footage: Footage
    view: View


def tracks_in_views(project: Project, wanted: Sequence[Viewed], progress: Progress) -> dict[str, Points]:
    """By clip id. The project's own tracks serve where their view is the same, and are never replaced."""
    datasets = sorted({each.dataset for each in wanted})
    own = {(c.dataset, c.footage.content_hash): c for c in select_clips(project, "dataset IN ?", [datasets])}
    tracks = load_tracks(project, own.values())
    points, todo, to_keep = {}, [], set()
    for each in wanted:
        clip = own.get((each.dataset, each.footage.content_hash))
        if clip and clip.view == each.view and clip.clip_id in tracks:
            points[each.clip_id] = tracks[clip.clip_id].points
            continue
        if clip and clip.view in (None, each.view):
            to_keep.add(each.clip_id)
        bare = Clip(each.dataset, each.clip_id, None, None, KeyFrames(), each.footage, True, False, None, "")
        todo.append(replace(clip or bare, clip_id=each.clip_id, footage=each.footage, view=each.view))

    new = _track(todo, progress) if todo else {}
    for dataset in datasets:
        if kept := [
            new[clip.clip_id] for clip in todo if clip.dataset == dataset and clip.clip_id in to_keep
        ]:
            with project.working_on("dataset", dataset):
                replace_tracks(project, dataset, kept)
    return points | {clip_id: tracked.points for clip_id, tracked in new.items()}


def _track(clips: Sequence[Clip], progress: Progress) -> dict[str, TrackedClip]:
    workers = min(core_count(), 1 + sum(clip.footage.n_frames for clip in clips) // FRAMES_WORTH_A_WORKER)
    tracked = {}
    for clip_id, result in in_processes(partial(_track_named, landmark_model_path()), clips, workers):
        if isinstance(result, Finding):
            raise UnreadableMedia(f"{result.message} No set was written.")
        tracked[clip_id] = result
        progress("Tracking", len(tracked), len(clips))
    return tracked


def _track_named(model: Path, clip: Clip) -> tuple[str, TrackedClip | Finding]:
    return clip.clip_id, track_clip(model, clip)
