"""Runs on disk."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from curator.project.errors import CuratorError, first_problem
from curator.project.files import write_text, written_whole
from curator.project.folder import MAX_NAME_LENGTH, Project
from curator.project.status import Status, new_status, read_status, write_status
from fer_models.classifier import Epoch
from fer_models.models import MODELS, Model, Size


class RunConfig(BaseModel, frozen=True):
    set_name: str
    model: str
    size: Size
    options: dict[str, Any]
    seed: int


@dataclass(frozen=True)
class Run:
    name: str
    folder: Path
    config: RunConfig

    def status(self) -> Status:
        return read_status(self.folder)

    def predictions_file(self, split: int) -> Path:
        """Written last, so a fold that has one is finished."""
        return self.folder / "predictions" / f"{split}.parquet"

    def weights_file(self, split: int | Literal["final"]) -> Path:
        return self.folder / "weights" / f"{split}.safetensors"

    def save_history(self, split: int, epochs: list[Epoch]) -> None:
        rows = [{"split": split, **vars(epoch)} for epoch in epochs]
        write_text(self.folder / "history" / f"{split}.json", json.dumps(rows))

    def history(self) -> pd.DataFrame:
        """A row for each fold and epoch so far."""
        files = self.folder.glob("history/*.json")
        rows = [row for file in files for row in json.loads(file.read_bytes())]
        return pd.DataFrame(rows, columns=["split", *Epoch.__annotations__])


def model_of(name: str) -> Model:
    if name not in MODELS:
        raise CuratorError(f"There is no model called {name!r}. The models are {', '.join(MODELS)}.")
    return MODELS[name]


def make_config(set_name: str, model: str, size: Size, options: Mapping[str, Any], seed: int) -> RunConfig:
    model_of(model)
    try:
        settled = MODELS[model].settled_options(size, dict(options))
        return RunConfig(set_name=set_name, model=model, size=size, options=settled, seed=seed)
    except ValidationError as error:
        known = ", ".join(MODELS[model].options.model_fields) or "none"
        raise CuratorError(f"{model} cannot take {first_problem(error)}. Its options: {known}.") from error


def unused_run_name(project: Project, set_name: str, model: str) -> str:
    stem, taken = f"{set_name}-{model}"[: MAX_NAME_LENGTH - 6], project.names("run")
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)


def begin_run(project: Project, name: str, config: RunConfig) -> Run:
    """A new run, or the unfinished one of this name and configuration."""
    folder = project.path("run", name)
    if not folder.exists():
        with written_whole(folder) as partial:
            write_text(partial / "config.json", config.model_dump_json(indent=2))
            write_status(partial, new_status(os.getpid()))
    run = open_run(project, name)
    if run.config != config or run.status().state == "done":
        how = "is finished" if run.config == config else f"has other settings (see {folder / 'config.json'})"
        raise CuratorError(f"The run {name} exists and {how}. Choose another name, or remove it first.")
    return run


def open_run(project: Project, name: str) -> Run:
    folder = project.existing("run", name)
    return Run(name, folder, RunConfig.model_validate_json((folder / "config.json").read_bytes()))


def all_runs(project: Project) -> list[Run]:
    """Newest first."""
    runs = [open_run(project, name) for name in project.names("run")]
    return sorted(runs, key=lambda run: -run.status().started_at)
