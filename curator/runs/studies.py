"""Running a study. Its runs stay inside its folder, so that none, and least of all a leaky one, passes for a result."""

from functools import partial
from typing import Any

import pandas as pd

from curator.project.errors import CuratorError
from curator.project.executor import Processes
from curator.project.folder import Project
from curator.project.progress import Progress, silent
from curator.project.status import reporting_to
from curator.runs.cross_validation import cross_validate
from curator.runs.keys import key_of
from curator.runs.saved import final_model
from curator.runs.scores import paired_difference, scores
from curator.runs.store import Run, begin, default_name, model_of
from curator.runs.study_plans import Cell, plan_study
from curator.runs.study_store import Figure, Study, open_study
from curator.runs.testing import notes_across, predictions_on
from curator.runs.training import refuse_unfit
from curator.sets.store import open_set


def run_study(
    project: Project,
    study: str,
    sets: list[str],
    *,
    name: str | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    progress: Progress = silent,
    **choices: Any,
) -> Study:
    """`choices` are `model`, `size`, `options`, `seed` and `trials`. An unfinished study's name resumes it."""
    config = plan_study(study, sets, **choices)
    cells = config.cells()
    for model, trained, tested in dict.fromkeys(
        (c.config.model, c.config.set_name, c.tested_on) for c in cells
    ):
        others = [open_set(project, tested)] if tested != trained else []
        refuse_unfit(
            model_of(model), open_set(project, trained), None if scheduler else device, others, progress
        )
    for cell in cells:
        if cell.config.leaky and not open_set(project, cell.tested_on).summary.people:
            raise CuratorError(
                f"The set {cell.tested_on} names no subjects, so its people cannot be kept apart."
            )
    name = name or default_name(project, "study", f"{config.sets[0]}-{study}", config)
    with Processes(1, scheduler) as processes, project.working_on("study", name):
        begin(project, "study", name, config)
        opened, figures = open_study(project, name), []
        first_row: dict[tuple[str, int], pd.DataFrame] = {}
        with reporting_to(opened.folder, progress) as report:
            for place, cell in enumerate(cells, 1):
                found = _tested(
                    project,
                    opened,
                    cell,
                    device,
                    processes,
                    partial(_in_cell, report, f"{place} of {len(cells)}"),
                )
                figures.append(
                    _figure(
                        project, cell, found, first_row.setdefault((cell.tested_on, cell.config.seed), found)
                    )
                )
                opened.save_figures(figures)
    return opened


def _in_cell(progress: Progress, place: str, stage: str, done: int, total: int) -> None:
    progress(f"Run {place}. {stage}", done, total)


def _tested(
    project: Project, study: Study, cell: Cell, device: str, processes: Processes, progress: Progress
) -> pd.DataFrame:
    config = cell.config
    run = Run(study.name, study.folder / "runs" / key_of(config.model_dump()), config)
    across = cell.tested_on != config.set_name
    sample_set, model = open_set(project, config.set_name), model_of(config.model)
    cross_validate(run, sample_set, model, device, progress, final=across, processes=processes)
    if not across:
        return run.predictions()
    final = final_model(run, device="auto" if processes.scheduler else device)
    return predictions_on(final, open_set(project, cell.tested_on), progress=progress)


def _figure(project: Project, cell: Cell, tested: pd.DataFrame, first_row: pd.DataFrame) -> Figure:
    scored = scores(tested, sorted({*tested["label"], *tested["predicted"]}))
    comparable = tested is not first_row and set(tested["sample_id"]) == set(first_row["sample_id"])
    gain = paired_difference(tested, first_row) if comparable else None
    trained, other = open_set(project, cell.config.set_name), open_set(project, cell.tested_on)
    notes = other.summary.notes + (notes_across(trained, other) if trained.name != other.name else [])
    return Figure(
        cell.row,
        cell.tested_on,
        cell.config.seed,
        scored.samples,
        scored.accuracy,
        scored.macro_f1,
        gain,
        notes,
    )
