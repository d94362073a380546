from itertools import combinations

import cv2
import dlib
import numpy as np
import pytest

from curator.demo.expressions import EXPRESSIONS, manner
from curator.demo.people import HAIR_STYLES, invent_person
from curator.demo.portrait import Portrait
from curator.demo.template import BROWS, EYES, LOWER_LIDS, MOUTH, UPPER_LIDS
from curator.faces.landmark_model import landmark_model_path

PEOPLE = [invent_person(seed) for seed in range(14)]
SIZES = [(720, 576), (640, 480), (576, 720), (640, 490), (256, 256)]


@pytest.fixture(scope="module")
def detector():
    return dlib.get_frontal_face_detector()


@pytest.fixture(scope="module")
def predictor():
    return dlib.shape_predictor(str(landmark_model_path()))


@pytest.fixture(scope="module")
def portrait():
    return Portrait(PEOPLE[1], (640, 480))


def faces_at_240_pixels(detector, frame):
    shrink = 240 / max(frame.shape)
    small = cv2.resize(grey(frame), None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return [dlib.scale_rect(box, 1 / shrink) for box in detector(small)]


def grey(frame):
    return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)


def test_a_seed_always_gives_the_same_picture():
    first, second = (Portrait(invent_person(4), (320, 240)).draw("fear") for _ in range(2))
    assert (first.shape, first.dtype) == ((240, 320, 3), np.uint8)
    assert np.array_equal(first, second)


def test_a_few_people_cover_the_skin_tones_hair_styles_and_glasses():
    lightness = [np.mean(person.skin) for person in PEOPLE]
    assert min(lightness) < 120 and max(lightness) > 200
    assert {person.hair_style for person in PEOPLE} == set(HAIR_STYLES)
    assert {person.glasses is None for person in PEOPLE} == {True, False}


@pytest.mark.parametrize("person", PEOPLE, ids=lambda person: str(person.seed))
def test_dlib_finds_and_follows_every_expression(detector, predictor, person):
    portrait = Portrait(person, SIZES[person.seed % len(SIZES)])
    for label, roll in zip(EXPRESSIONS, np.linspace(-5, 5, len(EXPRESSIONS)), strict=True):
        frame = portrait.draw(label, roll=roll, shift=(6, -3))
        truth = portrait.points(label, roll=roll, shift=(6, -3))
        (box,) = faces_at_240_pixels(detector, frame)
        found = np.array([(point.x, point.y) for point in predictor(grey(frame), box).parts()])
        errors = np.linalg.norm(found - truth, axis=1) / np.linalg.norm(truth[36] - truth[45])
        assert errors[EYES].mean() < 0.05, label
        assert errors[MOUTH].mean() < 0.05, label
        assert errors[BROWS].mean() < 0.08, label


def test_a_profile_is_not_taken_for_a_frontal_face(detector, portrait):
    assert faces_at_240_pixels(detector, portrait.profile()) == []


def test_no_two_expressions_have_the_same_shape(portrait):
    for first, second in combinations(EXPRESSIONS, 2):
        assert np.abs(portrait.points(first) - portrait.points(second)).max() > 5, (first, second)


def test_strength_runs_evenly_from_neutral_to_the_peak(portrait):
    assert np.array_equal(portrait.draw("surprise", 0), portrait.draw())
    halfway = (portrait.points() + portrait.points("surprise")) / 2
    assert np.allclose(portrait.points("surprise", 0.5), halfway)


def test_a_blink_shuts_the_eyes_and_leaves_the_mouth(portrait):
    points = portrait.points(blink=1)
    assert np.allclose(points[UPPER_LIDS], points[LOWER_LIDS])
    rows = np.flatnonzero((portrait.draw(blink=1) != portrait.draw()).any(axis=(1, 2)))
    assert points[BROWS, 1].min() < rows.min() < rows.max() < points[30, 1]


def test_only_contempt_is_lopsided(portrait):
    def tilt(label):
        return abs(np.subtract(*portrait.points(label)[[48, 54], 1]))

    assert [label for label in EXPRESSIONS if tilt(label) > 1] == ["contempt"]


@pytest.mark.parametrize("label", [label for label in EXPRESSIONS if label != "neutral"])
def test_people_differ_in_how_they_show_an_expression(label):
    mixes = np.array([[manner(person.seed, label)[unit] for unit in EXPRESSIONS[label]] for person in PEOPLE])
    assert np.ptp(mixes[:, 0] / mixes[:, 1]) > 0.2 * np.mean(mixes[:, 0] / mixes[:, 1])
