"""TGFDN (Du, Zheng and Yu, 2018): differences between the features of successive frames' landmarks."""

import math
from dataclasses import replace
from functools import partial

import torch
from torch import nn

from fer_models.fitting import NetworkClassifier
from fer_models.options import Kernel
from fer_models.preprocessing import MODEL_INPUTS, normalised_points

KERNELS = {"points": ((3, 1), (0, 0)), "xy": ((1, 3), (0, 1)), "2x2": ((2, 2), (0, 0))}
"""The size and padding of each, on a matrix with a row a point."""
CHANNELS = 16
NOISE = 0.01
MOST_ROTATION = math.pi / 10


class TGFDN(nn.Module):
    def __init__(self, n_classes: int, frames: int = 3, kernel: Kernel = "points") -> None:
        super().__init__()
        size, padding = KERNELS[kernel]
        # A group for each frame, since each has kernels of its own.
        self.convolutions = nn.Sequential(
            nn.Conv2d(frames, frames * CHANNELS, size, padding=padding, groups=frames),
            nn.BatchNorm2d(frames * CHANNELS),
            nn.ReLU(),
        )
        self._start_frames_alike(frames)
        places = (69 - size[0]) * (3 + 2 * padding[1] - size[1])
        self.dense = nn.Sequential(
            nn.Flatten(),
            *(nn.Linear((frames - 1) * CHANNELS * places, 600), nn.ReLU(), nn.Dropout(0.5)),
            nn.Linear(600, n_classes),
        )

    def forward(self, points: torch.Tensor) -> torch.Tensor:
        """(batch, frames, 68, 2) normalised points to (batch, classes) logits."""
        features = self.convolutions(_jittered(points) if self.training else points)
        return self.dense(features.unflatten(1, (-1, CHANNELS)).diff(dim=1))

    @torch.no_grad()
    def _start_frames_alike(self, frames: int) -> None:
        """Between unlike kernels, the difference would show the face's shape and drown its movement."""
        for values in self.convolutions[0].parameters():
            values.copy_(torch.cat([values[:CHANNELS]] * frames))


def _jittered(points: torch.Tensor) -> torch.Tensor:
    """Each sample turned by one angle, and noise on every point."""
    angles = torch.empty(len(points), 1, 1, device=points.device).uniform_(-MOST_ROTATION, MOST_ROTATION)
    x, y = points.unbind(-1)
    turned = torch.stack([x * angles.cos() - y * angles.sin(), x * angles.sin() + y * angles.cos()], -1)
    return turned + NOISE * torch.randn_like(points)


def tgfdn(
    n_classes: int, seed: int, *, frames: int, epochs: int, learning_rate: float, kernel: Kernel
) -> NetworkClassifier:
    return NetworkClassifier(
        partial(TGFDN, n_classes, frames, kernel),
        replace(MODEL_INPUTS["ccran"].window, frames=frames, pixels=False),
        lambda faces: {"points": normalised_points(faces.points)},
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
    )
