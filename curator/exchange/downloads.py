"""The archives that pages make of a set. They can be made again, so few are kept."""

from pathlib import Path

from curator.project.folder import Project
from curator.sets.store import SampleSet

KEPT_PER_SET = 4
AFTER_NAME = "@"
"""No set's name can hold it."""


def downloads_folder(project: Project) -> Path:
    return project.cache / "downloads"


def download_path(sample_set: SampleSet, kind: str) -> Path:
    return (
        downloads_folder(sample_set.project) / f"{sample_set.name}{AFTER_NAME}{kind}-{sample_set.stamp}.zip"
    )


def clear_downloads(project: Project) -> None:
    """Deletes those of sets that are gone, and all but the newest few of the others."""
    room = dict.fromkeys(project.names("set"), KEPT_PER_SET)
    archives = downloads_folder(project).glob(f"*{AFTER_NAME}*.zip")
    for path in sorted(archives, key=lambda path: -path.stat().st_mtime_ns):
        name = path.name.partition(AFTER_NAME)[0]
        room[name] = room.get(name, 0) - 1
        if room[name] < 0:
            path.unlink(missing_ok=True)
