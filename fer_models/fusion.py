"""Two networks as one model, and the fixed rules that join their outputs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from fer_models.classifier import Classifier, Fitting, Weights, prefixed, unprefixed
from fer_models.inputs import Examples, Faces, Features, Floats

RANK_WEIGHT = 0.1

Rule = Callable[[Floats], Floats]
"""From the branches' probabilities, (samples, 2, classes), to (samples, classes)."""


def weighted_sum(outputs: Floats, alpha: float = 0.5) -> Floats:
    return alpha * outputs[:, 0] + (1 - alpha) * outputs[:, 1]


def rank_scores(outputs: Floats) -> Floats:
    """Du, Zheng and Yu's Σ 0.5·(0.1·rank + p), where the likeliest class ranks highest."""
    ranks = (outputs[..., None] >= outputs[..., None, :]).sum(-1, dtype=np.float32)
    return weighted_sum(RANK_WEIGHT * ranks + outputs)


def rank_fusion(outputs: Floats) -> Floats:
    """Those scores are no probabilities, so the classes take the plain mean's, in the order of their scores."""
    places = rank_scores(outputs).argsort(1).argsort(1)
    return np.take_along_axis(np.sort(weighted_sum(outputs), 1), places, 1)


class Fused:
    """The branches are trained apart. The first one's window must hold all that the second looks at."""

    def __init__(self, branches: dict[str, Classifier], rule: Rule, plain_rules: dict[str, Rule]) -> None:
        self.branches, self.rule, self._plain_rules = branches, rule, plain_rules
        self.window = next(iter(branches.values())).window

    @property
    def device(self) -> str:
        return next(iter(self.branches.values())).device

    @device.setter
    def device(self, name: str) -> None:
        for branch in self.branches.values():
            branch.device = name

    def features(self, faces: Faces) -> Features:
        return side_by_side({name: branch.features(faces) for name, branch in self.branches.items()})

    def fit(self, fitting: Fitting) -> int:
        """Returns the later of the branches' kept epochs."""
        kept = [branch.fit(_for_branch(name, fitting)) for name, branch in self.branches.items()]
        self.join(fitting.val)
        return max(kept)

    def join(self, held_out: Examples) -> None:
        """Learns how to join the trained branches, from people whom neither was trained on. A rule needs none."""

    def outputs(self, features: Features) -> Floats:
        """(samples, 2, classes)"""
        return np.stack([b.probabilities(unprefixed(name, features)) for name, b in self.branches.items()], 1)

    def outputs_of(self, examples: Examples) -> Floats:
        return np.concatenate([self.outputs(features) for features in examples.in_parts()])

    def probabilities(self, features: Features) -> Floats:
        return self.rule(self.outputs(features))

    def alternatives(self, outputs: Floats) -> dict[str, Floats]:
        """What each branch alone, and a plainer rule, would have said."""
        alone = {f"{name} alone": outputs[:, place] for place, name in enumerate(self.branches)}
        return alone | {name: rule(outputs) for name, rule in self._plain_rules.items()}

    def weights(self) -> Weights:
        return side_by_side({name: branch.weights() for name, branch in self.branches.items()})

    def load(self, weights: Weights) -> None:
        for name, branch in self.branches.items():
            branch.load(unprefixed(name, weights))


def side_by_side[Values](by_branch: Mapping[str, Mapping[str, Values]]) -> dict[str, Values]:
    return {
        key: values for name, arrays in by_branch.items() for key, values in prefixed(name, arrays).items()
    }


def _for_branch(name: str, fitting: Fitting) -> Fitting:
    train, val = (
        replace(part, features=unprefixed(name, part.features)) for part in (fitting.train, fitting.val)
    )
    return replace(fitting, train=train, val=val)


def ccran_tgfdn(
    n_classes: int, seed: int, branches: dict[str, Classifier], *, fusion: Literal["rank", "mean"]
) -> Fused:
    if fusion == "mean":
        return Fused(branches, weighted_sum, {})
    return Fused(branches, rank_fusion, {"plain mean": weighted_sum})
