"""Each expression of a dataset as two faces: at its peak, and at rest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

from curator.datasets.copies import copy_groups
from curator.faces.geometry import RIGID, Points, aligned, is_found, similarity, transformed
from curator.faces.track_batches import Indices, track_batches
from curator.faces.usable_episodes import Row, episode_table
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
    episodes = episode_table(project, [dataset], accept_suggestions, copy_groups(project))
    told = episodes.select(["label", "left_out", "frames_source", "peak_frame"]).to_pandas()
    is_usable, is_neutral = told["left_out"].isna(), told["label"] == NEUTRAL
    is_wanted = ~is_neutral & (told["label"] == label if label else True)
    left_out.update(told["left_out"][is_wanted].value_counts(sort=False).to_dict())
    if unmarked := int((is_wanted & is_usable & told["peak_frame"].isna()).sum()):
        left_out[NO_PEAK] += unmarked
    is_usable &= told["peak_frame"].notna()

    def with_points(chosen: pd.Series) -> Iterator[tuple[Row, Points]]:
        return _with_points(project, dataset, episodes, np.flatnonzero(chosen & is_usable))

    # Only a still needs them, so a dataset of clips never reads its neutrals.
    neutrals = cache(
        lambda: _resting_faces(with_points(is_neutral & (told["frames_source"] != "suggestion")))
    )
    for row, points in with_points(is_wanted):
        found = _movement(row, points, neutrals)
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


def _with_points(
    project: Project, dataset: str, episodes: pa.Table, rows: Indices
) -> Iterator[tuple[Row, Points]]:
    """In the order in which their tracks are stored."""
    told = episodes.select(["subject", "label", "n_frames", "peak_frame", "neutral_frame"]).combine_chunks()
    for batch in track_batches(project, dataset, episodes, rows):
        for row, place, start in zip(
            told.take(batch.rows).to_pylist(), batch.rows, batch.starts, strict=True
        ):
            yield row | {"place": place}, batch.points[start : start + row["n_frames"]]


def _resting_faces(neutrals: Iterable[tuple[Row, Points]]) -> dict[str, Points]:
    """By subject, from the first of their neutrals."""
    faces: dict[str, dict[int, Points]] = defaultdict(dict)
    for row, points in neutrals:
        if is_found(face := points[row["peak_frame"]]):
            own = faces[row["subject"]]
            own[row["place"]] = face.copy()
            if len(own) > MOST_NEUTRAL_STILLS:
                del own[max(own)]
    return {subject: resting_face(np.array([*own.values()])) for subject, own in faces.items()}


def _movement(row: Row, points: Points, neutrals: Callable[[], Mapping[str, Points]]) -> Movement | str:
    """Or why there is none."""
    peak, neutral, found = row["peak_frame"], row["neutral_frame"], is_found(points)
    if not found[peak]:
        return "no face was found in the peak frame"
    if len(points) == 1:
        if row["subject"] is None:
            return "the still names no subject"
        if (rest := neutrals().get(row["subject"])) is None:
            return "the still's subject has no neutral picture"
        return Movement(row["label"], points[peak], rest, "the same person's neutral")
    if found.sum() == 1:
        return "only the peak frame has a face"
    # A copy, so that the whole clip's landmarks need not be kept.
    face = points[peak].copy()
    if neutral is not None and neutral != peak and found[neutral]:
        return Movement(row["label"], face, points[neutral].copy(), "the neutral frame")
    return Movement(row["label"], face, resting_face(points), "the clip's median shape")
