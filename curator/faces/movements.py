"""Each expression of a dataset as two faces: at its peak, and at rest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from curator.faces.geometry import RIGID, Points, aligned, is_found, similarity, transformed
from curator.faces.tracks import points_from_arrow
from curator.faces.usable_episodes import Row, episode_rows, frames_of
from curator.project.folder import Project
from curator.project.labels import NEUTRAL

NO_PEAK = "no peak frame is decided"
MOST_NEUTRAL_STILLS = 16


@dataclass(frozen=True)
class Movement:
    label: str
    peak: Points
    rest: Points
    """Both are (68, 2), in pixels."""
    reference: str
    """What stands for rest."""


def movements_in(
    project: Project, dataset: str, label: str | None, accept_suggestions: bool, left_out: Counter[str]
) -> Iterator[Movement]:
    """Of this label, or of all but neutral. Episodes that give none are counted in `left_out`, by reason."""
    neutrals: dict[str, list[Points]] = defaultdict(list)

    @cache
    def neutral_of(subject: str) -> Points | None:
        return resting_face(np.array(neutrals[subject])) if neutrals[subject] else None

    for row, stored in episode_rows(project, [dataset], neutral_first=True):
        if row["label"] == NEUTRAL:
            _, frames = frames_of(row, accept_suggestions=False)
            faces = neutrals[row["subject"]]
            if not row["left_out"] and frames.peak_frame is not None and len(faces) < MOST_NEUTRAL_STILLS:
                face = points_from_arrow(stored.values)[[frames.peak_frame]]
                faces.extend(face[is_found(face)])
        elif label in (None, row["label"]):
            found = row["left_out"] or _movement(
                row, points_from_arrow(stored.values), accept_suggestions, neutral_of
            )
            if isinstance(found, str):
                left_out[found] += 1
            else:
                yield found


def resting_face(frames: Points) -> Points:
    """The median shape of these frames, placed where the head is on average."""
    frames = frames[is_found(frames)]
    if len(frames) == 1:
        return frames[0]
    shape = np.median(aligned(frames), axis=0)
    return transformed(shape, similarity(shape[RIGID], frames.mean(0)[RIGID]))


def _movement(
    row: Row, points: Points, accept_suggestions: bool, neutral_of: Callable[[str], Points | None]
) -> Movement | str:
    """Or why there is none."""
    _, frames = frames_of(row, accept_suggestions)
    peak, neutral, found = frames.peak_frame, frames.neutral_frame, is_found(points)
    if peak is None:
        return NO_PEAK
    if not found[peak]:
        return "no face was found in the peak frame"
    if len(points) == 1:
        if row["subject"] is None:
            return "the still names no subject"
        if (rest := neutral_of(row["subject"])) is None:
            return "the still's subject has no neutral picture"
        return Movement(row["label"], points[peak], rest, "the same person's neutral")
    if found.sum() == 1:
        return "only the peak frame has a face"
    # A copy, so that the whole clip's landmarks need not be kept.
    face = points[peak].copy()
    if neutral is not None and neutral != peak and found[neutral]:
        return Movement(row["label"], face, points[neutral].copy(), "the neutral frame")
    return Movement(row["label"], face, resting_face(points), "the clip's median shape")
