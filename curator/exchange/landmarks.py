"""Landmarks from other tools' files, in place of tracking."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from curator.datasets.listing import folder_of, list_files, name_of, without_extension
from curator.exchange.ckplus_landmarks import IMAGE_FILE, LANDMARKS_FILE, frame_key, read_ckplus_landmarks
from curator.exchange.openface import read_openface
from curator.faces.clip_tracking import TrackedClip, with_suggestions
from curator.faces.following import Followed
from curator.faces.geometry import Points, is_found
from curator.faces.orientation import view_of
from curator.faces.placing import in_upright_frame
from curator.faces.tracking import TrackCounts, replace_tracks
from curator.media.frames import read_frame
from curator.project.clips import find_clip, select_clips
from curator.project.errors import CuratorError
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


@dataclass(frozen=True)
class _OpenFaceFile:
    clip: Clip
    path: Path
    detector = "openface"

    @property
    def paths(self) -> list[Path]:
        return [self.path]

    def faces(self) -> list[Points]:
        return read_openface(self.path, self.clip.clip_id, self.clip.footage.n_frames)


@dataclass(frozen=True)
class _CkplusFiles:
    clip: Clip
    by_frame: dict[int, Path]
    detector = "ckplus"

    @property
    def paths(self) -> list[Path]:
        return list(self.by_frame.values())

    def faces(self) -> list[Points]:
        points = _no_face(self.clip)
        for frame, path in self.by_frame.items():
            points[frame] = read_ckplus_landmarks(path)
        return [points]


_Source = _OpenFaceFile | _CkplusFiles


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
    if not path.is_dir():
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


def _sources(files: Sequence[Path], clips: Sequence[Clip], *, is_named: bool) -> list[_Source]:
    tables = [file for file in files if not LANDMARKS_FILE.fullmatch(file.name)]
    if is_named and tables and len(files) == 1:
        return [_OpenFaceFile(clips[0], files[0])]
    by_clip: dict[str, _Source] = {}
    sources: list[_Source] = [*_ckplus_sources(files, clips), *_openface_sources(tables, clips)]
    for source in sources:
        if (other := by_clip.setdefault(source.clip.clip_id, source)) is not source:
            raise _two_files(other.paths[0], source.paths[0])
    return sources


def _ckplus_sources(files: Sequence[Path], clips: Sequence[Clip]) -> Iterator[_CkplusFiles]:
    by_key: dict[object, Path] = {}
    for file in files:
        if (key := frame_key(LANDMARKS_FILE, file.name)) and by_key.setdefault(key, file) != file:
            raise _two_files(by_key[key], file)
    for clip in clips:
        keys = (frame_key(IMAGE_FILE, name_of(file)) for file in clip.footage.files)
        if by_frame := {frame: by_key[key] for frame, key in enumerate(keys) if key in by_key}:
            yield _CkplusFiles(clip, by_frame)


def _openface_sources(files: Sequence[Path], clips: Sequence[Clip]) -> Iterator[_OpenFaceFile]:
    """Where clips share a name, a file's folders must tell which is meant."""
    by_ending: dict[tuple[str, ...], dict[str, Clip]] = defaultdict(dict)
    for clip in clips if files else []:
        first, *others = clip.footage.files
        # OpenFace names its output after the video, or after the folder of a sequence.
        for name in (clip.clip_id, folder_of(first) if others else without_extension(first), first):
            for ending in _endings(PurePosixPath(name).parts):
                by_ending[ending][clip.clip_id] = clip
    for file in files:
        endings = _endings([*file.absolute().parent.parts, file.stem])
        matches = next((list(by_ending[ending].values()) for ending in endings if ending in by_ending), [])
        if len(matches) > 1:
            raise CuratorError(
                f"{file} may belong to {matches[0].clip_id} or to {matches[1].clip_id}. Put the files in "
                "folders named as the dataset's are, or give one file with --clip CLIP_ID."
            )
        yield from (_OpenFaceFile(clip, file) for clip in matches)


def _endings(parts: Sequence[str]) -> list[tuple[str, ...]]:
    """Longest first."""
    return [tuple(part.casefold() for part in parts[start:]) for start in range(len(parts))]


def _two_files(first: Path, second: Path) -> CuratorError:
    return CuratorError(f"{first} and {second} describe the same frames. Give a folder that holds only one.")


def _tracks(sources: Sequence[_Source], progress: Progress) -> list[TrackedClip]:
    tracks, problems = [], []
    for done, source in enumerate(sources, 1):
        try:
            tracks.append(_track(source))
        except CuratorError as error:
            problems.append(str(error))
        progress("Reading landmarks", done, len(sources))
    if problems:
        more = [f"And {len(problems) - PROBLEMS_SHOWN:,} more."] if problems[PROBLEMS_SHOWN:] else []
        raise CuratorError("\n".join([*problems[:PROBLEMS_SHOWN], *more, "Nothing was imported."]))
    return tracks


def _track(source: _Source) -> TrackedClip:
    """Of several faces, the one that is in most frames, and then the largest."""
    clip, found = source.clip, source.faces()
    view = view_of(clip)
    height, width = read_frame(clip.footage, view, 0, grey=True).shape
    faces = [in_upright_frame(face, clip.footage, view, (width, height)) for face in found]
    centres = [np.nanmedian(face.mean(1), 0) for face in faces]
    if faces and not any(0 <= x < width and 0 <= y < height for x, y in centres):
        raise CuratorError(
            f"{source.paths[0].name}: its face lies outside {clip.clip_id}, which is {width}×{height}. "
            "These landmarks were found in other pictures, or at another size."
        )
    sides = ["left" if x < width / 2 else "right" for x, _ in centres]
    faces = [face for face, side in zip(faces, sides, strict=True) if view.side in ("both", side)]
    points = max(
        faces, key=lambda f: (is_found(f).sum(), np.nanmean(f[..., 0].std(1))), default=_no_face(clip)
    )
    most_faces = int(np.max(sum(is_found(face).astype(int) for face in faces)))
    return with_suggestions(clip, view, (width, height), Followed(points, most_faces), source.detector)


def _no_face(clip: Clip) -> Points:
    return np.full((clip.footage.n_frames, 68, 2), np.nan, np.float32)
