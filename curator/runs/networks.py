"""Fitting one network. It is kept in the cache, so any run or study that needs the same one takes it from there."""

import json
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import safetensors.numpy

from curator.project.files import write_bytes
from fer_models.classifier import Classifier, Epoch, Fitting


@dataclass(frozen=True)
class Fitted:
    kept: int
    """The epoch whose weights it has."""
    seconds: float | None
    """None if it came from the cache."""


def fit_or_recall(network: Classifier, fitting: Fitting, file: Path | None) -> Fitted:
    """Either way, every epoch is reported. Without a file, nothing is kept."""
    if file and file.exists():
        with safetensors.safe_open(file, "numpy") as opened:
            about = json.loads(opened.metadata()["fit"])
        network.load(safetensors.numpy.load_file(file))
        for epoch in about["epochs"]:
            fitting.on_epoch(Epoch(**epoch))
        return Fitted(about["kept"], None)

    epochs = []

    def on_epoch(epoch: Epoch) -> None:
        epochs.append(asdict(epoch))
        fitting.on_epoch(epoch)

    start = time.monotonic()
    kept = network.fit(replace(fitting, on_epoch=on_epoch))
    if file:
        about = {"fit": json.dumps({"kept": kept, "epochs": epochs})}
        write_bytes(file, safetensors.numpy.save(network.weights(), about))
    return Fitted(kept, time.monotonic() - start)
