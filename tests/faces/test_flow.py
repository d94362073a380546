"""Flow spares the predictor and steadies its points, without missing what the face does."""

from functools import partial

import cv2
import numpy as np
import pytest

from curator.demo.people import invent_person
from curator.demo.portrait import Portrait
from curator.faces.flow import Trail
from curator.media.video import read_video, scan_video
from tests.faces.test_following import detected_in_every_frame, followed, share_of_eye_distance

PORTRAIT = Portrait(invent_person(4), (480, 360))
SWAYING = [{"roll": n / 4, "shift": (0.7 * n, -0.3 * n)} for n in range(25)]


def trail_of(poses, noise=0.0):
    """The trail, the true points, and the frames in which a predictor with this noise was asked."""
    trail, asked, random = Trail(), [], np.random.default_rng(0)
    truth = np.array([PORTRAIT.points(**pose) for pose in poses])

    def predict(frame):
        asked.append(frame)
        return truth[frame] + random.normal(0, noise, (68, 2))

    for frame, pose in enumerate(poses):
        grey = cv2.cvtColor(PORTRAIT.draw(**pose), cv2.COLOR_RGB2GRAY)
        trail.add(grey, partial(predict, frame), continues=True)
    return trail, truth, asked


def test_a_swaying_head_is_followed_with_few_calls_of_the_predictor():
    trail, truth, asked = trail_of(SWAYING)
    assert 1 < len(asked) <= len(SWAYING) / 4
    assert share_of_eye_distance(np.array(trail.points), truth).max() < 0.004


def test_the_skin_moves_with_the_face_and_not_with_the_predictors_noise():
    trail, truth, _ = trail_of(SWAYING, noise=1.0)
    of_points, of_skin = (
        (np.array(each) - truth)[:, 17:].std(0).mean() for each in (trail.points, trail.skin)
    )
    assert of_skin < of_points / 3


@pytest.mark.parametrize("change", [{"blink": 1.0}, {"label": "surprise"}, {"shift": (40, 0)}], ids=str)
def test_a_sudden_change_shows_in_its_very_frame_and_no_earlier(change):
    trail, truth, _ = trail_of([{}] * 3 + [change] + [{}] * 2)
    assert np.linalg.norm(trail.points - truth, axis=-1).max() < 2.5


@pytest.mark.parametrize("name", ["grid/bbaf2n.mpg", "cremad/1001_DFA_HAP_XX.flv"])
def test_real_speech_is_within_a_hundredth_of_predicting_every_frame_and_steadier(real_data, name):
    scan = scan_video(real_data / name)
    frames = list(read_video(real_data / name, range(len(scan.times)), scan.times, scan.checksums, grey=True))
    points, slow = followed(frames), detected_in_every_frame(frames)
    assert share_of_eye_distance(points, slow).mean() < 0.01
    assert np.abs(np.diff(points, 2, 0)).mean() < np.abs(np.diff(slow, 2, 0)).mean()
