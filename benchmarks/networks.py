"""How fast each network trains, beside its plain version: `python -m benchmarks.networks [DEVICE]`.

It needs only `fer_models`, so it runs on a GPU machine that has no browser or video libraries.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch.utils.data import TensorDataset

from benchmarks.plain_networks import plain_network, train_plainly
from fer_models.classifier import Fitting
from fer_models.devices import torch_device
from fer_models.fitting import BATCH, NetworkClassifier
from fer_models.inputs import Examples, Faces, Window
from fer_models.models import MODELS, Size

CLASSES = 7
EPOCHS = 2
"""The first is not timed."""
ROUNDS = 3
"""The versions take turns, so that a slow minute of the machine hits all. The median counts."""
GPU_STEPS = 100
CPU_STEPS: dict[tuple[str, Size], int] = {
    ("djstn-appearance", "quick"): 5,
    ("djstn-appearance", "paper"): 1,
    ("djstn-geometry", "paper"): 20,
    ("ccran", "paper"): 2,
    ("tgfdn", "paper"): 100,
    ("jaffe-cnn", "paper"): 20,
}
"""An epoch's, for each network that is measured."""


def main(device: torch.device) -> None:
    where = torch.cuda.get_device_name(device) if device.type == "cuda" else device
    print(f"Samples a second on {where}, with torch {torch.__version__}")
    for (name, size), steps in CPU_STEPS.items():
        model = MODELS[name].build(CLASSES, 0, MODELS[name].settled_options(size, {"epochs": EPOCHS}))
        assert isinstance(model, NetworkClassifier)
        rows = np.arange(BATCH * (steps if device.type == "cpu" else GPU_STEPS))
        train = Examples(model.features(_noise(len(rows), model.window)), rows, rows % CLASSES)
        ours, *plain = np.median([_speeds(model, train, device) for _ in range(ROUNDS)], axis=0)
        baselines = " and with mixed precision ".join(f"{speed:,.1f}" for speed in plain)
        print(f"{name}, {size}: {ours:,.1f}, plain {baselines}: {ours / max(plain):.2f}×", flush=True)


def _speeds(model: NetworkClassifier, train: Examples, device: torch.device) -> list[float]:
    """Ours, the plain version's, and on CUDA the plain version's with mixed precision."""
    model.device = str(device)
    nobody = Examples(train.features, train.rows[:0], train.classes[:0])
    seconds = [_an_epoch(lambda tick: model.fit(Fitting(train, nobody, lambda epoch: tick())))]
    rows = TensorDataset(*map(torch.from_numpy, [*train.gathered().values(), train.classes]))
    for mixed in (False, True) if device.type == "cuda" else (False,):
        network = plain_network(model.network)
        seconds.append(_an_epoch(partial(train_plainly, network, rows, device, EPOCHS, mixed)))
    return [len(train) / each for each in seconds]


def _an_epoch(train: Callable[[Callable[[], None]], object]) -> float:
    ends: list[float] = []
    train(lambda: ends.append(time.perf_counter()))
    return ends[-1] - ends[-2]


def _noise(samples: int, window: Window) -> Faces:
    rng, side = np.random.default_rng(0), window.size or 1
    images = rng.integers(0, 256, (samples, window.frames, side, side), np.uint8)
    shapes = rng.standard_normal((samples, window.frames, 68, 2), np.float32)
    return Faces(images, shapes * side, shapes, shapes[:, 0])


if __name__ == "__main__":
    main(torch_device(sys.argv[1] if sys.argv[1:] else "auto"))
