"""Removing a dataset, set, run or study. Marks stay in the log, and raw files are not touched."""

import shutil
import uuid

from curator.exchange.downloads import clear_downloads
from curator.project.errors import CuratorError
from curator.project.folder import Entry, Project
from curator.runs.keys import set_cache
from curator.runs.store import all_runs
from curator.runs.study_store import all_studies
from curator.sets.store import open_set


def refuse_if_needed(project: Project, entry: Entry, name: str) -> None:
    project.existing(entry, name)
    users = []
    if entry == "dataset":
        users = [f"set {s}" for s in project.names("set") if name in open_set(project, s).recipe.datasets]
    elif entry == "set":
        users = [f"run {run.name}" for run in all_runs(project) if run.config.set_name == name]
        users += [f"study {study.name}" for study in all_studies(project) if name in study.config.sets]
    if users:
        raise CuratorError(f"The {entry} {name} is needed by {', '.join(users)}. Remove that first.")


def remove(project: Project, entry: Entry, name: str) -> None:
    with project.working_on(entry, name):
        refuse_if_needed(project, entry, name)
        folder = project.path(entry, name)
        # Renamed first, so that a half-deleted folder is never read.
        doomed = folder.with_name(f".{uuid.uuid4().hex[:12]}.removed")
        if folder.exists():
            shutil.rmtree(folder.rename(doomed))
        if entry == "dataset":
            project.set_dataset(name, None)
        elif entry == "set":
            clear_downloads(project)
            shutil.rmtree(set_cache(project, name), ignore_errors=True)
