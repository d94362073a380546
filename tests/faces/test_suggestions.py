from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator.demo.people import invent_person
from curator.demo.portrait import Portrait
from curator.demo.template import BROWS
from curator.faces.following import follow_person
from curator.faces.geometry import aligned, is_found
from curator.faces.landmark_model import landmark_model_path
from curator.faces.shapes import DEPTHS
from curator.faces.suggestions import Suggestion, suggest_frames
from curator.media.video import read_video, scan_video

PORTRAIT = Portrait(invent_person(3), (640, 480))
LABELS = ["anger", "contempt", "disgust", "fear", "happiness", "sadness", "surprise"]
THERE_AND_BACK = np.interp(np.arange(60), (10, 22, 36, 48), (0, 1, 1, 0))
NOISE_PIXELS = 0.5


def acted(strengths, label="happiness", *, blinks=()):
    """Noisy landmarks of a head that rolls and shifts."""
    sways = np.sin(np.arange(len(strengths)) / 9)
    points = [
        PORTRAIT.points(label, strength, blink=float(frame in blinks), roll=8 * sway, shift=(20 * sway, 0))
        for frame, (strength, sway) in enumerate(zip(strengths, sways, strict=True))
    ]
    return noisy(np.array(points))


def noisy(points):
    return points + np.random.default_rng(0).normal(0, NOISE_PIXELS, points.shape)


def propose(points, *, rate=25, has_neutral=True, skin=None):
    times = (np.arange(len(points)) / rate).tolist()
    return suggest_frames(points, times, has_neutral=has_neutral, skin=skin)


def only_episode(points, **options):
    (episode,) = propose(points, **options).episodes
    return episode


def assert_right(episode, strengths):
    assert strengths[episode.neutral_frame] <= 0.1
    assert strengths[episode.peak_frame] >= 0.9
    assert episode.confidence > 0.5


@pytest.mark.parametrize("label", LABELS)
def test_all_four_frames_are_found_for_every_expression(label):
    episode = only_episode(acted(THERE_AND_BACK, label))
    assert_right(episode, THERE_AND_BACK)
    assert episode.onset_frame == pytest.approx(11, abs=2)
    assert episode.offset_frame == pytest.approx(48, abs=2)


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("length", [6, 20])
def test_a_clip_that_ends_at_its_peak_has_no_offset(label, length):
    strengths = np.linspace(0, 1, length)
    episode = only_episode(acted(strengths, label), rate=30)
    assert_right(episode, strengths)
    assert episode.onset_frame is not None and episode.offset_frame is None


def test_brows_alone_make_an_episode():
    points = np.array([PORTRAIT.points()] * len(THERE_AND_BACK))
    points[:, BROWS] += THERE_AND_BACK[:, None, None] * (PORTRAIT.points("surprise") - points[0])[BROWS]
    assert_right(only_episode(noisy(points)), THERE_AND_BACK)


@pytest.mark.parametrize("label", ["anger", "disgust", "fear", "happiness", "surprise"])
@pytest.mark.parametrize("start", [0.5, 1])
def test_a_clip_that_starts_mid_expression_takes_its_neutral_from_the_end(label, start):
    strengths = np.interp(np.arange(45), (0, 8, 18, 30), (start, 1, 1, 0))
    episode = only_episode(acted(strengths, label))
    assert_right(episode, strengths)
    assert episode.onset_frame is None and episode.offset_frame < episode.neutral_frame


def test_without_a_neutral_the_peak_is_the_strongest_frame_and_not_the_calmest():
    strengths = np.interp(np.arange(75), (0, 15, 30, 38, 46, 55), (0.1, 0.7, 0.7, 1, 1, 0.7))
    episode = only_episode(acted(strengths), has_neutral=False)
    assert episode.neutral_frame is None
    assert strengths[episode.peak_frame] >= 0.9


