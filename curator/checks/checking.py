"""Running every check."""

from dataclasses import dataclass

from curator.checks.appearance import measure_clips
from curator.checks.near_copies import search_near_copies
from curator.checks.standing import OpenFinding, open_findings
from curator.checks.survey import Survey
from curator.checks.table import CHECKS
from curator.datasets.copies import copy_groups
from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.files import is_there
from curator.project.findings import has_findings_of, save_findings
from curator.project.folder import Project
from curator.project.progress import Progress, silent
from curator.project.records import Finding

STEP = "check"


@dataclass(frozen=True)
class Checked:
    errors: int
    warnings: int
    notes: list[str]
    """What could not be checked."""
    findings: list[OpenFinding]
    """All that are open, with those of indexing and tracking."""


def check_datasets(project: Project, dataset: str | None = None, *, progress: Progress = silent) -> Checked:
    """Checks one dataset, or all. Copies are looked for in every dataset either way."""
    names = [project.existing("dataset", dataset).name] if dataset else project.names("dataset")
    if not names:
        raise CuratorError(f"{project.folder} has no dataset to check. Add one with `curator index PATH`.")
    for name in names:
        refuse_if_moved(project, name)
    appearances = measure_clips(project, progress)
    search_near_copies(project, names, appearances, progress)
    copies = copy_groups(project)
    for name in names:
        survey = Survey(project, name, appearances, copies)
        found: list[Finding] = []
        for done, check in enumerate(CHECKS.values()):
            progress(f"Checking {name}", done, len(CHECKS))
            found += check.find(survey) if check.find else []
        save_findings(project, name, STEP, found)
    findings = open_findings(project, names)
    severities = [finding.severity for finding in findings]
    return Checked(
        severities.count("error"), severities.count("warning"), unchecked(project, names), findings
    )


def refuse_if_moved(project: Project, dataset: str) -> None:
    if not is_there(root := project.dataset(dataset).root):
        raise CuratorError(
            f"{root} is not there. If {dataset} moved, index it at its new place under the same name."
        )


def unchecked(project: Project, datasets: list[str]) -> list[str]:
    """A sentence for each reason that the findings of these datasets may be incomplete."""
    notes = []
    if never := [name for name in datasets if not has_findings_of(project, name, STEP)]:
        notes.append(f"Not checked yet: {', '.join(never)}.")
    sql = """SELECT dataset, count(*) AS clips FROM clips WHERE dataset IN ? AND n_found IS NULL AND NOT excluded
             GROUP BY ALL ORDER BY ALL"""
    if untracked := query_rows(project, sql, [datasets]):
        counts = ", ".join(f"{row['clips']:,} of {row['dataset']}" for row in untracked)
        waiting = ", ".join(name for name, check in CHECKS.items() if check.needs_tracking)
        notes.append(f"Some clips are not tracked ({counts}). These checks need tracking: {waiting}.")
    return notes
