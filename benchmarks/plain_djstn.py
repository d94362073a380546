"""DJSTN's appearance network as anyone would first write it. The baseline for speed, and for equal results."""

from copy import deepcopy

import torch
from torch import nn

from fer_models.djstn_appearance import Appearance, FoldedBlock


class PlainAppearance(nn.Module):
    """Starts from a copy of the given network's weights."""

    def __init__(self, like: Appearance) -> None:
        super().__init__()
        self.blocks = nn.Sequential(*(_plain(block) for block in like.blocks))
        self.dense = deepcopy(like.dense)

    def forward(self, patterns: torch.Tensor) -> torch.Tensor:
        return self.dense(self.blocks(patterns.unsqueeze(1) / 127.5 - 1))


def _plain(block: nn.Module) -> nn.Sequential:
    assert isinstance(block, FoldedBlock)
    folded = block.convolution
    convolution = nn.Conv3d(
        folded.in_channels, folded.out_channels, (3, 5, 5), padding=(1, 2, 2), dtype=folded.weight.dtype
    )
    with torch.no_grad():
        convolution.weight[:, :, slice(None) if block.frames > 1 else slice(1, 2)] = folded.weight
    convolution.bias = deepcopy(folded.bias)
    return nn.Sequential(convolution, nn.ReLU(), nn.MaxPool3d(2, ceil_mode=True), deepcopy(block.norm))
