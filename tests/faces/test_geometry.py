"""Alignment takes out where a face is, and nothing else."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.demo.people import invent_person
from curator.demo.template import resting_points
from curator.faces.geometry import MIRRORED, aligned, face_crop, transformed
from curator.faces.tracks import points_from_arrow, points_to_arrow

FACE = resting_points(invent_person(0))


@given(st.floats(-3, 3), st.floats(0.2, 9), st.floats(-900, 900), st.floats(-900, 900))
def test_aligned_points_do_not_depend_on_position_size_or_tilt(angle, scale, x, y):
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    moved = transformed(FACE, np.array([[cos, -sin, x], [sin, cos, y]]))
    assert aligned(moved) == pytest.approx(aligned(FACE), abs=1e-6)


def test_a_symmetric_face_is_its_own_mirror_image():
    assert aligned(FACE)[MIRRORED] * (-1, 1) == pytest.approx(aligned(FACE), abs=0.01)


def test_the_crop_holds_brows_eyes_nose_and_mouth():
    inner = transformed(FACE, face_crop(FACE))[17:]
    assert inner.min() > 0 and inner.max() < 1


@given(st.lists(st.lists(st.booleans(), min_size=1, max_size=4), min_size=1, max_size=4))
def test_stored_points_come_back_with_their_gaps(found):
    clips = [np.array([FACE + n if f else FACE * np.nan for n, f in enumerate(c)], np.float32) for c in found]
    for stored, clip in zip(points_to_arrow(clips), clips, strict=True):
        np.testing.assert_array_equal(points_from_arrow(stored.values), clip)
