"""Landmarks for a release's samples, a batch of clips at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from curator.exchange.releases.clips import Viewed, refuse_misfits
from curator.exchange.releases.rows import ReleasedSample
from curator.faces.clip_tracking import TrackedClip, track_clip
from curator.faces.geometry import Points, aligned, is_found
from curator.faces.landmark_model import landmark_model_path
from curator.faces.track_files import replace_tracks
from curator.faces.tracks import load_tracks
from curator.media.pictures import UnreadableMedia
from curator.project.clips import select_clips
from curator.project.executor import core_count, in_processes
from curator.project.folder import Project
from curator.project.progress import Progress
from curator.project.records import Clip, Finding, Footage, KeyFrames

FRAMES_AT_ONCE = 50_000
FRAMES_WORTH_A_WORKER = 300


@dataclass(frozen=True)
class TrackedSample:
    released: ReleasedSample
    footage: Footage
    points: Points
    """(frames of the span, 68, 2)"""
    reference_points: Points


def with_landmarks(
    project: Project, samples: Sequence[ReleasedSample], clips: Mapping[str, Viewed], progress: Progress
) -> Iterator[TrackedSample]:
    """In the order of the samples."""
    by_clip = ((clips[id], list(some)) for id, some in groupby(samples, lambda sample: sample.clip_id))
    done = 0
    for batch in in_batches(by_clip, lambda pair: pair[0].footage.n_frames):
        wanted = {clip.clip_id: clip for clip, _ in batch}
        tracks = _tracks(project, list(wanted.values()), partial(_report, progress, done, len(clips)))
        done += len(wanted)
        refuse_misfits([f"No face was found in {id!r}." for id in wanted if not is_found(tracks[id]).any()])
        for clip, some in batch:
            yield from _cut(some, clip.footage, tracks[clip.clip_id])


def in_batches[Item](items: Iterable[Item], frames_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, frames = [], 0
    for item in items:
        batch.append(item)
        if (frames := frames + frames_of(item)) >= FRAMES_AT_ONCE:
            yield batch
            batch, frames = [], 0
    if batch:
        yield batch


def _report(progress: Progress, before: int, total: int, done: int) -> None:
    progress("Tracking", before + done, total)


def _cut(samples: Sequence[ReleasedSample], footage: Footage, points: Points) -> Iterator[TrackedSample]:
    found = np.flatnonzero(is_found(points))
    # The maker's landmarks may have come from another tracker, which found a face in more frames.
    filled = points[found[np.searchsorted(found, np.arange(len(points))).clip(max=len(found) - 1)]]
    needs_median = any(sample.reference == "median" for sample in samples)
    median = np.median(aligned(points[found]), axis=0) if needs_median else filled[0]
    for sample in samples:
        reference = median if sample.reference == "median" else filled[sample.neutral_frame or 0]
        yield TrackedSample(sample, footage, filled[sample.first_frame : sample.last_frame + 1], reference)


def _tracks(project: Project, wanted: Sequence[Viewed], report: Callable[[int], None]) -> dict[str, Points]:
    """By clip id. The project's own tracks serve where their view is the same, and are never replaced."""
    hashes = [each.footage.content_hash for each in wanted]
    clips = select_clips(project, "content_hash IN (SELECT unnest(?::VARCHAR[]))", [hashes])
    own = {(clip.dataset, clip.footage.content_hash): clip for clip in clips}
    tracks = load_tracks(project, own.values())
    points, todo, to_keep = {}, [], dict[str, list[str]]()
    for each in wanted:
        clip = own.get((each.dataset, each.footage.content_hash))
        if clip and clip.view == each.view and clip.clip_id in tracks:
            points[each.clip_id] = tracks[clip.clip_id].points
            continue
        if clip and clip.view in (None, each.view):
            to_keep.setdefault(each.dataset, []).append(each.clip_id)
        bare = Clip(each.dataset, each.clip_id, None, None, KeyFrames(), each.footage, True, False, None, "")
        todo.append(replace(clip or bare, clip_id=each.clip_id, footage=each.footage, view=each.view))

    new = {}
    for clip_id, tracked in _track(todo) if todo else ():
        new[clip_id], points[clip_id] = tracked, tracked.points
        report(len(points))
    for dataset, clip_ids in to_keep.items():
        with project.working_on("dataset", dataset):
            replace_tracks(project, dataset, [new[clip_id] for clip_id in clip_ids])
    return points


def _track(clips: Sequence[Clip]) -> Iterator[tuple[str, TrackedClip]]:
    workers = min(core_count(), 1 + sum(clip.footage.n_frames for clip in clips) // FRAMES_WORTH_A_WORKER)
    for clip_id, result in in_processes(partial(_track_named, landmark_model_path()), clips, workers):
        if isinstance(result, Finding):
            raise UnreadableMedia(f"{result.message} No set was written.")
        yield clip_id, result


def _track_named(model: Path, clip: Clip) -> tuple[str, TrackedClip | Finding]:
    return clip.clip_id, track_clip(model, clip)
