"""The geometry network of DJSTN (Jeong, Kim and Dong, 2020): VGG blocks on the movement of chosen landmarks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from fer_models.classifier import Weights
from fer_models.energy import Formula, Moved, PointChoice, checked_points, chosen_points
from fer_models.fitting import NetworkClassifier
from fer_models.inputs import Examples
from fer_models.moments import Moments
from fer_models.preprocessing import MODEL_INPUTS

BLOCKS = ((2, 1), (3, 2), (3, 4))
"""Each block's convolutions, and its channels in units of the first's."""
LEAST_SCALE = 1e-4


class Geometry(nn.Module):
    def __init__(self, n_classes: int, frames: int, width: int, points: NDArray, scale: NDArray) -> None:
        super().__init__()
        self.points, self.scale = checked_points(points), scale.item()
        self.blocks, inputs, length = nn.Sequential(), 1, frames * len(points) * 2
        for convolutions, growth in BLOCKS:
            for _ in range(convolutions):
                convolution = nn.Conv1d(inputs, width * growth, 3, padding=1)
                # With torch's own start, the signal would fade away over eight layers that have no norm.
                nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
                self.blocks.extend([convolution, nn.ReLU()])
                inputs = width * growth
            self.blocks.append(nn.MaxPool1d(2))
            length //= 2
        self.dense = nn.Sequential(
            nn.Flatten(),
            nn.Linear(inputs * length, 500),
            nn.ReLU(),
            nn.Dropout(0.5),
            nn.Linear(500, n_classes),
        )

    def vector(self, movement: torch.Tensor) -> torch.Tensor:
        """(batch, 1, length): frame after frame, each as x, y, x, y. With 23 points and 3 frames, 138 long."""
        return (movement[:, :, self.points] / self.scale).flatten(1).unsqueeze(1)

    def forward(self, movement: torch.Tensor) -> torch.Tensor:
        """(batch, frames, 68, 2) differences from the face at rest, to (batch, classes) logits."""
        return self.dense(self.blocks(self.vector(movement)))


def geometry(
    n_classes: int,
    seed: int,
    *,
    frames: int,
    width: int,
    epochs: int,
    learning_rate: float,
    points: PointChoice,
    formula: Formula,
) -> NetworkClassifier:
    def survey(train: Examples) -> Weights:
        chosen, moments = np.array(chosen_points(points, _at_peaks(train), formula)), Moments()
        for features in train.in_parts():
            moments.add(features["movement"][:, :, chosen].ravel())
        return {"points": chosen, "scale": np.array([moments.deviation.clip(LEAST_SCALE)], np.float32)}

    return NetworkClassifier(
        partial(Geometry, n_classes, frames, width),
        replace(MODEL_INPUTS["djstn"].window, frames=frames, pixels=False),
        # The paper gives neutral samples raw coordinates instead, which tells the network their label.
        lambda faces: {"movement": faces.shapes - faces.reference[:, None]},
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        survey=survey,
    )


def _at_peaks(train: Examples) -> Iterator[Moved]:
    for part in train.parts():
        movement = np.asarray(train.gathered(part)["movement"], np.float32).mean(1)
        yield movement, movement, train.classes[part]
