"""Files that a person gives a page: by their path on this machine, or uploaded."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from curator.project.errors import CuratorError
from curator.web.session import current_project

KEPT_FOR_S = 24 * 3600


def keep_temporary_files_in(folder: Path) -> None:
    """For the whole process. Starlette spools large uploads to temporary files, and those may be faces."""

    def remade() -> str:
        folder.mkdir(parents=True, exist_ok=True)
        return str(folder)

    # Setting `tempfile.tempdir` would not do, since the cache can be deleted at any time.
    tempfile.gettempdir = remade


def path_input(label: str, placeholder: str, **options: Any) -> str:
    """Without the quotes that a copied path may have."""
    return str(st.text_input(label, placeholder=placeholder, **options)).strip().strip("\"'")


@contextmanager
def on_disk(upload: UploadedFile) -> Iterator[Path]:
    """Under its own name. Messages give that name, and not the passing folder."""
    with TemporaryDirectory() as folder:
        try:
            yield _write(upload, Path(folder))
        except CuratorError as error:
            error.args = (str(error).replace(f"{folder}{os.sep}", ""),)
            raise


def kept_for_a_job(*uploads: UploadedFile) -> list[Path]:
    """In a new folder of the cache, since a job outlives the page. Older ones are cleared away."""
    if len({Path(upload.name).name.casefold() for upload in uploads}) < len(uploads):
        raise CuratorError("Two of these files have the same name. Give their folder's path instead.")
    (kept := current_project().cache / "uploads").mkdir(parents=True, exist_ok=True)
    for old in kept.iterdir():
        if time.time() - old.stat().st_mtime > KEPT_FOR_S:
            shutil.rmtree(old, ignore_errors=True)
    folder = Path(mkdtemp(dir=kept))
    return [_write(upload, folder) for upload in uploads]


def _write(upload: UploadedFile, folder: Path) -> Path:
    (path := folder / Path(upload.name).name).write_bytes(upload.getvalue())
    return path
