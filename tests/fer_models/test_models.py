from functools import cache

import numpy as np
import pytest
import safetensors.numpy
import torch

from fer_models.classifier import Fitting
from fer_models.inputs import Examples, Faces
from fer_models.jaffe_cnn import JaffeCNN
from fer_models.models import MODELS

CLASSES = np.arange(48) % 3
TRAIN, VAL, TEST = np.split(np.arange(48), [30, 39])
every_model = pytest.mark.parametrize("name", MODELS)


def build(name, seed=0):
    few_epochs = {"epochs": 6} if "epochs" in MODELS[name].options.model_fields else {}
    return MODELS[name].build(3, seed, MODELS[name].settled_options("quick", few_epochs))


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
def test_a_model_learns_and_reports_every_epoch(name):
    model, epochs = fitted(name)
    probabilities = predicted(name, model)
    assert (probabilities.shape, probabilities.dtype) == ((len(TEST), 3), np.float32)
    assert np.allclose(probabilities.sum(1), 1, atol=1e-5)
    assert (probabilities.argmax(1) == CLASSES[TEST]).all()
    assert [epoch.epoch for epoch in epochs] == list(range(1, epochs[0].epochs + 1))


@every_model
def test_a_saved_model_predicts_the_same(name):
    model, loaded = fitted(name)[0], build(name, seed=9)
    loaded.load(safetensors.numpy.load(safetensors.numpy.save(model.weights())))
    assert np.array_equal(predicted(name, loaded), predicted(name, model))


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
    assert set(predicted(name, model).argmax(1)) == set(seen)


def test_the_jaffe_network_has_the_papers_14400_features():
    assert JaffeCNN(7).convolutions(torch.zeros(2, 1, 128, 128)).shape == (2, 14_400)