@pytest.mark.parametrize("has_neutral", [True, False])
def test_head_motion_and_blinks_alone_give_one_doubtful_suggestion(has_neutral):
    episode = only_episode(acted(np.zeros(80), blinks=range(30, 34)), has_neutral=has_neutral)
    assert episode.confidence < 0.05
    assert episode.onset_frame is None and episode.offset_frame is None


@pytest.mark.parametrize("axis", [0, 1], ids=["yaw", "nod"])
def test_a_turning_head_is_no_expression(axis):
    flat = aligned(PORTRAIT.points())
    depths = np.sqrt((1.3 - flat[:, 0] ** 2 - 0.3 * (flat[:, 1] - 0.5) ** 2).clip(0))
    depths[27:31] += (0.05, 0.15, 0.25, 0.35)
    angles = np.radians(10) * THERE_AND_BACK[:, None]
    points = np.array([flat] * len(angles))
    points[..., axis] = flat[:, axis] * np.cos(angles) + depths * np.sin(angles)
    assert only_episode(noisy(100 * points)).confidence < 0.2


@pytest.mark.parametrize("start", range(0, 58, 3))
def test_a_blink_is_never_the_neutral_or_the_peak(start):
    blinks = range(start, start + 4)
    episode = only_episode(acted(THERE_AND_BACK, blinks=blinks))
    assert_right(episode, THERE_AND_BACK)
    assert episode.neutral_frame not in blinks and episode.peak_frame not in blinks


def test_a_blink_in_the_last_frame_is_not_the_peak():
    assert only_episode(acted(np.linspace(0, 1, 14), blinks=[13])).peak_frame == 12


def test_one_badly_tracked_frame_is_no_episode():
    points = acted(THERE_AND_BACK, "sadness")
    points[54] = PORTRAIT.points("surprise")
    assert_right(only_episode(points), THERE_AND_BACK)


def test_the_frame_rate_does_not_move_the_onset():
    uneven = np.cumsum(np.random.default_rng(1).uniform(1 / 60, 1 / 20, 75))
    for times in (np.arange(60) / 25, np.arange(150) / 60, uneven):
        strengths = np.interp(times, (0.5, 1, 1.4, 1.9), (0, 1, 1, 0))
        (episode,) = suggest_frames(acted(strengths), times.tolist(), has_neutral=True).episodes
        assert_right(episode, strengths)
        assert times[episode.onset_frame] == pytest.approx(0.55, abs=0.06)


