"""DJSTN (Jeong, Kim and Dong, 2020): its two networks, joined by a small classifier."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from fer_models.classifier import Classifier, Weights, prefixed, unprefixed
from fer_models.fitting import seeded
from fer_models.fusion import Fused, weighted_sum
from fer_models.inputs import Examples, Floats
from fer_models.options import JointFusion

STEPS = 100
CLEAR_GAIN = 3.0
"""In standard errors. It is high because the best of many steps is taken, and variants are not independent."""


class JointClassifier(nn.Module):
    """Dense 105, 49 and classes. It adds to the weighted sum's logits, and starts out adding nothing.

    From a random start, it could not learn even to pass its input through from so few people.
    """

    def __init__(self, n_classes: int, alpha: float, concatenate: bool) -> None:
        super().__init__()
        self.alpha, self.concatenate = alpha, concatenate
        last = nn.Linear(49, n_classes)
        for values in last.parameters():
            nn.init.zeros_(values)
        self.dense = nn.Sequential(
            nn.Linear(n_classes * (1 + concatenate), 105), nn.ReLU(), nn.Linear(105, 49), nn.ReLU(), last
        )

    def forward(self, outputs: Floats) -> torch.Tensor:
        """(batch, 2, classes) probabilities to (batch, classes) logits."""
        summed = torch.from_numpy(weighted_sum(outputs, self.alpha))
        inputs = torch.from_numpy(outputs).flatten(1) if self.concatenate else summed
        return summed.clamp(1e-30).log() + self.dense(inputs)


class DJSTN(Fused):
    def __init__(
        self, n_classes: int, seed: int, branches: dict[str, Classifier], alpha: float, concatenate: bool
    ) -> None:
        super().__init__(branches, self._classify, {"weighted sum": partial(weighted_sum, alpha=alpha)})
        self._build = partial(JointClassifier, n_classes, 0.5 if concatenate else alpha, concatenate)
        self._seed = seed
        self.joint = self._untrained()

    def join(self, held_out: Examples) -> None:
        """Trains for as many steps as clearly helped people left out in turn, which may be none."""
        if held_out.people is None or len(np.unique(held_out.people)) < 2:
            return
        outputs = self.outputs_of(held_out)
        first_half = np.unique_inverse(held_out.people).inverse_indices % 2 == 0
        right = np.empty((STEPS + 1, len(held_out)), bool)
        for half in (first_half, ~first_half):
            for step, joint in enumerate(self._training(outputs[~half], held_out.classes[~half])):
                right[step, half] = joint(outputs[half]).argmax(1).numpy() == held_out.classes[half]
        gained, lost = (right & ~right[0]).sum(1), (~right & right[0]).sum(1)
        steps = int(np.argmax(gained - lost - CLEAR_GAIN * np.sqrt(gained + lost)))
        self.joint = next(islice(self._training(outputs, held_out.classes), steps, None))

    def weights(self) -> Weights:
        joint: Weights = {name: values.numpy().copy() for name, values in self.joint.state_dict().items()}
        return super().weights() | prefixed("joint", joint)

    def load(self, weights: Weights) -> None:
        super().load(weights)
        self.joint.load_state_dict({k: torch.tensor(v) for k, v in unprefixed("joint", weights).items()})

    @torch.inference_mode()
    def _classify(self, outputs: Floats) -> Floats:
        return self.joint(outputs).softmax(1).numpy()

    def _untrained(self) -> JointClassifier:
        with seeded(self._seed):
            return self._build()

    def _training(self, outputs: Floats, classes: NDArray[np.intp]) -> Iterator[JointClassifier]:
        """The classifier before any step, and after each."""
        joint = self._untrained()
        optimiser = torch.optim.Adam(joint.parameters(), 3e-3, fused=True)
        yield joint
        for _ in range(STEPS):
            optimiser.zero_grad()
            nn.functional.cross_entropy(joint(outputs), torch.from_numpy(classes)).backward()
            optimiser.step()
            yield joint


def djstn(
    n_classes: int, seed: int, branches: dict[str, Classifier], *, alpha: float, fusion: JointFusion
) -> Fused:
    if fusion == "sum":
        return Fused(branches, partial(weighted_sum, alpha=alpha), {})
    return DJSTN(n_classes, seed, branches, alpha, concatenate=fusion == "concatenation")
