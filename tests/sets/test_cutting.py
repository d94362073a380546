from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from curator.demo.people import invent_person
from curator.demo.portrait import Portrait
from curator.faces.geometry import aligned
from curator.faces.track_batches import TrackBatch
from curator.project.records import Footage, KeyFrames, View
from curator.project.schemas import FRAME_COLUMNS, INT
from curator.sets.cutter import Cutter
from curator.sets.cutting import LeftOut, TrackedEpisode, peak_sample
from curator.sets.rendering import window_frames
from curator.sets.samples import samples_from_arrow
from fer_models.inputs import Window

PORTRAIT = Portrait(invent_person(1), (320, 240))
THERE_AND_BACK = np.interp(np.arange(40), (8, 20, 32), (0, 1, 0))
RISE = np.interp(np.arange(14), (4, 13), (0, 1))


def episode(strengths, frames, faceless=()):
    points = np.array([PORTRAIT.points("happiness", strength) for strength in strengths], np.float32)
    points[list(faceless)] = np.nan
    footage = Footage("video", Path(), ["a.avi"], "hash", list(range(len(points))), [])
    return TrackedEpisode(
        "d", "d/a", "d/s", "happiness", "raters", "raters", frames, points, 320, 240, View(), footage
    )


def as_in_a_set(tracked, neutral):
    """Its neutral or its peak sample, if it gives one."""
    about = vars(tracked) | vars(tracked.view) | vars(tracked.footage) | {"n_frames": len(tracked.points)}
    columns = {name: [value] for name, value in about.items() if isinstance(value, str | int | list)}
    frames = {name: pa.array([getattr(tracked.key_frames, name)], INT) for name in FRAME_COLUMNS}
    episodes = pa.table(columns | frames)
    cutter = Cutter(episodes, np.array([not neutral]), np.array([neutral]), "neutral", None)
    batch = TrackBatch(np.array([0]), np.array([0]), np.array([[320, 240]]), tracked.points)
    cut = cutter.cut(batch, np.array([""], object))
    return (
        next(samples_from_arrow(cutter.whole(cut, batch, episodes), {"d": Path()})) if len(cut.rows) else None
    )


def neutral_sample(tracked):
    return as_in_a_set(tracked, neutral=True)


@pytest.mark.parametrize(
    ("frames", "faceless", "span", "reference"),
    [
        (KeyFrames(2, 9, 20, None, 31), [], (9, 23), 2),
        (KeyFrames(2, None, 20), [], (3, 23), 2),
        (KeyFrames(22, None, 20), [], (17, 21), 22),
        (KeyFrames(None, None, 20), [], (17, 23), None),
        (KeyFrames(2, 9, 20), [15, 22], (16, 21), 2),
        (KeyFrames(2, 9, 20), [2], (9, 23), None),
        (KeyFrames(0, None, 39), [], (1, 39), 0),
    ],
)
def test_the_span_and_the_reference_follow_the_marks(frames, faceless, span, reference):
    tracked = episode(THERE_AND_BACK, frames, faceless)
    sample = as_in_a_set(tracked, neutral=False)
    np.testing.assert_equal(vars(peak_sample(tracked, "d/a#1")), vars(sample))
    assert (sample.first_frame, sample.last_frame) == span
    assert (sample.neutral_frame, sample.reference) == (
        reference,
        "median" if reference is None else "neutral",
    )


FRAME = st.integers(0, 39)


@given(FRAME, st.none() | FRAME, st.sets(FRAME, max_size=6), st.sampled_from([1, 3, 7]))
def test_a_window_has_its_own_frame_and_never_the_reference_or_a_lost_face(peak, neutral, faceless, length):
    assume(peak not in faceless)
    tracked = episode(THERE_AND_BACK, KeyFrames(neutral, None, peak), faceless)
    for sample in filter(None, [peak_sample(tracked, "id"), neutral_sample(tracked)]):
        window = window_frames(sample, Window(64, length))
        assert len(window) == length and sample.peak_frame in window
        assert sample.first_frame <= min(window) and max(window) <= sample.last_frame
        assert sample.neutral_frame not in range(sample.first_frame, sample.last_frame + 1)
        assert np.isfinite(sample.points).all() and np.isfinite(sample.reference_points).all()


def test_repeated_frames_do_not_tell_a_peak_from_a_neutral():
    tracked = episode(RISE, KeyFrames(0, None, 13))
    peak, neutral = peak_sample(tracked, "id"), neutral_sample(tracked)
    assert window_frames(peak, Window(64, 3)) == [11, 12, 13]
    assert window_frames(neutral, Window(64, 3)) == [0, 1, 2]
    assert window_frames(replace(neutral, last_frame=1), Window(64, 3)) == [0, 1, 1]


@pytest.mark.parametrize(("strengths", "peak", "farthest"), [(THERE_AND_BACK, 20, 39), (RISE, 13, 6)])
def test_a_neutral_samples_reference_is_the_farthest_neutral_frame(strengths, peak, farthest):
    sample = neutral_sample(episode(strengths, KeyFrames(0, None, peak)))
    assert (sample.label, sample.peak_frame, sample.neutral_frame) == ("neutral", 0, farthest)


def test_where_the_peak_shows_nothing_a_neutral_sample_spans_as_much_as_the_emotion():
    tracked = episode(np.zeros(30), KeyFrames(0, None, 20))
    tracked.points[:] += np.random.default_rng(0).normal(0, 0.2, tracked.points.shape)
    spaced = Window(64, 3, spacing="even")
    assert window_frames(peak_sample(tracked, "id"), spaced) == [1, 10, 20]
    assert window_frames(neutral_sample(tracked), spaced) == [19, 10, 0]
    assert neutral_sample(tracked).neutral_frame == 29


@pytest.mark.parametrize(
    ("strengths", "frames"), [([0, 1], KeyFrames(0, None, 1)), (RISE, KeyFrames(None, None, 13))]
)
def test_no_neutral_is_cut_without_a_neutral_frame_and_a_reference(strengths, frames):
    assert neutral_sample(episode(strengths, frames)) is None


def test_without_a_neutral_the_reference_is_the_median_shape_and_a_still_has_none():
    tracked = episode([0, 0.5, 1], KeyFrames(peak_frame=2))
    assert np.allclose(peak_sample(tracked, "id").reference_points, aligned(tracked.points[1]), atol=0.01)
    assert peak_sample(episode([1], KeyFrames(peak_frame=0)), "id").reference == "none"


@pytest.mark.parametrize(
    ("frames", "reason"), [(KeyFrames(0), "no peak"), (KeyFrames(0, None, 5), "no face")]
)
def test_an_episode_without_a_usable_peak_is_left_out(frames, reason):
    with pytest.raises(LeftOut, match=reason):
        peak_sample(episode(RISE, frames, [5]), "id")
