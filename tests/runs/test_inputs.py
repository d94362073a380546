from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.project.errors import CuratorError
from curator.runs import inputs

rng = np.random.default_rng(0)
STORED = {"flat": rng.random(12), "pictures": rng.integers(0, 255, (12, 2, 3, 3), np.uint8)}


def read_as_large(folder):
    with patch.object(inputs, "MOST_LOADED_BYTES", 0):
        return inputs.read_inputs(folder)


@pytest.fixture(scope="module")
def columns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for name, values in STORED.items():
        np.save(folder / name, values)
    return read_as_large(folder)


@given(st.lists(st.integers(0, 11)))
def test_any_rows_are_read_as_from_an_array(columns, rows):
    for name, values in STORED.items():
        np.testing.assert_array_equal(columns[name][np.array(rows, np.intp)], values[rows], strict=True)


def test_rows_are_still_read_after_the_cache_is_deleted(tmp_path):
    np.save(file := tmp_path / "flat.npy", STORED["flat"])
    column = read_as_large(tmp_path)["flat"]
    file.unlink()
    assert column[np.array([3])] == STORED["flat"][3]


def test_a_file_that_is_cut_short_while_training_gives_no_made_up_row(tmp_path):
    np.save(file := tmp_path / "flat.npy", STORED["flat"])
    column = read_as_large(tmp_path)["flat"]
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(CuratorError, match="cut short"):
        column[np.arange(12)]
