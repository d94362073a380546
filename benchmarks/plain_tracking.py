"""The scripts that tracking is measured against. A clip is a video, or a folder of PNG files."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import av
import cv2
import dlib
import numpy as np

from curator.faces.following import load_predictor
from curator.faces.landmark_model import landmark_model_path


def real_data() -> Path:
    if not (folder := os.environ.get("CURATOR_TEST_DATA")):
        raise SystemExit("Set CURATOR_TEST_DATA to the folder that holds london, grid and cremad.")
    return Path(folder)


def small_videos() -> list[Path]:
    """People speaking, at 360×288 and 480×360."""
    return sorted([*real_data().glob("grid/*.mpg"), *real_data().glob("cremad/*.flv")])


def detect_in_every_frame(clip: Path) -> tuple[Path, np.ndarray]:
    """The clip, and its (frames, 68, 2) landmarks."""
    points = []
    for grey in _greys(clip):
        faces = _detector()(grey, 0)
        points.append(_predicted(grey, faces[0]) if faces else np.full((68, 2), np.nan))
    return clip, np.array(points)


def predict_alone(task: tuple[Path, list[int]]) -> None:
    """Decodes a clip and runs the predictor in a given box, with no detector."""
    clip, corners = task
    for grey in _greys(clip):
        _predicted(grey, dlib.rectangle(*corners))


def _greys(clip: Path) -> Iterator[np.ndarray]:
    if clip.is_dir():
        yield from (np.asarray(cv2.imread(path, cv2.IMREAD_GRAYSCALE)) for path in sorted(clip.iterdir()))
        return
    with av.open(str(clip)) as container:
        for frame in container.decode(video=0):
            yield np.ascontiguousarray(frame.to_ndarray(format="gray"))


def _predicted(grey: np.ndarray, face: dlib.rectangle) -> np.ndarray:
    shape = load_predictor(landmark_model_path())(grey, face)
    return np.array([(point.x, point.y) for point in shape.parts()])


@cache
def _detector() -> dlib.fhog_object_detector:
    return dlib.get_frontal_face_detector()
