"""From what a user asks of a study to the runs that fill its table."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from curator.project.errors import CuratorError, first_problem
from curator.runs.experiments import EXPERIMENTS, Experiment, Row
from curator.runs.store import RunConfig, make_config, model_of
from fer_models.models import Options, Size

MAX_TRIALS = 100


@dataclass(frozen=True)
class Cell:
    row: str
    tested_on: str
    config: RunConfig


class StudyConfig(BaseModel, frozen=True):
    study: str
    sets: list[str] = Field(min_length=1)
    model: str | None = None
    size: Size = "quick"
    options: Options = {}
    seed: int = Field(0, ge=0, lt=2**32)
    trials: int | None = Field(None, ge=1, le=MAX_TRIALS)

    @property
    def experiment(self) -> Experiment:
        return EXPERIMENTS[self.study]

    @property
    def rows(self) -> list[Row]:
        return self.experiment.rows or [Row(name, trained_on=name) for name in self.sets]

    def model_for(self, row: Row) -> str:
        return row.model or self.model or self.experiment.usual_model

    def cells(self) -> list[Cell]:
        seeds = range(self.seed, self.seed + (self.trials or self.experiment.trials))
        return [self._cell(row, name, seed) for name in self.sets for row in self.rows for seed in seeds]

    def _cell(self, row: Row, set_name: str, seed: int) -> Cell:
        model = self.model_for(row)
        known = {
            key: value for key, value in self.options.items() if key in model_of(model).options.model_fields
        }
        config = make_config(
            row.trained_on or set_name, model, self.size, known | row.options, seed, leaky=row.leaky
        )
        return Cell(row.name, set_name, config)


def plan_study(study: str, sets: list[str], **choices: Any) -> StudyConfig:
    if study not in EXPERIMENTS:
        raise CuratorError(f"There is no study called {study!r}. The studies are {', '.join(EXPERIMENTS)}.")
    try:
        config = StudyConfig(study=study, sets=list(dict.fromkeys(sets)), **choices)
    except ValidationError as error:
        raise CuratorError(f"The study cannot take {first_problem(error)}.") from error
    if config.model and not config.experiment.takes_a_model:
        raise CuratorError(f"The study {study} has its own models. Leave out --model.")
    if not config.experiment.rows and len(config.sets) < 2:
        raise CuratorError(f"The study {study} needs two or more sets, of different people.")
    if unknown := config.options.keys() - set(free := free_options(config)):
        raise CuratorError(
            f"The study {study} cannot take the option {min(unknown)}. Its options: {', '.join(free) or 'none'}."
        )
    trials = config.trials or config.experiment.trials
    if trials > 1 and not model_of(model := config.model_for(config.rows[0])).is_random:
        raise CuratorError(f"{model} gives the same result from every seed, so trials would show nothing.")
    # As a page and a command would both say it, so that either can resume the other's.
    typed = {key: str(value) for key, value in config.options.items()}
    model_named = config.model_for(config.rows[0]) if config.experiment.takes_a_model else None
    return config.model_copy(update={"trials": trials, "options": typed, "model": model_named})


def free_options(config: StudyConfig) -> list[str]:
    """Those that some row's model has, and that the study does not vary."""
    varied = {key for row in config.rows for key in row.options}
    known = (key for row in config.rows for key in model_of(config.model_for(row)).options.model_fields)
    return [key for key in dict.fromkeys(known) if key not in varied]
