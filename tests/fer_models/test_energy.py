import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fer_models.classifier import Fitting
from fer_models.energy import MIDLINE, point_energy, symmetric_points, top_13_and_mirrors, training_energy
from fer_models.inputs import Examples
from fer_models.landmarks import MIRRORED
from fer_models.linear import Linear

CLASSES = np.arange(60) % 2
TRAIN, VAL, TEST = np.split(np.arange(60), [40, 50])
MOVED = [8, 30, 57, 17, 26, 19, 24, 21, 22, 37, 44, 41, 46, 31, 35, 48, 54, 55, 59, 5, 11, 7, 9]
UNMOVED = sorted(set(range(68)) - set(MOVED))


@pytest.mark.parametrize(
    ("move", "distance", "paper"), [((3, -4), 5, 12), ((0, 2), 2, 0), ((-2, 0), 2, 0), ((0, 0), 0, 0)]
)
def test_the_papers_formula_misses_a_move_along_one_axis(move, distance, paper):
    movement = np.full((68, 2), move, float)
    assert (point_energy(movement, "distance") == distance).all()
    assert (point_energy(movement, "paper") == paper).all()


@given(arrays(float, 68, elements=st.floats(0, 1)))
def test_our_rule_gives_23_symmetric_points_and_the_papers_keeps_the_highest_13(energy):
    ours, papers = symmetric_points(energy), top_13_and_mirrors(energy)
    assert len(set(ours)) == 23 and len(set(ours) & set(MIDLINE)) == 3
    for points in (ours, papers):
        assert sorted(MIRRORED[point] for point in points) == points
    assert 13 <= len(papers) <= 26
    assert sorted(energy[papers])[-13:] == sorted(energy)[-13:]


def test_a_common_class_counts_for_no_more_than_a_rare_one():
    classes, movements = np.array([0] * 9 + [4]), np.zeros((10, 68, 2))
    movements[:9, 8], movements[9, 30] = (0, 1), (0, 2)
    assert training_energy([(movements, movements, classes)], "distance")[[8, 30]].tolist() == [0.5, 1]


def test_stills_take_their_classs_movement_however_the_rows_are_parted():
    """Class 0 has two stills and one clip. Point 8 of the classes' stills is 3 from their middle."""
    classes, shapes, movements = np.array([0, 1, 0, 0]), np.zeros((4, 68, 2)), np.zeros((4, 68, 2))
    shapes[:, 8, 1], movements[3, 8, 1] = (1, 8, 3, 50), 9
    for cuts in ([], [1], [1, 2, 3]):
        parts = zip(*(np.split(each, cuts) for each in (shapes, movements, classes)), strict=True)
        assert training_energy(parts, "distance")[8] == pytest.approx(((3 + 3 + 9) / 3 + 3) / 2)


def faces(stills):
    """Class 1 moves the points of MOVED. People differ most at the others, which must not attract the selection."""
    rng = np.random.default_rng(0)
    rest = np.repeat(rng.normal(0, 0.01, (30, 68, 2)), 2, axis=0)
    rest[:, UNMOVED] *= 30
    shape = rest + rng.normal(0, 0.005, rest.shape)
    shape[np.ix_(CLASSES == 1, MOVED)] += 0.2
    return {"shape": shape, "movement": shape - (shape if stills else rest)}


def fit(features, train=TRAIN, **options):
    model = Linear(2, 0, **{"points": "energy", "gradients": False} | options)
    model.fit(Fitting(*(Examples(features, rows, CLASSES[rows]) for rows in (train, VAL))))
    return model


@pytest.mark.parametrize("formula", ["distance", "paper"])
@pytest.mark.parametrize("stills", [False, True])
def test_only_training_people_choose_the_points(stills, formula):
    features = faces(stills)
    held_out = np.concatenate([VAL, TEST])
    for name in ["shape"] if stills else features:
        features[name][np.ix_(held_out[CLASSES[held_out] == 1], UNMOVED)] += 50
    assert fit(features, formula=formula).weights()["points"].tolist() == sorted(MOVED)
    assert fit(features, np.arange(60), formula=formula).weights()["points"].tolist() != sorted(MOVED)


@pytest.mark.parametrize("rule", ["energy", "top13"])
def test_the_selection_is_saved_with_the_weights_and_no_other_point_is_used(rule):
    features, loaded = faces(stills=False), Linear(2, 0, points=rule, gradients=False)
    model = fit(features, points=rule)
    expected = model.probabilities(features)
    loaded.load(safetensors.numpy.load(safetensors.numpy.save(model.weights())))
    for values in features.values():
        values[:, UNMOVED] = 9
    assert np.array_equal(loaded.probabilities(features), expected)
    assert (expected.argmax(1) == CLASSES).all()


def test_measuring_energy_imports_neither_torch_nor_matplotlib():
    code = "import sys, curator.faces.energy; sys.exit('torch' in sys.modules or 'matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
