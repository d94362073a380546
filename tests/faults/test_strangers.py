"""Text and files from someone else, and the rules of other systems."""

import csv
import json
import os
import pickle
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from curator.datasets.indexing import index_dataset
from curator.exchange.exporting import export_set
from curator.exchange.marks import export_marks
from curator.exchange.rebuilding import rebuild_set
from curator.exchange.releasing import release_set
from curator.project.errors import CuratorError
from curator.project.files import write_text
from curator.project.stored_files import damage_notices
from curator.runs.saved import load_model
from curator.runs.training import train_run
from tests.faults.commands import run
from tests.faults.odd_text import ODD, add_odd_work


def test_odd_text_stays_text_in_every_file_that_is_written(project, drawn, tmp_path):
    add_odd_work(project, drawn / "jaffe", tmp_path / "raw")
    before, out = set(tmp_path.iterdir()), tmp_path / "out"
    export_set(project, "a", out / "faces", size=32)
    release_set(project, "a", out / "release")
    for name in ("marks.csv", "marks.zip"):
        export_marks(project, out / name)
    ended = run(project, "results", "a", "--report", out / "report.html", "--tables", out / "tables")
    assert ended.status == 0, ended.said

    assert set(tmp_path.iterdir()) == before | {out}
    assert len(list(out.glob("faces/*/*/*.png"))) == len(list(tmp_path.rglob("*.png"))) > 0
    for page in [out / "report.html", *out.rglob("*.md")]:
        # An indented line of Markdown is code.
        text = "".join(line for line in page.read_text().splitlines() if not line.startswith("    "))
        assert "planted" in text and "<b id=planted>" not in text, page
    cells = [
        cell
        for sheet in out.rglob("*.csv")
        for row in csv.reader(sheet.read_text().splitlines())
        for cell in row
    ]
    assert f"'{ODD}" in cells and not any(cell.startswith("=") for cell in cells)
    with zipfile.ZipFile(out / "marks.zip") as archive:
        assert not any("..\\" in name for name in archive.namelist())


@pytest.mark.parametrize(
    ("old", "new"),
    [('"released"', '"../../out"'), ("stills", "../../out"), ('"stills/', '"stills/../../out')],
)
def test_a_release_cannot_name_a_place_outside_the_project(stage, project, tmp_path, old, new):
    (file := tmp_path / "release.json").write_text((stage.folder / file.name).read_text().replace(old, new))
    roots = dict.fromkeys(json.loads(file.read_text())["recipe"]["datasets"], stage.raw)
    with pytest.raises(CuratorError, match=r"\.\./\.\./out"):
        rebuild_set(project, file, roots)
    assert set(tmp_path.iterdir()) <= {file, project.folder}


def test_a_pickle_named_as_weights_is_not_run(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (file := tmp_path / "a.safetensors").write_bytes(pickle.dumps(Touches()))
    with pytest.raises(CuratorError, match="does not hold the weights"):
        load_model(file)
    assert not (tmp_path / "ran").exists()


def test_a_run_with_a_link_in_it_is_not_resumed(stage):
    trial = stage.trial("train")
    folder = trial.project.path("run", "first")
    status = json.loads((folder / "status.json").read_text())
    (folder / "status.json").write_text(json.dumps(status | {"state": "failed"}))
    (folder / "weights").rename(folder / "old")
    (folder / "weights").symlink_to(trial.out)
    with pytest.raises(CuratorError, match="is a link"):
        train_run(trial.project, "faces", name="first", options={"gradients": False})
    assert not any(trial.out.iterdir())


@pytest.mark.parametrize("file", ["config.json", "predictions/0.parquet"])
def test_a_damaged_run_is_named_and_can_be_removed(stage, file):
    trial = stage.trial("remove run")
    (trial.project.path("run", "first") / file).write_text("{")
    ended = run(trial.project, "results", "first")
    assert ended.status == 2 and file in ended.said and "is damaged" in ended.said, ended.said
    assert file in damage_notices(trial.project)[0]
    assert trial.run().status == 0


@pytest.mark.parametrize(
    ("name", "cause"), [("FACES", "letter case"), ("Aux", "Windows"), ("nul.2", "Windows")]
)
def test_a_name_that_windows_or_macos_could_not_keep_is_refused(stage, name, cause):
    with pytest.raises(CuratorError, match=cause), stage.project.working_on("set", name):
        pass


def test_a_file_that_someone_is_reading_is_replaced_when_they_are_done(tmp_path, monkeypatch):
    def refuse_once(source, target):
        monkeypatch.undo()
        raise PermissionError(13, "as on Windows")

    monkeypatch.setattr(os, "replace", refuse_once)
    write_text(tmp_path / "status.json", "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]


def test_a_raw_folder_that_may_not_be_entered_is_not_taken_for_gone(project, tmp_path, monkeypatch):
    locked, other = tmp_path / "locked/raw", tmp_path / "other/raw"
    for root in (locked, other):
        (root / "happy").mkdir(parents=True)
        Image.new("L", (48, 48)).save(root / "happy/1.png")
    index_dataset(project, locked)

    def stat(path, *more, real=os.stat, **named):
        if str(path) == str(locked):
            raise PermissionError(13, "Permission denied", str(path))
        return real(path, *more, **named)

    monkeypatch.setattr(os, "stat", stat)  # Root may enter any folder.
    for root in (locked, other):
        with pytest.raises(CuratorError, match=r"locked.raw cannot be used: Permission denied"):
            index_dataset(project, root)
    assert project.dataset("raw").root == locked


def test_output_to_a_pipe_is_utf8_whatever_the_code_page(project, curator):
    done = curator(project, "sql", "SELECT 'α'", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "α" in done.stdout
