"""Logistic regression on landmarks, their movement and gradient histograms. It trains in seconds."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from fer_models.classifier import Fitting, Weights
from fer_models.descriptors import N_GRADIENTS, N_PART_SHAPES, landmark_gradients, part_shapes
from fer_models.energy import Formula, Moved, Rule, checked_points, chosen_points
from fer_models.inputs import Examples, Faces, Features, Floats
from fer_models.preprocessing import MODEL_INPUTS
from fer_models.regression import Regression
from fer_models.standardising import Blocks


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
        self._widths = {"parts": N_PART_SHAPES} if points == "all" else {}
        """Of the features beside the chosen points' shape and movement, in the order of their weights."""
        if gradients:
            self._widths["gradients"] = N_GRADIENTS
        self._regression = Regression(n_classes, self._blocks)

    def features(self, faces: Faces) -> Features:
        shape = faces.shapes[:, 0]
        features: Features = {"shape": shape, "movement": shape - faces.reference}
        if "parts" in self._widths:
            features["parts"] = part_shapes(shape)
        if "gradients" in self._widths:
            features["gradients"] = landmark_gradients(faces)
        return features

    def fit(self, fitting: Fitting) -> int:
        self._points = chosen_points(self._rule, _moved(fitting.train), self._formula)
        return self._regression.fit(fitting)

    def probabilities(self, features: Features) -> Floats:
        return self._regression.probabilities(features)

    def weights(self) -> Weights:
        return {**self._regression.weights(), "points": np.array(self._points)}

    def load(self, weights: Weights) -> None:
        self._points = checked_points(weights["points"])
        self._regression.load(weights, 4 * len(self._points) + sum(self._widths.values()))

    def _blocks(self, features: Features) -> Blocks:
        chosen = (features[name].take(self._points, 1) for name in ("shape", "movement"))
        return [*(each.reshape(len(each), -1) for each in chosen), *(features[name] for name in self._widths)]


def _moved(train: Examples) -> Iterator[Moved]:
    for part in train.parts():
        features = train.gathered(part)
        shapes, movements = (np.asarray(features[name], np.float32) for name in ("shape", "movement"))
        yield shapes, movements, train.classes[part]
