"""Cross-validation: one model for each of a set's splits, scored once on that split's test people."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import safetensors.numpy

from curator.project.files import write_bytes, write_parquet
from curator.project.folder import Project
from curator.project.progress import Progress, silent
from curator.project.schemas import PREDICTIONS
from curator.project.status import reporting_to
from curator.runs.inputs import Inputs, prepare_inputs
from curator.runs.store import Run, begin_run, make_config, unused_run_name
from curator.sets.store import open_set
from fer_models.classifier import Classifier, Epoch, Fitting
from fer_models.models import MODELS, Size


def train_run(
    project: Project,
    set_name: str,
    model: str = "linear",
    *,
    size: Size = "quick",
    name: str | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Run:
    """Trains and tests every fold. Given an unfinished run's name, it does the folds that are left."""
    sample_set = open_set(project, set_name)
    config = make_config(set_name, model, size, options or {}, seed)
    name = name or unused_run_name(project, set_name, model)
    with project.working_on("run", name):
        run = begin_run(project, name, config)
        with reporting_to(run.folder) as record:

            def report(stage: str, done: int, total: int) -> None:
                record(stage, done, total)
                progress(stage, done, total)

            def report_epoch(split: int, epoch: Epoch) -> None:
                report(
                    "Training", split * epoch.epochs + epoch.epoch, sample_set.summary.folds * epoch.epochs
                )

            build = partial(MODELS[model].build, len(sample_set.summary.labels), seed, config.options)
            inputs = prepare_inputs(sample_set, build(), report)
            for split, rows in sample_set.splits().groupby("split"):
                if not run.predictions_file(split).exists():
                    _train_fold(run, int(split), build(), inputs, rows, report_epoch)
    return run


def _train_fold(
    run: Run,
    split: int,
    model: Classifier,
    inputs: Inputs,
    rows: pd.DataFrame,
    report: Callable[[int, Epoch], None],
) -> None:
    history: list[Epoch] = []

    def on_epoch(epoch: Epoch) -> None:
        history.append(epoch)
        run.save_history(split, history)
        report(split, epoch)

    train, val, test = (rows[rows["part"] == part] for part in ("train", "val", "test"))
    model.fit(Fitting(inputs.examples(train), inputs.examples(val), on_epoch))
    about = {"labels": inputs.labels, "window": vars(model.window), "config": run.config.model_dump()}
    weights = safetensors.numpy.save(
        model.weights(), {key: json.dumps(value) for key, value in about.items()}
    )
    write_bytes(run.folder / "weights" / f"{split}.safetensors", weights)

    probabilities = model.probabilities(inputs.examples(test).gathered())
    tested = [inputs.samples[sample_id] for sample_id in test["sample_id"]]
    predictions = [
        {"run": run.name, "split": split, "sample_id": sample.sample_id, "subject": sample.subject}
        | {"label": sample.label, "predicted": inputs.labels[row.argmax()], "probabilities": row}
        for sample, row in zip(tested, probabilities, strict=True)
    ]
    write_parquet(run.predictions_file(split), pa.Table.from_pylist(predictions, PREDICTIONS))
