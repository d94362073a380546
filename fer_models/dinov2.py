"""A linear probe on DINOv2's view of each part of the face, joined with all that `linear` sees."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from fer_models.dinov2_backbone import PATCH, WIDTH, patch_tokens
from fer_models.inputs import Faces, Features, Floats
from fer_models.linear import Linear
from fer_models.preprocessing import MODEL_INPUTS

POOLED = {
    "outer brows": [17, 18, 19, 24, 25, 26],
    "inner brows": [20, 21, 22, 23, 27],
    "eyes": list(range(36, 48)),
    "nose": list(range(29, 36)),
    "mouth corners": [48, 54, 60, 64],
    "upper lip": [50, 51, 52, 61, 62, 63],
    "lower lip": [56, 57, 58, 65, 66, 67],
    "chin": [7, 8, 9],
}
"""The landmarks around which tokens are averaged. One token for the whole face says more of who than of how."""
REACH = 0.06
"""The deviation of the Gaussian around each landmark, as a share of the picture's side."""


class Dinov2(Linear):
    def __init__(self, n_classes: int, seed: int, backbone: str, side: int, gradients: bool) -> None:
        """Only `features` needs the backbone, so a probe can be built, fitted and loaded without it."""
        super().__init__(n_classes, seed, gradients=gradients)
        self.window = replace(MODEL_INPUTS["dinov2"].window, size=side)
        self.device = "auto"
        self._backbone = backbone
        self._widths["tokens"] = len(POOLED) * WIDTH

    def features(self, faces: Faces) -> Features:
        images = faces.images[:, 0]
        tokens = patch_tokens(images, self._backbone, self.device)
        pooled = pooling_shares(faces.points[:, 0], images.shape[1]) @ tokens
        return super().features(faces) | {"tokens": pooled.reshape(len(images), -1)}


def pooling_shares(points: Floats, side: int) -> Floats:
    """(samples, parts, patches, row by row), from (samples, 68, 2) in the picture's pixels."""
    middles = np.arange(PATCH / 2, side, PATCH) - 0.5
    patches = np.stack(np.meshgrid(middles, middles), -1).reshape(-1, 2)
    squares = ((points[:, :, None] - patches) ** 2).sum(-1) / (REACH * side) ** 2
    shares = softmax(-squares / 2, axis=-1)
    return np.stack([shares[:, part].mean(1) for part in POOLED.values()], 1, dtype=np.float32)
