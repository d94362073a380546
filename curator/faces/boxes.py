"""Whose crop a dataset has, and how MTCNN's boxes are stored. They lie beside the landmarks, which they leave alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from curator.faces.geometry import Boxes, Points
from curator.faces.mtcnn import find_boxes
from curator.media.pictures import UnreadableMedia
from curator.project.database import query
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.records import Clip, Detector, Finding, View
from curator.project.schemas import BOXES

USES_MTCNN = "uses-mtcnn"
"""An empty file in the dataset's folder."""


@dataclass(frozen=True)
class BoxedClip:
    content_hash: str
    correction: str
    boxes: Boxes
    missed: int
    """Frames that have landmarks and no box."""


def detector_of(project: Project, dataset: str) -> Detector:
    return "mtcnn" if (project.path("dataset", dataset) / USES_MTCNN).exists() else "dlib"


def choose_detector(project: Project, dataset: str, detector: Detector) -> None:
    """The boxes are kept, so that going back to them costs nothing."""
    file = project.path("dataset", dataset) / USES_MTCNN
    if detector == "mtcnn":
        file.touch()
    else:
        file.unlink(missing_ok=True)


def shared_detector(project: Project, datasets: Sequence[str]) -> Detector:
    by_detector = {detector_of(project, dataset): dataset for dataset in datasets}
    if len(by_detector) > 1:
        raise CuratorError(
            f"{by_detector['mtcnn']} has MTCNN's crop and {by_detector['dlib']} has dlib's, so a sample's crop "
            f"would give its dataset away. Make them alike: curator track {by_detector['dlib']} --detector mtcnn"
        )
    return next(iter(by_detector))


def box_clip(task: tuple[Clip, Points]) -> BoxedClip | Finding:
    clip, points = task
    try:
        boxes = find_boxes(clip.footage, clip.view or View(), points)
    except UnreadableMedia as error:
        return Finding("unreadable", "error", str(error), clip.footage.files[0], clip.clip_id)
    missed = np.isnan(boxes[:, 0]).sum() - np.isnan(points[:, 0, 0]).sum()
    return BoxedClip(clip.footage.content_hash, clip.correction, boxes, int(missed))


def boxes_to_arrow(dataset_folder: Path, clips: Sequence[BoxedClip]) -> pa.Table:
    rows = [{"dataset": dataset_folder.name, **vars(clip), "boxes": clip.boxes.ravel()} for clip in clips]
    return pa.Table.from_pylist(rows, BOXES)


def load_boxes(project: Project, datasets: Sequence[str]) -> dict[str, Boxes]:
    """By clip id, for those of the datasets that have MTCNN's crop."""
    chosen = [dataset for dataset in datasets if detector_of(project, dataset) == "mtcnn"]
    if not chosen:
        return {}
    table = query(project, "SELECT clip_id, boxes FROM boxes WHERE dataset IN ?", [chosen])
    rows = zip(table["clip_id"].to_pylist(), table["boxes"], strict=True)
    return {clip_id: boxes.values.to_numpy().reshape(-1, 4) for clip_id, boxes in rows}
