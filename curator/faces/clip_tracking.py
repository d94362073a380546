"""What a worker process does for one clip. It imports little, so that workers start quickly."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from curator.faces.detection import Box
from curator.faces.following import Followed, Hint, follow_person
from curator.faces.geometry import Points
from curator.faces.orientation import view_of
from curator.faces.suggestions import Proposal, suggest_frames
from curator.media.frames import read_frame, read_frames
from curator.media.pictures import UnreadableMedia
from curator.project.records import Clip, Finding, View


@dataclass(frozen=True)
class TrackedClip:
    content_hash: str
    correction: str
    view: View
    width: int
    height: int
    points: Points
    proposal: Proposal
    most_faces: int
    detector: str


def track_clip(model: Path, clip: Clip) -> TrackedClip | Finding:
    try:
        view = view_of(clip)
        frames = read_frames(clip.footage, view, grey=True)
        first = next(frames)
        followed = follow_person(chain([first], frames), view.side, model, _hint(clip, view))
    except UnreadableMedia as error:
        return Finding("unreadable", "error", str(error), clip.footage.files[0], clip.clip_id)
    height, width = first.shape
    return with_suggestions(clip, view, (width, height), followed, "dlib")


def with_suggestions(
    clip: Clip, view: View, size: tuple[int, int], followed: Followed, detector: str
) -> TrackedClip:
    """`size` is the upright frame's width and height."""
    proposal = suggest_frames(
        followed.points, clip.footage.times, has_neutral=clip.has_neutral, skin=followed.skin
    )
    key = clip.footage.content_hash, clip.correction
    return TrackedClip(*key, view, *size, followed.points, proposal, followed.most_faces, detector)


def _hint(clip: Clip, view: View) -> Hint | None:
    if not view.box:
        return None
    grey = read_frame(clip.footage, view, view.box.frame, grey=True)
    height, width = grey.shape
    return Hint(Box(view.box.x * width, view.box.y * height, view.box.side * width), grey)
