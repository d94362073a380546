"""Logistic regression on landmarks, their movement and gradient histograms. It trains in seconds."""

from typing import Literal

import numpy as np

from fer_models.classifier import Fitting, Weights
from fer_models.descriptors import N_GRADIENTS, landmark_gradients, part_shapes
from fer_models.energy import Formula, Rule, checked_points, chosen_points
from fer_models.inputs import Faces, Features, Floats
from fer_models.preprocessing import MODEL_INPUTS
from fer_models.regression import Blocks, Regression


class Linear:
    window = MODEL_INPUTS["linear"].window
    device = "cpu"

    def __init__(
        self,
        n_classes: int,
        seed: int,
        points: Literal["all"] | Rule = "all",
        formula: Formula = "distance",
        gradients: bool = True,
    ) -> None:
        """The fit is deterministic, so the seed is not used."""
        self._rule, self._formula = points, formula
        self._points = list(range(68))
        self._picture_widths = {"gradients": N_GRADIENTS} if gradients else {}
        self._regression = Regression(n_classes)

    def features(self, faces: Faces) -> Features:
        shape = faces.shapes[:, 0]
        features: Features = {"shape": shape, "movement": shape - faces.reference}
        if "gradients" in self._picture_widths:
            features["gradients"] = landmark_gradients(faces)
        return features

    def fit(self, fitting: Fitting) -> int:
        features = fitting.train.gathered()
        shapes, movements = (np.asarray(features[name], np.float32) for name in ("shape", "movement"))
        self._points = chosen_points(self._rule, shapes, movements, fitting.train.classes, self._formula)
        return self._regression.fit(self._blocks(features), self._blocks(fitting.val.gathered()), fitting)

    def probabilities(self, features: Features) -> Floats:
        return self._regression.probabilities(self._blocks(features))

    def weights(self) -> Weights:
        return {**self._regression.weights, "points": np.array(self._points)}

    def load(self, weights: Weights) -> None:
        self._points = checked_points(weights["points"])
        nobody = np.zeros((0, 68, 2))
        widths = [block.shape[1] for block in self._geometry(nobody, nobody)]
        self._regression.load(weights, sum(widths) + sum(self._picture_widths.values()))

    def _blocks(self, features: Features) -> Blocks:
        pictures = [features[name] for name in self._picture_widths]
        return self._geometry(features["shape"], features["movement"]) + pictures

    def _geometry(self, shapes: np.ndarray, movements: np.ndarray) -> Blocks:
        blocks = [each[:, self._points].reshape(-1, 2 * len(self._points)) for each in (shapes, movements)]
        return [*blocks, part_shapes(shapes)] if self._rule == "all" else blocks
