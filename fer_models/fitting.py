"""The fit loop that every network shares."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from fer_models.classifier import Epoch, Fitting, Weights, validation_scores
from fer_models.inputs import Examples, Faces, Features, Floats, Window

BATCH = 32


class NetworkClassifier:
    """A torch module that takes the features as keyword arguments and returns logits."""

    def __init__(
        self,
        build: Callable[[], nn.Module],
        window: Window,
        features: Callable[[Faces], Features],
        *,
        epochs: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        self.window, self._features = window, features
        self._epochs, self._learning_rate, self._seed = epochs, learning_rate, seed
        torch.manual_seed(seed)
        self.network = build()

    def features(self, faces: Faces) -> Features:
        return self._features(faces)

    def fit(self, fitting: Fitting) -> int:
        """Ends with the weights of the epoch that did best on the validation people."""
        torch.manual_seed(self._seed)
        train, val, on_epoch = fitting.train, fitting.val, fitting.on_epoch
        rng = np.random.default_rng(self._seed)
        optimiser = torch.optim.Adam(self.network.parameters(), self._learning_rate)
        best_score, best = (-1.0, 0.0), self.weights()
        for epoch in range(1, self._epochs + 1):
            train_scores = self._train_epoch(train, rng.permutation(len(train)), optimiser)
            val_loss, val_accuracy = validation_scores(self, val)
            on_epoch(Epoch(epoch, self._epochs, *train_scores, val_loss, val_accuracy))
            score = (val_accuracy or 0.0, -(val_loss or 0.0))
            if score >= best_score:
                best_score, best = score, self.weights()
        self.load(best)
        return 0

    @torch.inference_mode()
    def probabilities(self, features: Features) -> Floats:
        self.network.eval()
        starts = range(0, len(next(iter(features.values()))), BATCH)
        batches = ({name: values[at : at + BATCH] for name, values in features.items()} for at in starts)
        return torch.cat([self._logits(batch).softmax(1) for batch in batches]).numpy()

    def weights(self) -> Weights:
        return {
            name: values.contiguous().numpy().copy() for name, values in self.network.state_dict().items()
        }

    def load(self, weights: Weights) -> None:
        self.network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})

    def _train_epoch(
        self, train: Examples, order: np.ndarray, optimiser: torch.optim.Optimizer
    ) -> tuple[float, float]:
        self.network.train()
        total_loss = right = 0.0
        for batch in np.array_split(order, -(-len(order) // BATCH)):
            classes = torch.from_numpy(train.classes[batch]).long()
            logits = self._logits(train.gathered(batch))
            losses = nn.functional.cross_entropy(logits, classes, reduction="none")
            loss = (losses * torch.from_numpy(train.weights[batch])).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total_loss += loss.item() * len(batch)
            right += (logits.argmax(1) == classes).sum().item()
        return total_loss / len(order), right / len(order)

    def _logits(self, features: Features) -> torch.Tensor:
        return self.network(**{name: torch.from_numpy(values) for name, values in features.items()})
