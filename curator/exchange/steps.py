"""Imports as jobs. A job returns nothing, so each ends on a stage that says what it did."""

from collections.abc import Mapping
from pathlib import Path

from curator.exchange.landmarks import import_landmarks
from curator.exchange.rebuilding import rebuild_set
from curator.project.folder import Project
from curator.project.progress import Progress


def landmarks_step(
    project: Project, dataset: str, path: str | None, clip_id: str | None, progress: Progress
) -> None:
    source = Path(path).expanduser() if path else None
    progress(import_landmarks(project, dataset, source, clip_id=clip_id, progress=progress).in_words(), 1, 1)


def rebuild_step(project: Project, release: str, roots: Mapping[str, str], progress: Progress) -> None:
    progress(rebuild_set(project, release, roots, progress=progress).in_words(), 1, 1)
