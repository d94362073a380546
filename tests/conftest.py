"""Fixtures for every test. Faces are synthetic, except those of the `real_data` folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from curator.datasets.indexing import index_dataset
from curator.demo.layouts import write_jaffe, write_mmi
from curator.faces.tracking import track_datasets
from curator.project.files import written_whole
from curator.project.folder import Project

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

LABELS = ["happiness", "surprise", "anger"]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("CURATOR_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("CURATOR_TEST_DATA names no folder of real faces")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """`mmi/` and `jaffe/` with four people each, and `project/`, where both are indexed and tracked.

    Drawn once for all test processes. Read it, and never change it.
    """
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "drawn"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "project").exists():
            write_mmi(folder / "mmi", people=4, labels=LABELS)
            write_jaffe(folder / "jaffe", people=4, labels=["neutral", *LABELS])
            with written_whole(folder / "project") as partial:
                for name in ("mmi", "jaffe"):
                    index_dataset(Project(partial), folder / name)
                track_datasets(Project(partial), workers=1)
    return folder


@pytest.fixture
def tracked(drawn, tmp_path):
    """A project of its own with the datasets `mmi` and `jaffe`, tracked and not yet marked."""
    return Project(shutil.copytree(drawn / "project", tmp_path / "tracked"))


@pytest.fixture
def curator(tmp_path):
    """Runs the real command: `curator(project, "sql", "SELECT 1", status=0)`."""

    def run(project, *words, status=0, **options):
        command = [sys.executable, "-m", "curator", "--project", project.folder, *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=300, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
