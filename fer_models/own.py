"""Your own torch module as a model, trained by the same loop on the same folds."""

from collections.abc import Callable

import torch
from torch import nn

from fer_models.fitting import NetworkClassifier
from fer_models.inputs import Window
from fer_models.models import Model

PEAK_FRAME = Window(size=64)


class _OnPictures(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        in_colour = images.dim() == 5
        return self.module((images.movedim(4, 2).flatten(1, 2) if in_colour else images) / 255)


def own_model(
    module: Callable[[int], nn.Module],
    window: Window = PEAK_FRAME,
    *,
    epochs: int = 30,
    learning_rate: float = 1e-3,
) -> Model:
    """`module` is called with the number of classes, anew for each fold.

    What it makes is given (batch, channels, size, size), from 0 to 1, and returns (batch, classes) logits.
    The channels are the window's frames, or in colour each frame's red, green and blue.
    """

    def build(n_classes: int, seed: int) -> NetworkClassifier:
        return NetworkClassifier(
            lambda: _OnPictures(module(n_classes)),
            window,
            lambda faces: {"images": faces.images},
            epochs=epochs,
            learning_rate=learning_rate,
            seed=seed,
        )

    return Model(getattr(module, "__name__", "module"), build, needs_sequences=window.frames > 1)
