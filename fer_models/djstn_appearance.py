"""The appearance network of DJSTN (Jeong, Kim and Dong, 2020): 3-D convolutions on local binary patterns."""

from dataclasses import replace
from functools import partial

import torch
from torch import nn
from torch.nn import functional

from fer_models.fitting import NetworkClassifier
from fer_models.preprocessing import MODEL_INPUTS
from fer_models.winograd import convolution_by

GROWTH = (1, 2, 4, 8, 8)
"""Each block's channels, in units of the first's."""
FINAL_SIDE = 4
SAMPLES_IN_CACHE = 4


class FoldedBlock(nn.Module):
    """A 5×5×3 convolution, ReLU, 2×2×2 max pool and batch norm, on (batch, frames × channels, height, width).

    With so few frames, it is quicker to fold time into the channels and convolve in two dimensions: each output
    frame takes its three taps from a banded kernel. Values and gradients are those of `Conv3d`.
    """

    def __init__(self, inputs: int, outputs: int, frames: int) -> None:
        super().__init__()
        # On one frame, the outer taps would meet only padding.
        taps = 3 if frames > 1 else 1
        self.frames = frames
        self.convolution = nn.Conv3d(inputs, outputs, (taps, 5, 5), padding="same")
        self.norm = nn.BatchNorm3d(outputs)

    def forward(self, folded: torch.Tensor) -> torch.Tensor:
        convolved, bias = convolution_by(self._banded_kernel()), self.convolution.bias
        # A few samples' maps stay in a CPU's cache until they are pooled; a whole batch's do not.
        parts = folded.split(SAMPLES_IN_CACHE) if folded.is_cpu and self.frames > 1 else [folded]
        pooled = torch.cat([self._pooled(convolved(part)) for part in parts])
        # Taking maxima before the bias and the ReLU gives the same values for an eighth of their work.
        assert bias is not None
        volume = functional.relu(pooled + bias.view(-1, 1, 1, 1))
        # With channels last, a CPU's batch norm sums less exactly.
        volume = self.norm(volume.contiguous())
        return volume.permute(0, 2, 3, 4, 1).contiguous().flatten(3).permute(0, 3, 1, 2)

    def _pooled(self, folded: torch.Tensor) -> torch.Tensor:
        """(batch, channels, height, width, frames). With channels last in memory, unfolding so copies nothing."""
        volume = folded.permute(0, 2, 3, 1).unflatten(3, (self.frames, -1)).permute(0, 4, 1, 2, 3)
        return functional.max_pool3d(volume, (2, 2, min(2, self.frames)), ceil_mode=True)

    def _banded_kernel(self) -> torch.Tensor:
        """(frames × outputs, frames × inputs, 5, 5)"""
        kernel = self.convolution.weight.transpose(1, 2)
        reach = kernel.shape[1] // 2
        bands = [
            functional.pad(kernel, (0, 0) * 3 + (frame - reach, self.frames - 1 - frame - reach))
            for frame in range(self.frames)
        ]
        return torch.cat(bands).flatten(1, 2).contiguous(memory_format=torch.channels_last)


class Appearance(nn.Module):
    def __init__(self, n_classes: int, frames: int = 3, width: int = 64) -> None:
        super().__init__()
        self.blocks, inputs = nn.Sequential(), 1
        for growth in GROWTH:
            self.blocks.append(FoldedBlock(inputs, width * growth, frames))
            inputs, frames = width * growth, (frames + 1) // 2
        self.dense = nn.Sequential(
            nn.Flatten(),
            *(nn.Linear(inputs * FINAL_SIDE**2, 1024), nn.ReLU(), nn.Dropout(0.5)),
            *(nn.Linear(1024, 500), nn.ReLU(), nn.Dropout(0.5)),
            nn.Linear(500, n_classes),
        )

    def forward(self, patterns: torch.Tensor) -> torch.Tensor:
        """(batch, frames, 128, 128) codes from 0 to 255, to (batch, classes) logits."""
        return self.dense(self.blocks(patterns.contiguous(memory_format=torch.channels_last) / 127.5 - 1))


def appearance(
    n_classes: int, seed: int, *, frames: int, width: int, epochs: int, learning_rate: float
) -> NetworkClassifier:
    given = MODEL_INPUTS["djstn"]
    return NetworkClassifier(
        partial(Appearance, n_classes, frames, width),
        replace(given.window, frames=frames),
        lambda faces: {"patterns": given.pixels(faces)},
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
    )
