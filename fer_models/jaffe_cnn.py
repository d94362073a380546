"""The small network of Girdhar et al., CEUR-WS 2786."""

from dataclasses import replace

import torch
from torch import nn

from fer_models.fitting import NetworkClassifier
from fer_models.inputs import Crop
from fer_models.preprocessing import MODEL_INPUTS

FLAT_FEATURES = 14_400


class JaffeCNN(nn.Module):
    """The paper omits the third convolution and the padding. These choices give its 14,400 features."""

    def __init__(self, n_classes: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            *_block(1, 6, kernel=5, padding=2),
            *_block(6, 16, kernel=5, padding=2),
            *_block(16, 64, kernel=3, padding=0),
            nn.Flatten(),
        )
        self.output = nn.Sequential(nn.Dropout(0.5), nn.Linear(FLAT_FEATURES, n_classes))
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)
        self.convolutions.to(memory_format=torch.channels_last)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """(batch, 1, 128, 128) grey levels to (batch, classes) logits."""
        pixels = nn.functional.layer_norm(images.float(), images.shape[1:])
        return self.output(self.convolutions(pixels))


def jaffe_cnn(n_classes: int, seed: int, *, epochs: int, crop: Crop) -> NetworkClassifier:
    return NetworkClassifier(
        lambda: JaffeCNN(n_classes),
        replace(MODEL_INPUTS["jaffe-cnn"].window, crop=crop),
        lambda faces: {"images": faces.images},
        epochs=epochs,
        learning_rate=1e-3,
        seed=seed,
    )


def _block(inputs: int, outputs: int, *, kernel: int, padding: int) -> list[nn.Module]:
    # Pooling before the ReLU gives the same values for a quarter of the ReLU's work.
    return [nn.Conv2d(inputs, outputs, kernel, padding=padding), nn.MaxPool2d(2), nn.ReLU()]
