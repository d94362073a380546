"""Runs on disk."""

import os
import re
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from curator.project.damage import DamagedFile
from curator.project.errors import CuratorError, first_problem
from curator.project.files import read_parquet, read_record, write_text, written_whole
from curator.project.folder import MAX_NAME_LENGTH, Entry, Project
from curator.project.job_records import Trained, queued_jobs
from curator.project.status import Status, new_status, read_status, write_status
from curator.project.stored_files import stamps_of
from curator.runs.history import read_history
from fer_models.models import MODELS, Model, Options, Size

OWN = "own-"
"""Before the name of a user's own module."""
TESTED = ["sample_id", "subject", "label", "predicted"]


class RunConfig(BaseModel, frozen=True):
    set_name: str
    model: str
    size: Size
    options: dict[str, Any]
    seed: int
    leaky: bool = False
    """With people on both sides of the splits. Only the study of leaks makes such a run, and keeps it to itself."""


@dataclass(frozen=True)
class Run:
    name: str
    folder: Path
    config: RunConfig

    def status(self) -> Status:
        return read_status(self.folder)

    def stamp(self) -> Hashable:
        """Changes when it is trained again or tested on a set, so that what was read of it can be kept by it."""
        return tuple(stamps_of(self.folder, "*/[!.]*.parquet").items())

    def predictions_file(self, split: int) -> Path:
        """Written last, so a fold that has one is finished."""
        return self.folder / "predictions" / f"{split}.parquet"

    def weights_file(self, split: int | Literal["final"]) -> Path:
        return self.folder / "weights" / f"{split}.safetensors"

    def has_final_model(self) -> bool:
        return self.weights_file("final").exists()

    def alternatives_file(self, split: int) -> Path:
        return self.folder / "alternatives" / f"{split}.parquet"

    def history_file(self, split: int) -> Path:
        return self.folder / "history" / f"{split}.json"

    def history(self) -> pd.DataFrame:
        return read_history(sorted(self.folder.glob("history/[!.]*.json")), self.config.model)

    def predictions(self) -> pd.DataFrame:
        files = self.folder.glob("predictions/[!.]*.parquet")
        return pd.concat([read_parquet(file).select(TESTED).to_pandas() for file in files], ignore_index=True)


def model_of(name: str) -> Model:
    if name.startswith(OWN):
        raise CuratorError(f"{name} is a module of your own, which only your Python code can build.")
    if name not in MODELS:
        raise CuratorError(f"There is no model called {name!r}. The models are {', '.join(MODELS)}.")
    return MODELS[name]


def networks_of(config: RunConfig, model: Model) -> dict[str, tuple[Model, Options]]:
    """A fused model's branches, or else the model itself, each with its options."""
    branches = {
        name: (MODELS[name], options) for name, options in model.branch_options(config.options).items()
    }
    return branches or {config.model: (model, config.options)}


def make_config(
    set_name: str,
    model: str | Model,
    size: Size,
    options: Mapping[str, Any],
    seed: int,
    *,
    leaky: bool = False,
) -> RunConfig:
    name, chosen = (model, model_of(model)) if isinstance(model, str) else (OWN + model.about, model)
    try:
        settled = chosen.settled_options(size, dict(options))
        return RunConfig(set_name=set_name, model=name, size=size, options=settled, seed=seed, leaky=leaky)
    except ValidationError as error:
        known = ", ".join(chosen.options.model_fields) or "none"
        raise CuratorError(f"{name} cannot take {first_problem(error)}. Its options: {known}.") from error


def default_name(project: Project, entry: Trained, wanted: str, config: BaseModel) -> str:
    """That of a stopped one with this configuration, so that asking again resumes it. Or a new one."""
    names, queued = project.names(entry), queued_jobs(project, entry)
    for name in filter(re.compile(rf"{re.escape(_stem(wanted))}(-\d+)?").fullmatch, names):
        folder = project.path(entry, name)
        is_stopped = name not in queued and read_status(folder).state not in ("done", "running")
        if is_stopped and _has_config(folder, config):
            return name
    return unused_name(wanted, [*names, *queued])


def run_name(project: Project, config: RunConfig) -> str:
    return default_name(project, "run", f"{config.set_name}-{config.model}", config)


def unused_name(wanted: str, names: Iterable[str]) -> str:
    stem, taken = _stem(wanted), {name.casefold() for name in names}
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}").casefold() not in taken)


def _stem(wanted: str) -> str:
    return re.sub(r"[^\w.+-]", "", wanted)[: MAX_NAME_LENGTH - 6]


def _has_config(folder: Path, config: BaseModel) -> bool:
    return read_record(folder / "config.json", type(config)) == config


def begin(project: Project, entry: Entry, name: str, config: BaseModel) -> None:
    """Makes the folder of a run or study, unless an unfinished one has this name and configuration."""
    folder = project.path(entry, name)
    if not folder.exists():
        with written_whole(folder) as partial:
            write_text(partial / "config.json", config.model_dump_json(indent=2))
            write_status(partial, new_status(os.getpid()))
    # A folder that someone else sent could lead the writing anywhere.
    if link := next((path for path in folder.rglob("*") if path.is_symlink()), None):
        raise CuratorError(f"{link} is a link, so the {entry} {name} is not resumed. Choose another name.")
    is_same = _has_config(folder, config)
    if not is_same or read_status(folder).state == "done":
        how = "is finished" if is_same else f"has other settings (see {folder / 'config.json'})"
        raise CuratorError(f"The {entry} {name} exists and {how}. Choose another name, or remove it first.")


def open_run(project: Project, name: str) -> Run:
    folder = project.existing("run", name)
    return Run(name, folder, read_record(folder / "config.json", RunConfig))


def all_runs(project: Project) -> list[Run]:
    """Newest first."""
    runs = []
    for name in project.names("run"):
        with suppress(DamagedFile):  # `damage_notices` names it.
            runs.append(open_run(project, name))
    return sorted(runs, key=lambda run: -run.status().started_at)


def finished_runs(project: Project) -> list[Run]:
    return [run for run in all_runs(project) if run.status().state == "done"]
