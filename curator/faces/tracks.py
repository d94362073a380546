"""A clip's landmarks and suggestions, and how they are stored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from curator.faces.geometry import Points, is_found
from curator.project.database import query
from curator.project.folder import Project
from curator.project.records import Clip


@dataclass(frozen=True)
class Track:
    width: int
    height: int
    points: Points
    """(frames, 68, 2), in the upright frame's pixels."""
    movement: NDArray[np.floating]
    suggestions: list[dict[str, float | None]]


def load_tracks(project: Project, clips: Collection[Clip]) -> dict[str, Track]:
    """By clip id, for those that are tracked."""
    hashes = [clip.footage.content_hash for clip in clips]
    table = query(project, "FROM stored_tracks WHERE content_hash IN ?", [hashes])
    keys = table.select(["dataset", "content_hash", "correction"]).to_pylist()
    row_of = {tuple(key.values()): row for row, key in enumerate(keys)}
    return {
        clip.clip_id: Track(
            width=table["width"][row].as_py(),
            height=table["height"][row].as_py(),
            points=points_from_arrow(table["points"][row].values),
            movement=table["movement"][row].values.to_numpy(zero_copy_only=False),
            suggestions=table["suggestions"][row].as_py(),
        )
        for clip in clips
        if (row := row_of.get((clip.dataset, clip.footage.content_hash, clip.correction))) is not None
    }


def points_to_arrow(clips: Sequence[Points]) -> pa.ListArray:
    """A list of frames for each clip. A frame is 136 numbers, or none where it has no face."""
    frames = np.concatenate(clips)
    found = is_found(frames)
    values = pa.array(frames[found].astype(np.float32).ravel())
    by_frame = pa.ListArray.from_arrays(np.cumsum([0, *found * 136]), values)
    return pa.ListArray.from_arrays(np.cumsum([0, *map(len, clips)]), by_frame)


def points_from_arrow(frames: pa.ListArray) -> Points:
    points = np.full((len(frames), 68, 2), np.nan, np.float32)
    points[frames.value_lengths().to_numpy() > 0] = frames.flatten().to_numpy().reshape(-1, 68, 2)
    return points
