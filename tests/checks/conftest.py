import shutil

import pytest

from curator.datasets.indexing import index_dataset


@pytest.fixture
def raw(drawn, tmp_path):
    """`LABEL/SUBJECT_TAKE.tiff`: four people, two labels, two takes."""
    for code, label in (("NE", "neutral"), ("HA", "happy")):
        (tmp_path / "raw" / label).mkdir(parents=True)
        for file in drawn.glob(f"jaffe/*.{code}?.*.tiff"):
            shutil.copy(file, tmp_path / "raw" / label / f"{file.name[:2]}_{file.name[5]}.tiff")
    return tmp_path / "raw"


@pytest.fixture
def index(project, raw):
    return lambda root=raw: index_dataset(project, root, pattern="{label}/{subject}_*.*")
