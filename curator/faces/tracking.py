"""Tracking every clip that has no track yet, on all cores."""

import time
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from curator.faces.clip_tracking import TrackedClip, track_clip
from curator.faces.geometry import is_found
from curator.faces.landmark_model import landmark_model_path
from curator.faces.tracks import load_tracks, points_to_arrow
from curator.media.pictures import UnreadableMedia
from curator.project.clips import select_clips
from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.executor import Processes, core_count
from curator.project.files import read_parquet, write_parquet, written_whole
from curator.project.findings import save_findings
from curator.project.folder import Project
from curator.project.progress import Progress, silent
from curator.project.records import Clip, Finding
from curator.project.schemas import TRACKS

SAVE_EVERY_S = 3
CLIPS_PER_ROW_GROUP = 64

# Copies of one file share a track.
_UNTRACKED = """clip_id IN (SELECT min(clip_id) FROM clip_records WHERE dataset = ? AND n_found IS NULL
                            GROUP BY content_hash, correction)"""


@dataclass(frozen=True)
class TrackCounts:
    dataset: str
    clips: int
    """Those given a track by this call."""
    frames: int
    frames_without_face: int
    clips_with_several_faces: int

    @property
    def summary(self) -> str:
        counts = f"{self.clips:,} clips, {self.frames:,} frames, {self.frames_without_face:,} without a face"
        several = f". Clips with several faces, of which one was followed: {self.clips_with_several_faces:,}"
        return counts + several if self.clips_with_several_faces else counts


@dataclass(frozen=True)
class Tracked(TrackCounts):
    findings: list[Finding]


def track_datasets(
    project: Project, dataset: str | None = None, *, workers: int | None = None, progress: Progress = silent
) -> list[Tracked]:
    """Landmarks and suggestions for one dataset, or for all. Stopped early, it keeps the finished clips."""
    names = [project.existing("dataset", dataset).name] if dataset else project.names("dataset")
    if not names:
        raise CuratorError(f"{project.folder} has no dataset to track. Add one with `curator index PATH`.")
    (todo,) = query_rows(
        project, "SELECT count(*) AS clips FROM clip_records WHERE dataset IN ? AND n_found IS NULL", [names]
    )
    # A worker spends a second loading dlib's models, so the datasets share workers and none is spare.
    with Processes(min(workers or core_count(), max(todo["clips"], 1))) as processes:
        return [_track_dataset(project, name, processes, progress) for name in names]


def track_one(project: Project, clip: Clip) -> None:
    """Tracks one clip in this process, as after its view was corrected."""
    with project.working_on("dataset", clip.dataset):
        if load_tracks(project, [clip]):
            return
        result = track_clip(landmark_model_path(), clip)
        if isinstance(result, Finding):
            raise UnreadableMedia(result.message)
        with _TrackWriter(project.path("dataset", clip.dataset)) as writer:
            writer.add(result)


def replace_tracks(project: Project, dataset: str, clips: Sequence[TrackedClip]) -> None:
    """Stores these tracks in place of their clips' old ones. The caller holds the dataset's lock."""
    folder = project.path("dataset", dataset)
    by_key = {(clip.content_hash, clip.correction): clip for clip in clips}
    emptied = []
    # Everything is written before anything is renamed, and the new file last: a clip never has two tracks.
    with ExitStack() as renames:
        new = renames.enter_context(written_whole(_new_file(folder)))
        write_parquet(new, _table(folder, list(by_key.values())), CLIPS_PER_ROW_GROUP)
        for path in sorted(folder.glob("tracks/*.parquet")):
            old = read_parquet(path)
            keys = zip(old["content_hash"].to_pylist(), old["correction"].to_pylist(), strict=True)
            kept = [key not in by_key for key in keys]
            if not all(kept):
                write_parquet(
                    renames.enter_context(written_whole(path)), old.filter(kept), CLIPS_PER_ROW_GROUP
                )
            if not any(kept):
                emptied.append(path)
    for path in emptied:
        path.unlink()


def _track_dataset(project: Project, dataset: str, processes: Processes, progress: Progress) -> Tracked:
    with project.working_on("dataset", dataset):
        (todo,) = query_rows(
            project,
            f"SELECT count(*) AS clips, sum(n_frames)::BIGINT AS frames FROM stored_clips WHERE {_UNTRACKED}",
            [dataset],
        )
        findings: list[Finding] = []
        clips = frames = found = crowded = 0
        if todo["clips"]:
            progress(f"Tracking {dataset}", 0, todo["frames"])
            work = partial(track_clip, landmark_model_path())
            tasks = select_clips(project, _UNTRACKED, [dataset])
            with _TrackWriter(project.path("dataset", dataset)) as writer:
                for result in processes.run(work, tasks):
                    if isinstance(result, Finding):
                        findings.append(result)
                        continue
                    writer.add(result)
                    clips, frames = clips + 1, frames + len(result.points)
                    found += int(is_found(result.points).sum())
                    crowded += result.most_faces > 1
                    progress(f"Tracking {dataset}", frames, todo["frames"])
        save_findings(project, dataset, "track", findings)
    if findings and not project.dataset(dataset).root.exists():
        raise CuratorError(findings[0].message)
    return Tracked(dataset, clips, frames, frames - found, crowded, findings)


class _TrackWriter:
    """Saves finished clips every few seconds, each time to a new file."""

    def __init__(self, dataset_folder: Path) -> None:
        self._folder = dataset_folder
        self._unsaved: list[TrackedClip] = []
        self._saved_at = time.monotonic()

    def __enter__(self) -> "_TrackWriter":
        return self

    def __exit__(self, *error: object) -> None:
        self._save()

    def add(self, clip: TrackedClip) -> None:
        self._unsaved.append(clip)
        if time.monotonic() - self._saved_at > SAVE_EVERY_S:
            self._save()

    def _save(self) -> None:
        clips, self._unsaved, self._saved_at = self._unsaved, [], time.monotonic()
        if clips:
            write_parquet(_new_file(self._folder), _table(self._folder, clips), CLIPS_PER_ROW_GROUP)


def _new_file(dataset_folder: Path) -> Path:
    return dataset_folder / "tracks" / f"{uuid.uuid4().hex}.parquet"


def _table(dataset_folder: Path, clips: Sequence[TrackedClip]) -> pa.Table:
    columns = {
        "dataset": [dataset_folder.name] * len(clips),
        "content_hash": [clip.content_hash for clip in clips],
        "correction": [clip.correction for clip in clips],
        "detector": [clip.detector for clip in clips],
        "rotation": [clip.view.rotation for clip in clips],
        "side": [clip.view.side for clip in clips],
        "width": [clip.width for clip in clips],
        "height": [clip.height for clip in clips],
        "n_found": [int(is_found(clip.points).sum()) for clip in clips],
        "most_faces": [clip.most_faces for clip in clips],
        "points": points_to_arrow([clip.points for clip in clips]),
        "movement": [pa.array(clip.proposal.movement, pa.float32(), from_pandas=True) for clip in clips],
        "suggestions": [[vars(episode) for episode in clip.proposal.episodes] for clip in clips],
    }
    return pa.table(columns, schema=TRACKS)
