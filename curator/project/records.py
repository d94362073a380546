"""The records that every step shares."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Side = Literal["both", "left", "right"]
Kind = Literal["video", "images"]
Detector = Literal["dlib", "mtcnn"]
"""Whose box a face is cropped to. dlib's crop is taken from the landmarks."""


@dataclass(frozen=True)
class DrawnBox:
    """A square that a person drew around the face, as shares of the upright frame's width and height."""

    frame: int
    x: float
    y: float
    side: float
    """A share of the width."""


@dataclass(frozen=True)
class View:
    """How to look at a clip: the clockwise turn that makes it upright, and the half that has the face."""

    rotation: int = 0
    side: Side = "both"
    box: DrawnBox | None = None


@dataclass(frozen=True)
class KeyFrames:
    """The frames that describe one episode of expression, counted from 0. Any may be missing."""

    neutral_frame: int | None = None
    onset_frame: int | None = None
    peak_frame: int | None = None
    peak_end_frame: int | None = None
    offset_frame: int | None = None


@dataclass(frozen=True)
class ActionUnit:
    unit: str
    intensity: int | None = None
    """From 1 to 5, which FACS writes as A to E. None where it was not scored."""


@dataclass(frozen=True)
class Phase:
    """The frame at which an action unit enters `neutral`, `onset`, `apex` or `offset`."""

    unit: str
    phase: str
    frame: int


@dataclass(frozen=True)
class Rating:
    """The mean score that a dataset's viewers gave a clip for one label."""

    label: str
    rating: float


@dataclass(frozen=True)
class Coding:
    """What a dataset says of a clip beyond its label."""

    action_units: Sequence[ActionUnit] = ()
    phases: Sequence[Phase] = ()
    ratings: Sequence[Rating] = ()


@dataclass(frozen=True)
class Footage:
    """Where a clip's pictures are, and what they were when indexed."""

    kind: Kind
    root: Path
    files: Sequence[str]
    content_hash: str
    times: Sequence[float]
    checksums: Sequence[int]
    """One for each frame of a video. They prove that a seek landed on the right frame."""

    @property
    def n_frames(self) -> int:
        return len(self.times)


@dataclass(frozen=True)
class Clip:
    """A video, a numbered image sequence, or one still."""

    dataset: str
    clip_id: str
    subject: str | None
    label: str | None
    key_frames: KeyFrames
    """The dataset's own annotation."""
    footage: Footage
    has_neutral: bool
    two_views: bool
    view: View | None
    """None where the view must be found from the face, and the clip is not tracked yet."""
    correction: str
    """What a person or the layout asks of the tracker, as JSON, or empty. Part of a track's key."""
    coding: Coding = field(default_factory=Coding)


@dataclass(frozen=True)
class Finding:
    """A problem with a file or clip."""

    check_name: str
    severity: Literal["error", "warning", "info"]
    message: str
    path: str | None = None
    clip_id: str | None = None
    other_clip_id: str | None = None
    """Where the problem lies between two clips."""
    frame: int | None = None
