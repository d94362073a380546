"""Removing a dataset, set, run or study. Marks stay in the log, and raw files are not touched."""

from curator.exchange.downloads import clear_downloads
from curator.project.errors import CuratorError
from curator.project.files import remove_whole
from curator.project.folder import FOLDERS, Entry, Project
from curator.project.job_records import forget_jobs
from curator.project.leftovers import clear_leftovers
from curator.runs.store import all_runs
from curator.runs.study_store import all_studies
from curator.sets.store import open_set, set_cache


def refuse_if_needed(project: Project, entry: Entry, name: str) -> None:
    clear_leftovers(project.folder / FOLDERS[entry])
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
        # What makes it exist goes last, so that a removal which was killed can be run again.
        if entry == "set":
            remove_whole(set_cache(project, name))
        remove_whole(project.path(entry, name))
        if entry == "dataset":
            project.set_dataset(name, None)
        elif entry == "set":
            clear_downloads(project)
        else:
            forget_jobs(project, entry, name)
