"""Labelling files that were dropped on a page. They are on disk only meanwhile, and only in the project's cache."""

import os
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from curator.media.pictures import as_jpeg
from curator.project.folder import WINDOWS_DEVICE, Project
from curator.runs.new_samples import NewSample
from curator.runs.prediction import Prediction, predictions_from, samples_for
from curator.runs.saved import SavedModel
from curator.sets.rendering import render
from curator.sets.variants import Variant
from fer_models.inputs import Window

SHOWN = Window(size=192, grey=False)
LONGEST_NAME = 60
ABANDONED_AFTER_S = 3600


@dataclass(frozen=True)
class Labelled:
    prediction: Prediction
    picture: bytes | None
    """A JPEG of the face at its peak frame."""


def label_dropped(
    project: Project, model: SavedModel, files: Sequence[tuple[str, bytes]], *, has_neutral: bool = True
) -> Labelled:
    """One file's name and content, or those of one clip's numbered frames."""
    with TemporaryDirectory(dir=_cleared_folder(project)) as scratch:
        (folder := Path(scratch, "the drop")).mkdir()
        paths = [folder / _file_name(name) for name, _ in files]
        for path, (_, content) in zip(paths, files, strict=True):
            path.write_bytes(content)
        (outcome,) = samples_for(model, [str(folder if len(paths) > 1 else paths[0])], has_neutral)
        shown_as = files[0][0] + f" and {len(files) - 1:,} more" * (len(files) > 1)
        (prediction,) = predictions_from(model, [shown_as], [outcome])
        if isinstance(outcome, NewSample):
            return Labelled(prediction, as_jpeg(render(outcome.sample, [Variant()], SHOWN).images[0, 0]))
    reason = str(outcome).replace(f"{folder}{os.sep}", "").replace(f"{scratch}{os.sep}", "")
    return Labelled(replace(prediction, reason=reason), None)


def _file_name(name: str) -> str:
    safe = re.sub(r"[^\w.-]|^\.", "_", name[-LONGEST_NAME:] or "file")
    return f"_{safe}" if WINDOWS_DEVICE.fullmatch(safe) else safe


def _cleared_folder(project: Project) -> Path:
    """A server that was killed at work leaves its files behind."""
    (folder := project.cache / "dropped").mkdir(parents=True, exist_ok=True)
    for left in folder.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - left.stat().st_mtime > ABANDONED_AFTER_S:
                shutil.rmtree(left, ignore_errors=True)
    return folder
