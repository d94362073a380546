"""Tracking every clip that has no track yet, on all cores or on a cluster."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched

from curator.faces.boxes import box_clip, boxes_to_arrow, choose_detector, detector_of
from curator.faces.clip_tracking import track_clip
from curator.faces.geometry import Points, is_found
from curator.faces.landmark_model import landmark_model_path
from curator.faces.mtcnn import refuse_if_missing
from curator.faces.track_files import CLIPS_PER_ROW_GROUP, saving, tracks_to_arrow
from curator.faces.tracks import load_tracks
from curator.media.pictures import UnreadableMedia
from curator.project.clips import select_clips
from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.executor import Processes, core_count
from curator.project.findings import save_findings
from curator.project.folder import Project
from curator.project.progress import Progress, silent
from curator.project.records import Clip, Detector, Finding

# Copies of one file share a track.
_UNTRACKED = """clip_id IN (SELECT min(clip_id) FROM clip_records WHERE dataset = ? AND n_found IS NULL
                            GROUP BY content_hash, correction)"""
_UNBOXED = """clip_id IN (SELECT min(clip_id) FROM corrected_clips ANTI JOIN boxes USING (clip_id)
                          WHERE dataset = ? GROUP BY content_hash, correction)"""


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
    detector: Detector
    boxed_clips: int
    """Those given MTCNN's boxes by this call."""
    frames_without_box: int
    """Of their frames that have landmarks."""

    @property
    def crop_summary(self) -> str:
        boxed = f". It looked at {self.boxed_clips:,} clips, and missed the face in {self.frames_without_box:,} frames"
        return f"new sets get the crop of {self.detector}" + boxed * bool(self.boxed_clips)


@dataclass(frozen=True)
class Todo:
    """The clips and frames that lack landmarks, and those that lack the boxes which their dataset asks for."""

    clips: int
    frames: int
    clips_to_box: int
    frames_to_box: int


def track_datasets(
    project: Project,
    dataset: str | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    detector: Detector | None = None,
    progress: Progress = silent,
) -> list[Tracked]:
    """Landmarks and suggestions for one dataset, or for all. Stopped early, it keeps the finished clips.

    A `detector` becomes the datasets' own. Without one, each keeps the one that it has.
    """
    names = [project.existing("dataset", dataset).name] if dataset else project.names("dataset")
    if not names:
        raise CuratorError(f"{project.folder} has no dataset to track. Add one with `curator index PATH`.")
    if detector:
        refuse_if_missing(detector)
        for name in names:
            with project.working_on("dataset", name):
                choose_detector(project, name, detector)
    todo = {name: left_to_track(project, name) for name in names}
    clips = sum(max(each.clips, each.clips_to_box) for each in todo.values())
    # A worker spends a second loading dlib's models, so the datasets share workers and none is spare.
    with Processes(min(workers or core_count(), max(clips, 1)), scheduler) as processes:
        return [_track_dataset(project, name, todo[name], processes, progress) for name in names]


def left_to_track(project: Project, dataset: str) -> Todo:
    def count(condition: str) -> list[int]:
        sql = f"SELECT count(*), coalesce(sum(n_frames), 0)::BIGINT FROM stored_clips WHERE {condition}"
        return list(query_rows(project, sql, [dataset])[0].values())

    return Todo(
        *count(_UNTRACKED), *(count(_UNBOXED) if detector_of(project, dataset) == "mtcnn" else (0, 0))
    )


def track_one(project: Project, clip: Clip) -> None:
    """Tracks one clip in this process, as after its view was corrected."""
    with project.working_on("dataset", clip.dataset):
        if load_tracks(project, [clip]):
            return
        folder = project.path("dataset", clip.dataset)
        with saving(folder / "tracks", partial(tracks_to_arrow, folder)) as save:
            save(track := _unless_unreadable(track_clip(landmark_model_path(), clip)))
        if detector_of(project, clip.dataset) == "mtcnn":
            with saving(folder / "boxes", partial(boxes_to_arrow, folder)) as save_boxes:
                save_boxes(_unless_unreadable(box_clip((replace(clip, view=track.view), track.points))))


def _track_dataset(
    project: Project, dataset: str, todo: Todo, processes: Processes, progress: Progress
) -> Tracked:
    folder = project.path("dataset", dataset)
    root = project.dataset(dataset).root
    findings: list[Finding] = []
    clips = frames = found = crowded = boxed_clips = boxed_frames = missed = 0
    with project.working_on("dataset", dataset):
        if todo.clips_to_box:
            refuse_if_missing("mtcnn")
        if todo.clips:
            progress(f"Tracking {dataset}", 0, todo.frames)
            model, untracked = landmark_model_path(), select_clips(project, _UNTRACKED, [dataset])
            tracks = processes.run(partial(track_clip, model), untracked, [root, model])
            with saving(folder / "tracks", partial(tracks_to_arrow, folder)) as save:
                for track in _sifted(tracks, findings):
                    save(track)
                    clips, frames = clips + 1, frames + len(track.points)
                    found += int(is_found(track.points).sum())
                    crowded += track.most_faces > 1
                    progress(f"Tracking {dataset}", frames, todo.frames)
        if todo.clips_to_box:
            with saving(folder / "boxes", partial(boxes_to_arrow, folder)) as save_boxes:
                for boxed in _sifted(processes.run(box_clip, _to_box(project, dataset), [root]), findings):
                    save_boxes(boxed)
                    boxed_clips, boxed_frames = boxed_clips + 1, boxed_frames + len(boxed.boxes)
                    missed += boxed.missed
                    progress(f"Finding MTCNN's boxes in {dataset}", boxed_frames, todo.frames_to_box)
        save_findings(project, dataset, "track", findings)
    if findings and not root.exists():
        raise CuratorError(findings[0].message)
    detector = detector_of(project, dataset)
    return Tracked(dataset, clips, frames, frames - found, crowded, findings, detector, boxed_clips, missed)


def _to_box(project: Project, dataset: str) -> Iterator[tuple[Clip, Points]]:
    clips = select_clips(project, _UNBOXED, [dataset])
    for some in batched(clips, CLIPS_PER_ROW_GROUP, strict=False):
        tracks = load_tracks(project, some)
        yield from ((clip, tracks[clip.clip_id].points) for clip in some if clip.clip_id in tracks)


def _sifted[Done](results: Iterable[Done | Finding], findings: list[Finding]) -> Iterator[Done]:
    for result in results:
        if isinstance(result, Finding):
            findings.append(result)
        else:
            yield result


def _unless_unreadable[Done](result: Done | Finding) -> Done:
    if isinstance(result, Finding):
        raise UnreadableMedia(result.message)
    return result
