"""A sample, and how a set stores it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from curator.faces.geometry import Affine, Points
from curator.faces.tracks import points_from_arrow
from curator.project.clips import footage_from_row
from curator.project.records import Footage, View
from curator.project.schemas import SAMPLES

ARRAYS = ("points", "reference_points", "crop")
ROSTER = ["sample_id", "dataset", "clip_id", "subject", "label", "content_hash"]
"""The columns of a roster: a table with all that folds need to know of each sample."""

Reference = Literal["neutral", "median", "none"]
Renamed = dict[tuple[str, str], list[str]]
"""By dataset and content hash, the files of footage that has other names than it had when the set was made."""


@dataclass(frozen=True)
class Sample:
    sample_id: str
    dataset: str
    clip_id: str
    subject: str | None
    """DATASET/ID, since two datasets can use one id for different people."""
    label: str
    label_source: str
    frames_source: str
    peak_frame: int
    first_frame: int
    last_frame: int
    """With `first_frame`, the span that windows may use."""
    reference: Reference
    neutral_frame: int | None
    points: Points
    """(frames of the span, 68, 2)"""
    reference_points: Points
    """(68, 2): the face at rest, which for a still is all that there is."""
    crop: Affine
    """From the upright frame's pixels to the unit square."""
    width: int
    height: int
    view: View
    footage: Footage


def samples_from_arrow(
    table: pa.Table, roots: Mapping[str, Path], renamed: Renamed | None = None
) -> Iterator[Sample]:
    plain = [name for name in Sample.__annotations__ if name in SAMPLES.names and name not in ARRAYS]
    for batch in table.to_batches(1024):
        for row, points in zip(batch.drop_columns(["points"]).to_pylist(), batch["points"], strict=True):
            if renamed:
                row["files"] = renamed.get((row["dataset"], row["content_hash"]), row["files"])
            yield Sample(
                **{name: row[name] for name in plain},
                crop=np.reshape(row["crop"], (2, 3)),
                points=points_from_arrow(points.values),
                reference_points=np.array(row["reference_points"], np.float32).reshape(68, 2),
                view=View(row["rotation"], row["side"]),
                footage=footage_from_row(row, roots[row["dataset"]]),
            )
