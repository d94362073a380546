"""The networks and their training as anyone would first write them. The baseline for speed, and for equal results."""

from collections.abc import Callable
from copy import deepcopy

import torch
from torch import nn
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

from fer_models.ccran import CCRAN
from fer_models.djstn_appearance import Appearance, FoldedBlock
from fer_models.fitting import BATCH


def plain_network(ours: nn.Module) -> nn.Module:
    """The same function, without folded time or channels last."""
    if isinstance(ours, Appearance):
        return PlainAppearance(ours)
    if isinstance(ours, CCRAN):
        return PlainCCRAN(ours)
    return deepcopy(ours).to(memory_format=torch.contiguous_format)


def train_plainly(
    network: nn.Module,
    rows: TensorDataset,
    device: torch.device,
    epochs: int,
    mixed_precision: bool,
    on_epoch: Callable[[], None],
) -> None:
    optimiser = torch.optim.Adam(network.to(device).train().parameters(), 1e-4)
    scaler = torch.GradScaler(enabled=mixed_precision)
    for _ in range(epochs):
        total = 0.0
        for inputs, classes in DataLoader(rows, BATCH, shuffle=True):
            optimiser.zero_grad()
            with torch.autocast("cuda", enabled=mixed_precision):
                loss = functional.cross_entropy(network(inputs.to(device)), classes.to(device))
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
            total += loss.item()
        on_epoch()


class PlainCCRAN(nn.Module):
    def __init__(self, like: CCRAN) -> None:
        super().__init__()
        self.layers = deepcopy(nn.Sequential(like.blocks, like.dense))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.layers(functional.layer_norm(images.float(), images.shape[1:]))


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
