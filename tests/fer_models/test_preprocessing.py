import numpy as np
import pytest

from fer_models.inputs import Faces
from fer_models.preprocessing import MODEL_INPUTS, box_blurred, local_binary_patterns, normalised_points


def by_loops(images, reach, of_block):
    """`of_block` at each pixel, one at a time, with edge pixels repeated."""
    result = np.zeros_like(images)
    for *image, row, column in np.ndindex(images.shape):
        rows = np.clip(range(row - reach, row + reach + 1), 0, images.shape[-2] - 1)
        columns = np.clip(range(column - reach, column + reach + 1), 0, images.shape[-1] - 1)
        result[*image, row, column] = of_block(images[*image][np.ix_(rows, columns)].astype(int))
    return result


def pattern(block):
    (a, b, c), (h, middle, d), (g, f, e) = block
    return int("".join("0" if value < middle else "1" for value in (a, b, c, d, e, f, g, h)), 2)


@pytest.mark.parametrize("levels", [3, 256])
def test_djstn_receives_the_patterns_of_the_box_blurred_frames(levels):
    images = np.random.default_rng(0).integers(levels, size=(2, 3, 9, 12), dtype=np.uint8)
    blurred = by_loops(images, 2, lambda block: round(block.sum() / 25))
    assert np.array_equal(box_blurred(images), blurred)
    received = MODEL_INPUTS["djstn"].pixels(Faces(images, None, None, None))
    assert np.array_equal(received, by_loops(blurred, 1, pattern))


def test_a_tie_is_one_and_the_top_left_neighbour_is_the_highest_bit():
    block = np.array([[5, 4, 9], [0, 5, 1], [2, 5, 3]], np.uint8)
    assert local_binary_patterns(block)[1, 1] == 0b10100100


def test_normalised_points_do_not_depend_on_place_or_size():
    points = np.random.default_rng(0).normal(size=(2, 3, 68, 2))
    normalised = normalised_points(points)
    assert not normalised[:, :, 30].any()
    assert np.allclose(normalised.std(2), 1)
    assert np.allclose(normalised_points(points * (40, 70) + (100, 5)), normalised)
