"""The landmarks are those of the face in each frame, and there are none without one."""

import cv2
import dlib
import numpy as np
import pytest

from curator.demo.people import invent_person
from curator.demo.portrait import Portrait
from curator.faces.following import follow_face, load_predictor
from curator.faces.geometry import is_found
from curator.faces.landmark_model import landmark_model_path

SIZE = 640, 480


def face(seed=2, size=SIZE, **pose):
    return cv2.cvtColor(Portrait(invent_person(seed), size).draw(**pose), cv2.COLOR_RGB2GRAY)


def followed(frames, side="both"):
    return follow_face(frames, side, landmark_model_path())


def detected_in_every_frame(frames):
    detector, predictor = dlib.get_frontal_face_detector(), load_predictor(landmark_model_path())
    return np.array([[(p.x, p.y) for p in predictor(grey, detector(grey)[0]).parts()] for grey in frames])


def scenery(kind):
    noise = np.random.default_rng(0).integers(256, size=(12, 16), dtype=np.uint8)
    return {"black": 0 * face(), "blobs": cv2.resize(noise, SIZE), "upside down": face()[::-1].copy()}[kind]


def share_of_eye_distance(points, reference):
    eyes = np.linalg.norm(reference[:, 36] - reference[:, 45], axis=-1)
    return np.linalg.norm(points - reference, axis=-1).mean(1) / eyes


def test_landmarks_are_within_a_hundredth_of_those_from_detecting_in_every_frame():
    portrait = Portrait(invent_person(4), SIZE)
    drawn = (portrait.draw("happiness", n / 24, roll=n / 6, shift=(2 * n, -n)) for n in range(24))
    frames = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in drawn]
    assert share_of_eye_distance(followed(frames), detected_in_every_frame(frames)).mean() < 0.01


@pytest.mark.parametrize("kind", ["black", "blobs", "upside down"])
def test_no_face_is_made_up_after_a_cut(kind):
    frames = [face()] * 3 + [scenery(kind)] * 7 + [face()] * 2
    assert is_found(followed(frames)).tolist() == [True] * 3 + [False] * 7 + [True] * 2


@pytest.mark.parametrize("jump", [25, 50, 150])
def test_landmarks_go_with_a_face_that_jumps(jump):
    points = followed([face()] * 2 + [face(shift=(jump, 0))])
    assert share_of_eye_distance(points[2:], points[1:2] + np.array([jump, 0])) < 0.015


def test_a_small_face_is_found_from_the_very_frame_in_which_it_enters():
    empty = np.full(SIZE[::-1], 200, np.uint8)
    entered = empty.copy()
    entered[100:290, 100:250] = face(size=(150, 190))
    assert is_found(followed([empty] * 2 + [entered] * 6)).tolist() == [False] * 2 + [True] * 6


@pytest.mark.parametrize("side", ["left", "right"])
def test_of_two_faces_the_one_on_the_chosen_side_is_followed(side):
    both = np.hstack([face(1, (320, 480)), face(2, (320, 480))])
    assert ((followed([both] * 3, side)[..., 0] < 320) == (side == "left")).all()
