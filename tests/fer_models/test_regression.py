import tracemalloc

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from fer_models import standardising
from fer_models.classifier import Fitting
from fer_models.inputs import Examples
from fer_models.regression import USUAL_STEP, Regression, chosen_step
from fer_models.solver import Solution, solved


def blocks_of(features):
    return list(features.values())


def noisy(rows, width, seen):
    rng = np.random.default_rng(0)
    classes, inputs = rng.choice(seen, rows), rng.normal(size=(rows, width)).astype(np.float32)
    inputs[np.arange(rows), classes] += 1.5
    return inputs, classes


@pytest.mark.parametrize("seen", [[0, 1, 2, 3], [0, 2, 3], [1, 3]])
@pytest.mark.parametrize("looseness", [0.1, 30])
def test_parts_give_what_scikit_learn_gives_for_the_whole(seen, looseness):
    inputs, classes = noisy(90, 6, seen)
    counts_for = np.linspace(0.2, 3, 90, dtype=np.float32)
    parts = [(part, inputs[part]) for part in (slice(0, 50), slice(50, 51), slice(51, 90))]
    ours = solved(parts, classes, counts_for, looseness, Solution(np.zeros((4, 6)), np.zeros(4)))
    theirs = LogisticRegression(alpha=1 / looseness).fit(inputs, classes, counts_for)
    assert ours.probabilities(inputs)[:, seen] == pytest.approx(theirs.predict_proba(inputs), abs=2e-3)


def test_a_lone_class_is_always_predicted():
    inputs, classes = noisy(5, 3, [1])
    alone = solved([(slice(5), inputs)], classes, np.ones(5), 1, Solution(np.zeros((3, 3)), np.zeros(3)))
    assert alone.probabilities(inputs).tolist() == [[0, 1, 0]] * 5


def test_rows_past_the_limit_are_not_held_and_give_the_same_weights(monkeypatch):
    inputs, classes = noisy(12_000, 200, [0, 1, 2])
    order = np.random.default_rng(0).permutation(len(classes))
    fitting = Fitting(*(Examples({"all": inputs}, rows, classes[rows]) for rows in np.split(order, [11_000])))

    def weights_and_peak():
        regression = Regression(3, blocks_of)
        tracemalloc.start()
        regression.fit(fitting)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (regression.probabilities({"all": inputs}).argmax(1) == classes).mean() > 0.7
        return regression.weights()["slopes"], peak

    held, held_peak = weights_and_peak()
    monkeypatch.setattr(standardising, "MOST_HELD_BYTES", 500_000)
    read_again, peak = weights_and_peak()
    assert np.array_equal(held, read_again)
    assert peak < inputs.nbytes / 2 < held_peak


@pytest.mark.parametrize(
    ("gains", "step"),
    [([0.1] * 10, 2), ([5] + [-0.1] * 9, USUAL_STEP), ([], USUAL_STEP)],
    ids=["everyone", "one odd face", "nobody"],
)
def test_the_usual_penalty_stands_unless_another_clearly_wins(gains, step):
    losses = np.full((6, len(gains)), 5.0)
    losses[1] -= gains
    assert chosen_step(losses) == step


@pytest.mark.parametrize(("stop_at", "kept"), [(None, USUAL_STEP), (2, 2)])
def test_validation_rows_join_the_last_fit_without_tilting_the_classes(stop_at, kept):
    """The second feature varies only among them, and nine in ten of them are of class 0."""
    classes = np.array([0, 1] * 10 + [0] * 18 + [1] * 2)
    inputs = np.zeros((40, 2), np.float32)
    inputs[20:, 1] = (2 * classes[20:] - 1) * 0.01
    train, val = (Examples({"all": inputs}, rows, classes[rows]) for rows in np.split(np.arange(40), 2))
    regression = Regression(2, blocks_of)
    assert regression.fit(Fitting(train, val, stop_at=stop_at)) == kept
    blank, *of_classes = regression.probabilities({"all": inputs[[0, 20, 39]]})[:, 1]
    assert of_classes[0] < 0.1 and of_classes[1] > 0.9
    assert 0.25 < blank < 0.75
