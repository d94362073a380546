"""One split's work: fit on its training and validation people, and then score its test people, once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from curator.project.files import write_parquet
from curator.project.schemas import PREDICTIONS
from curator.runs.history import History
from curator.runs.inputs import read_inputs
from curator.runs.keys import key_of, uses_key
from curator.runs.networks import fit_or_recall
from curator.runs.rows import FINAL
from curator.runs.saved import About, SavedModel, save_model
from curator.runs.store import Run
from fer_models.classifier import Classifier, Epoch, Fitting, probabilities_of
from fer_models.fusion import Fused, side_by_side
from fer_models.inputs import Column, Examples, Floats
from fer_models.models import Model


@dataclass(frozen=True)
class Network:
    """A model, or one of its branches."""

    name: str
    inputs: Path
    shelf: Path | None
    """Where its fits are kept. The path stands for the set, the options, the seed and the device."""


@dataclass(frozen=True)
class Fold:
    """All that the work needs. It can be sent to another machine that sees the project's folder."""

    run: Run
    model: Model
    about: About
    networks: list[Network]
    device: str
    weigh_classes: bool
    keeps_weights: bool
    split: int
    roster: pd.DataFrame
    rows: pd.DataFrame
    """This split's, as in `Rows`."""
    stop_at: dict[str, int] = field(default_factory=dict)

    @property
    def weights_file(self) -> Path:
        return self.run.weights_file("final" if self.split == FINAL else self.split)

    def is_finished(self) -> bool:
        return (self.weights_file if self.split == FINAL else self.run.predictions_file(self.split)).exists()

    def part(self, name: str) -> pd.DataFrame:
        return self.rows[self.rows["part"] == name]

    def samples(self, part: str) -> pd.DataFrame:
        """sample_id, subject and label, for each of its rows."""
        return self.roster.take(self.part(part)["sample"])

    def examples(self, part: str, features: Mapping[str, Column]) -> Examples:
        samples = self.samples(part)
        classes = pd.Index(self.about.labels).get_indexer(samples["label"])
        people = pd.factorize(samples["subject"].fillna(samples["sample_id"]))[0]
        return Examples(
            features, self.part(part)["row"].to_numpy(np.intp), classes, self.weigh_classes, people
        )


def train_fold(
    fold: Fold, report: Callable[[str, float], None] = lambda network, share: None
) -> tuple[int, dict[str, float]]:
    """Returns the split, and the seconds that each network took, for those that did not come from the cache."""
    config = fold.run.config
    history = History(None if fold.split == FINAL else fold.run.history_file(fold.split))
    model = fold.model.build(len(fold.about.labels), config.seed, config.options)
    model.device = fold.device
    inputs = {network.name: read_inputs(network.inputs) for network in fold.networks}
    classifiers = model.branches if isinstance(model, Fused) else {config.model: model}

    def on_epoch(network: str, epoch: Epoch) -> None:
        history.add(fold.split, network, epoch)
        report(network, epoch.epoch / epoch.epochs)

    seconds = {}
    for network in fold.networks:
        name = network.name
        train, val = (fold.examples(part, inputs[name]) for part in ("train", "val"))
        fitting = Fitting(train, val, partial(on_epoch, name), fold.stop_at.get(name))
        fitted = fit_or_recall(classifiers[name], fitting, _kept_at(fold, network))
        history.keep(name, fitted.kept)
        if fitted.seconds:
            seconds[name] = fitted.seconds
    features = side_by_side(inputs) if isinstance(model, Fused) else inputs[config.model]
    if isinstance(model, Fused):
        model.join(fold.examples("join", features))

    if fold.keeps_weights:
        save_model(fold.weights_file, SavedModel(model, fold.about))
    if fold.split != FINAL:
        _test(fold, model, fold.examples("test", features))
    return fold.split, seconds


def _kept_at(fold: Fold, network: Network) -> Path | None:
    seen = [uses_key(fold.part(part)) for part in ("train", "val")]
    return network.shelf and network.shelf / f"{key_of(seen, fold.stop_at.get(network.name))}.safetensors"


def _test(fold: Fold, model: Classifier, test: Examples) -> None:
    def predictions(probabilities: Floats) -> pd.DataFrame:
        predicted = np.array(fold.about.labels)[probabilities.argmax(1)]
        return fold.samples("test").assign(predicted=predicted)

    if isinstance(model, Fused):
        outputs = model.outputs_of(test)
        probabilities = model.rule(outputs)
        others = pd.concat(
            predictions(said).assign(name=name) for name, said in model.alternatives(outputs).items()
        )
        write_parquet(
            fold.run.alternatives_file(fold.split), pa.Table.from_pandas(others, preserve_index=False)
        )
    else:
        probabilities = probabilities_of(model, test)
    tested = predictions(probabilities).assign(
        run=fold.run.name, split=fold.split, probabilities=list(probabilities)
    )
    write_parquet(fold.run.predictions_file(fold.split), pa.Table.from_pandas(tested, PREDICTIONS, False))