def test_a_long_recording_gives_each_episode_though_the_face_drifts():
    strengths = np.pad(THERE_AND_BACK, 90)
    points = np.concatenate([acted(strengths, label) for label in LABELS] * 4)
    points[:, BROWS, 1] -= np.linspace(0, 6, len(points))[:, None]
    episodes = propose(points).episodes
    assert [episode.peak_frame // len(strengths) for episode in episodes] == list(range(4 * len(LABELS)))
    for episode in episodes:
        assert_right(episode, np.resize(strengths, len(points)))


def test_a_fainter_expression_gets_less_confidence():
    faint, clear = (only_episode(acted(size * THERE_AND_BACK)).confidence for size in (0.2, 1))
    assert faint < 0.5 < clear


def test_a_smile_fainter_than_the_landmarks_noise_is_measured_on_the_skin():
    skin = np.array([PORTRAIT.points("happiness", 0.2 * strength) for strength in THERE_AND_BACK])
    points = skin + np.random.default_rng(0).normal(0, 2 * NOISE_PIXELS, skin.shape)
    alone, helped = (propose(points, skin=each) for each in (None, skin))
    errors = [np.abs(p.movement / p.movement.max() - THERE_AND_BACK).mean() for p in (alone, helped)]
    assert errors[1] < errors[0] / 3
    (episode,) = helped.episodes
    assert THERE_AND_BACK[episode.neutral_frame] <= 0.1 and THERE_AND_BACK[episode.peak_frame] >= 0.9


@pytest.mark.parametrize("size", [0.3, 1])
def test_skin_that_slides_from_its_landmarks_makes_no_episode(size):
    skin = np.array([PORTRAIT.points("happiness", size * strength) for strength in THERE_AND_BACK])
    points = noisy(skin)
    skin[:, [20, 21, 22, 23], 1] += np.linspace(0, 25, len(skin))[:, None]
    assert_right(only_episode(points, skin=skin), THERE_AND_BACK)


def test_the_nod_of_an_unusually_deep_face_is_taken_out():
    flat = aligned(PORTRAIT.points())
    depths = DEPTHS + 0.25 * (np.arange(68) >= 48)
    points = np.array([flat] * len(THERE_AND_BACK))
    points[..., 1] += 0.15 * THERE_AND_BACK[:, None] * depths
    assert propose(100 * points, skin=100 * points).movement.max() < propose(100 * points).movement.max() / 3


def test_a_frame_of_a_blink_that_is_tracked_as_open_is_not_the_peak():
    strengths = np.interp(np.arange(41), (5, 20, 35), (0, 1, 0))
    assert only_episode(acted(strengths, blinks=[19, 21])).peak_frame not in (19, 20, 21)


def test_a_still_is_its_own_peak():
    assert propose(acted([1])).episodes == [Suggestion(peak_frame=0, confidence=1)]


def test_a_clip_without_a_face_gets_no_suggestion():
    proposal = propose(np.full((5, 68, 2), np.nan))
    assert proposal.episodes == [] and np.isnan(proposal.movement).all()


MOMENTS = st.tuples(
    st.sampled_from([None, *LABELS]), st.sampled_from([0, 0.1, 0.5, 1]), st.booleans(), st.integers(1, 8)
)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(MOMENTS, min_size=1, max_size=12), st.sampled_from([1, 25, 60]), st.booleans(), st.booleans())
@pytest.mark.filterwarnings("error")
def test_suggestions_are_in_order_whatever_the_face_does(moments, rate, has_neutral, with_noise):
    shapes = [
        PORTRAIT.points(label, strength, blink=float(shut)) if label else np.full((68, 2), np.nan)
        for label, strength, shut, _ in moments
    ]
    points = np.repeat(shapes, [length for *_, length in moments], axis=0)
    skin = points if len(moments) % 2 else None
    proposal = propose(noisy(points) if with_noise else points, rate=rate, has_neutral=has_neutral, skin=skin)

    found = is_found(points)
    assert np.array_equal(np.isfinite(proposal.movement), found)
    assert bool(proposal.episodes) == found.any()
    neutrals = {episode.neutral_frame for episode in proposal.episodes}
    extents = []
    for episode in proposal.episodes:
        frames = [f for f in (episode.onset_frame, episode.peak_frame, episode.offset_frame) if f is not None]
        assert episode.peak_frame is not None and frames == sorted(frames)
        assert (episode.neutral_frame is not None) == (has_neutral and found.sum() > 1)
        assert all(type(frame) is int and found[frame] for frame in {*frames, *neutrals} - {None})
        assert neutrals.isdisjoint(range(frames[0], frames[-1] + 1))
        assert 0 <= episode.confidence <= 1
        extents.append(frames)
    assert all(earlier[-1] < later[0] for earlier, later in pairwise(extents))


@pytest.mark.parametrize("with_skin", [True, False])
def test_a_real_smile_is_found_outside_its_blink(real_data, with_skin):
    path = real_data / "video" / "single_face.mp4"
    scan = scan_video(path)
    frames = read_video(path, range(len(scan.times)), scan.times, scan.checksums, grey=True)
    face = follow_person(frames, "both", landmark_model_path())
    skin = face.skin if with_skin else None
    (episode,) = suggest_frames(face.points, scan.times, has_neutral=True, skin=skin).episodes
    assert 0 <= episode.neutral_frame <= 14
    assert 24 <= episode.peak_frame <= 68 and episode.peak_frame not in (26, 27, 28)
    assert episode.confidence > 0.5
