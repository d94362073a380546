"""A small picture of a clip, for walls of many."""

from curator.faces.orientation import view_of
from curator.faces.tracks import load_tracks
from curator.faces.usable_episodes import surest
from curator.media.frames import read_frame
from curator.media.pictures import as_jpeg, shrunk
from curator.project.clips import find_clip
from curator.project.database import narrowed_to
from curator.project.folder import Project
from curator.project.records import Clip

LONGEST_SIDE = 256


def thumbnail(project: Project, clip_id: str, frame: int | None = None) -> bytes:
    """A JPEG of this frame, or else of the dataset's peak, the surest suggested peak, or the middle."""
    clip = find_clip(project, clip_id)
    frame = min(_telling_frame(project, clip) if frame is None else frame, clip.footage.n_frames - 1)
    return as_jpeg(shrunk(read_frame(clip.footage, view_of(clip), frame), LONGEST_SIDE))


def _telling_frame(project: Project, clip: Clip) -> int:
    if clip.key_frames.peak_frame is not None:
        return clip.key_frames.peak_frame
    with narrowed_to(project, [clip.footage.content_hash]):
        tracks = load_tracks(project, [clip])
    for track in tracks.values():
        if track.suggestions:
            return int(surest(track.suggestions)["peak_frame"] or 0)
    return clip.footage.n_frames // 2
