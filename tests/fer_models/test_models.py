from functools import cache

import numpy as np
import pytest

from fer_models.classifier import Fitting
from fer_models.inputs import Examples, Faces
from fer_models.models import MODELS

CLASSES = np.arange(24) % 3
TRAIN, VAL, TEST = np.split(np.arange(24), [12, 18])
BRANCHES = {name for model in MODELS.values() for name in model.branches}
every_model = pytest.mark.parametrize("name", [name for name in MODELS if name not in BRANCHES])


def build(name, seed=0):
    small = {"epochs": 2, "width": 2, "side": 112}
    known = {key: value for key, value in small.items() if key in MODELS[name].options.model_fields}
    return MODELS[name].build(3, seed, MODELS[name].settled_options("quick", known))


@cache
def features(name):
    """Of noisy faces in which each class has its own bright band and its own moved point."""
    model, rng = build(name), np.random.default_rng(0)
    size, frames = model.window.size, model.window.frames
    images = rng.integers(0, 100, (len(CLASSES), frames, size, size), np.uint8)
    shapes = rng.normal(0, 0.01, (len(CLASSES), frames, 68, 2)).astype(np.float32)
    for row, label in enumerate(CLASSES):
        images[row, :, label * size // 3 :][:, : size // 6] += 120
        shapes[row, :, 48 + label] += 0.2
    return model.features(Faces(images, shapes * size, shapes, np.zeros_like(shapes[:, 0])))


def examples(name, rows):
    return Examples(features(name), rows, CLASSES[rows])


def fit(name, train=TRAIN, val=VAL):
    model, epochs = build(name), []
    model.fit(Fitting(examples(name, train), examples(name, val), epochs.append))
    return model, epochs


fitted = cache(fit)


def predicted(name, model, rows=TEST):
    return model.probabilities(examples(name, rows).gathered())


@every_model
def test_the_same_seed_gives_the_same_model(name):
    np.testing.assert_equal(fit(name)[0].weights(), fitted(name)[0].weights())


@every_model
def test_a_prediction_does_not_depend_on_the_other_samples(name):
    model = fitted(name)[0]
    assert np.allclose(predicted(name, model, TEST[:1]), predicted(name, model)[:1], atol=1e-5)


@every_model
@pytest.mark.parametrize("seen", [[0, 2], [1]])
def test_a_model_fits_without_validation_people_or_some_classes(name, seen):
    model, epochs = fit(name, TRAIN[np.isin(CLASSES[TRAIN], seen)], VAL[:0])
    assert epochs[-1].val_loss is None
    assert np.isfinite(predicted(name, model)).all()


def test_a_network_stops_at_the_epoch_that_it_is_told():
    epochs = []
    fitting = Fitting(examples("tgfdn", TRAIN), examples("tgfdn", VAL[:0]), epochs.append, stop_at=1)
    assert build("tgfdn").fit(fitting) == len(epochs) == 1
