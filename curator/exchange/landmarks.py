"""Landmarks from other tools' files, in place of tracking."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from curator.datasets.listing import list_files, name_of
from curator.exchange.ckplus_landmarks import LANDMARKS_FILE, ckplus_sources
from curator.exchange.landmark_sources import Source, track_of, two_files
from curator.exchange.openface import openface_source, openface_sources
from curator.faces.clip_tracking import TrackedClip
from curator.faces.geometry import is_found
from curator.faces.track_files import replace_tracks
from curator.faces.tracking import TrackCounts
from curator.project.clips import find_clip, select_clips
from curator.project.errors import CuratorError
from curator.project.files import is_there
from curator.project.folder import Project
from curator.project.progress import Progress, silent
from curator.project.records import Clip

TABLE_EXTENSIONS = (".csv", ".tsv", ".xlsx")
PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class ImportedLandmarks(TrackCounts):
    skipped: list[str]
    """The files that belong to no clip or image."""

    def in_words(self) -> str:
        done = f"{self.dataset}: imported {self.summary}."
        if not self.skipped:
            return done
        return f"{done} Skipped {len(self.skipped):,} files that match no clip or image, such as {self.skipped[0]}."


def import_landmarks(
    project: Project,
    dataset: str,
    path: Path | None = None,
    *,
    clip_id: str | None = None,
    progress: Progress = silent,
) -> ImportedLandmarks:
    """Replaces the tracks of the clips that have files in `path`: all of them, or none.

    `path` is a file or a folder; by default, CK+'s files in the dataset's own folder. With `clip_id` only
    that clip is imported, and one OpenFace file may have any name.
    """
    root = project.dataset(dataset).root
    files = _files_in(path or root, tables=path is not None)
    with project.working_on("dataset", dataset):
        clips = _clips(project, dataset, clip_id)
        sources = _sources(files, clips, is_named=clip_id is not None)
        if not sources:
            raise CuratorError(
                f"{files[0].name} matches no clip of {clip_id or dataset} by its name"
                f"{', nor does any other file there' if len(files) > 1 else ''}. Name each file as its clip's "
                f"is, such as {name_of(clips[0].clip_id)}.csv, or give one file with --clip CLIP_ID."
            )
        tracks = _tracks(sources, progress)
        replace_tracks(project, dataset, tracks)
    used = {file for source in sources for file in source.paths}
    return ImportedLandmarks(
        dataset,
        clips=len(tracks),
        frames=sum(len(track.points) for track in tracks),
        frames_without_face=sum(int((~is_found(track.points)).sum()) for track in tracks),
        clips_with_several_faces=sum(track.most_faces > 1 for track in tracks),
        skipped=[] if clip_id else [file.name for file in files if file not in used],
    )


def _files_in(path: Path, *, tables: bool) -> list[Path]:
    if path.is_file():
        return [path]
    if not is_there(path):
        raise CuratorError(f"{path} does not exist. Give an OpenFace CSV, or a folder of landmark files.")
    if files := [
        path / file
        for file in sorted(list_files(path).files)
        if LANDMARKS_FILE.fullmatch(name_of(file)) or (tables and file.lower().endswith(TABLE_EXTENSIONS))
    ]:
        return files
    raise CuratorError(
        f"{path} holds no {'OpenFace CSV and no ' if tables else ''}CK+ file such as "
        "S005_001_00000001_landmarks.txt. Give the file or folder that has the landmarks."
    )


def _clips(project: Project, dataset: str, clip_id: str | None) -> list[Clip]:
    if clip_id is None:
        return list(select_clips(project, "dataset = ?", [dataset]))
    if (clip := find_clip(project, clip_id)).dataset != dataset:
        raise CuratorError(f"{clip_id} is not in {dataset}. Give --dataset {clip.dataset}.")
    return [clip]


def _sources(files: Sequence[Path], clips: Sequence[Clip], *, is_named: bool) -> list[Source]:
    tables = [file for file in files if not LANDMARKS_FILE.fullmatch(file.name)]
    if is_named and tables and len(files) == 1:
        return [openface_source(files[0], clips[0])]
    by_clip: dict[str, Source] = {}
    sources = [*ckplus_sources(files, clips), *openface_sources(tables, clips)]
    for source in sources:
        if (other := by_clip.setdefault(source.clip.clip_id, source)) is not source:
            raise two_files(other.paths[0], source.paths[0])
    return sources


def _tracks(sources: Sequence[Source], progress: Progress) -> list[TrackedClip]:
    tracks, problems = [], []
    for done, source in enumerate(sources, 1):
        try:
            tracks.append(track_of(source))
        except CuratorError as error:
            problems.append(str(error))
        progress("Reading landmarks", done, len(sources))
    if problems:
        more = [f"And {len(problems) - PROBLEMS_SHOWN:,} more."] if problems[PROBLEMS_SHOWN:] else []
        raise CuratorError("\n".join([*problems[:PROBLEMS_SHOWN], *more, "Nothing was imported."]))
    return tracks
