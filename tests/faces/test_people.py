"""Tracking stays on one person and counts the others, and takes faces that are cropped already."""

from functools import cache

import cv2
import numpy as np
import pytest

from curator.datasets.indexing import index_dataset
from curator.faces.following import follow_face, follow_person
from curator.faces.geometry import is_found
from curator.faces.landmark_model import landmark_model_path
from curator.faces.tracking import track_datasets
from curator.media.images import read_image
from curator.media.pictures import resized
from curator.project.database import query_rows
from tests.faces.test_following import face, scenery

PLACE = 240
SCENES = {
    "lost while the other stays": ["Ab."] * 3 + [".b."] * 6 + ["Ab."] * 3,
    "lost while one who came later stays": ["A.."] * 2 + ["A.b"] * 2 + ["..b"] * 3 + ["A.b"] * 2,
    "back at another place": ["Ab."] * 2 + [".b."] * 2 + [".bA"] * 2,
    "the other takes their place": ["Ab."] * 2 + ["b.."] * 3 + ["bA."] * 2,
    "they swap places": ["Ab."] * 2 + ["bA."] * 2,
    "the other comes at the end": ["A.."] * 3 + ["Ab."],
}


@pytest.fixture(params=["drawn", "real"])
def portraits(request):
    """Two people at 240×300."""
    if request.param == "drawn":
        return [face(seed, (PLACE, 300)) for seed in (1, 2)]
    paths = sorted(request.getfixturevalue("real_data").glob("london/neutral*/*.jpg"))[:2]
    return [resized(read_image(path, grey=True)[60:610, 117:557], PLACE, 300) for path in paths]


@pytest.mark.parametrize("scene", SCENES)
def test_tracking_stays_on_one_person_and_counts_both(portraits, scene):
    smaller = np.pad(resized(portraits[1], 200, 250), [(25, 25), (20, 20)], "edge")
    tiles = {"A": portraits[0], "b": smaller, ".": np.full_like(smaller, 200)}
    frames = [np.hstack([tiles[who] for who in frame]) for frame in SCENES[scene]]
    followed = follow_person(frames, "both", landmark_model_path())
    places = np.nan_to_num(followed.points[:, 30, 0] // PLACE, nan=-1)
    assert (places.tolist(), followed.most_faces) == ([frame.find("A") for frame in SCENES[scene]], 2)


@cache
def pair():
    return np.hstack([face(1, (320, 480)), face(2, (320, 480))])


def test_the_other_half_of_a_two_view_clip_is_not_counted():
    assert follow_person([pair()] * 2, "left", landmark_model_path()).most_faces == 1


def test_the_count_of_faces_is_stored_and_told(project, tmp_path):
    (tmp_path / "raw/sad").mkdir(parents=True)
    for count, picture in enumerate([scenery("black"), face(), pair()]):
        cv2.imwrite(str(tmp_path / f"raw/sad/{'abc'[count]}.png"), picture)
    index_dataset(project, tmp_path / "raw")
    (done,) = track_datasets(project, workers=1)
    assert done.summary.endswith("several faces, of which one was followed: 1")
    rows = query_rows(project, "SELECT most_faces FROM tracks ORDER BY clip_id")
    assert [row["most_faces"] for row in rows] == [0, 1, 2]


@pytest.mark.parametrize("share_of_face", [0.85, 1.0, 1.2])
def test_a_face_cropped_to_48_pixels_has_the_landmarks_of_the_whole_picture(portraits, share_of_face):
    for portrait in portraits:
        (points,) = follow_face([portrait], "both", landmark_model_path())
        side = round(np.ptp(points[:, 0]) * share_of_face)
        left, top = (points[17:].mean(0) - side / 2).astype(int)
        crop = resized(portrait[top : top + side, left : left + side], 48, 48)
        expected = (points - (left, top) + 0.5) * 48 / side - 0.5
        (found,) = follow_face([crop], "both", landmark_model_path())
        eyes = np.linalg.norm(expected[36] - expected[45])
        assert np.linalg.norm(found - expected, axis=1)[17:].mean() / eyes < 0.03


@pytest.mark.parametrize("kind", ["black", "blobs"])
@pytest.mark.parametrize("size", [(48, 48), (1, 1), (100, 3)])
def test_a_small_picture_without_a_face_gets_no_landmarks(kind, size):
    assert not is_found(follow_face([resized(scenery(kind), *size)], "both", landmark_model_path())).any()
