"""Clips out of the manifests."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from curator.project.database import query_batches
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.records import (
    ActionUnit,
    Clip,
    Coding,
    DrawnBox,
    Footage,
    KeyFrames,
    Phase,
    Rating,
    View,
)
from curator.project.schemas import FRAME_COLUMNS


def find_clip(project: Project, clip_id: str) -> Clip:
    for clip in select_clips(project, "clip_id = ?", [clip_id]):
        return clip
    raise CuratorError(
        f"There is no clip {clip_id!r}. An id is DATASET/NAME: "
        '`curator sql "SELECT clip_id FROM clips"` lists them.'
    )


def select_clips(project: Project, condition: str, parameters: Sequence[object]) -> Iterator[Clip]:
    datasets = project.settings().datasets
    for batch in query_batches(project, f"FROM clip_records WHERE {condition} ORDER BY clip_id", parameters):
        for row in batch.to_pylist():
            yield Clip(
                dataset=row["dataset"],
                clip_id=row["clip_id"],
                subject=row["subject"],
                label=row["label"],
                key_frames=KeyFrames(*(row[column] for column in FRAME_COLUMNS)),
                footage=footage_from_row(row, datasets[row["dataset"]].root),
                has_neutral=row["has_neutral"],
                two_views=row["two_views"],
                view=_view(row),
                correction=row["correction"],
                coding=_coding(row),
            )


def footage_from_row(row: Mapping[str, Any], root: Path) -> Footage:
    return Footage(row["kind"], root, row["files"], row["content_hash"], row["times"], row["checksums"])


def _coding(row: Mapping[str, Any]) -> Coding:
    return Coding(
        [ActionUnit(**unit) for unit in row["action_units"] or []],
        [Phase(**phase) for phase in row["phases"] or []],
        [Rating(**rating) for rating in row["ratings"] or []],
    )


def _view(row: Mapping[str, Any]) -> View | None:
    box = json.loads(row["correction"] or "{}").get("box")
    return None if row["rotation"] is None else View(row["rotation"], row["side"], box and DrawnBox(**box))
