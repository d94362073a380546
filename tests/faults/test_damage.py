"""One file of the project is damaged. It is named, the rest goes on, and its step makes it again."""

import os
import shutil

import pyarrow.parquet as pq
import pytest

from curator.checks.checking import check_datasets
from curator.datasets.indexing import index_dataset
from curator.faces.energy import NothingToMeasure, measure_energy
from curator.faces.tracking import track_datasets
from curator.project.damage import DamagedFile, refuse_if_damaged
from curator.project.database import narrowed_to, query, query_batches, query_rows
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.stored_files import damage_notices
from curator.runs.store import all_runs, open_run
from curator.runs.training import train_run
from curator.sets.recipes import Recipe
from curator.sets.store import create_set, open_set
from tests.faults.trials import OUTCOME

FATES = {
    "cut short": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "empty": lambda content: b"",
    "holed": lambda content: content[:4] + bytes(200) + content[204:],
}
STEPS = {
    "Index": lambda project: index_dataset(project, project.dataset("stills").root),
    "Track": lambda project: track_datasets(project, "stills", workers=1),
    "Train": lambda project: train_run(project, "faces", name="first", options={"gradients": False}),
}


@pytest.fixture
def copy(stage, tmp_path):
    return Project(shutil.copytree(stage.project.folder, tmp_path / "copy"))


def damage(project, pattern, fate):
    file = min(project.folder.glob(pattern))
    file.write_bytes(FATES[fate](file.read_bytes()))
    return file


def everything(project):
    return [
        sorted(map(repr, query_rows(project, sql))) for sql in ["FROM predictions", "FROM tracks", *OUTCOME]
    ]


@pytest.mark.parametrize(
    ("pattern", "fate", "step"),
    [
        ("datasets/stills/clips.parquet", "cut short", "Index"),
        ("datasets/stills/findings/index.parquet", "holed", "Index"),
        ("datasets/stills/tracks/*", "zeroed", "Track"),
        ("datasets/stills/tracks/*", "holed", "Track"),
        ("runs/first/predictions/0.parquet", "empty", "Train"),
    ],
)
def test_a_damaged_table_stops_no_query_and_its_step_makes_it_again(stage, copy, caplog, pattern, fate, step):
    file = damage(copy, pattern, fate)
    assert everything(copy) != everything(stage.project)
    assert query_rows(copy, "FROM clips WHERE dataset = 'later'")
    (notice,) = damage_notices(copy)
    assert notice.startswith(f"{file} is damaged. {step} ") and notice in caplog.messages
    STEPS[step](copy)
    assert everything(copy) == everything(stage.project)
    assert not damage_notices(copy) and not list(copy.folder.rglob("*.damaged"))


def test_energy_goes_on_without_a_file_whose_landmarks_prove_damaged(copy):
    for file in copy.folder.glob("datasets/stills/tracks/*"):
        columns = pq.read_metadata(file).row_group(0).to_dict()["columns"]
        (points,) = (column for column in columns if column["path_in_schema"].startswith("points"))
        with file.open("r+b") as opened:
            opened.seek(points["data_page_offset"] + 200)
            opened.write(bytes(50))
    with pytest.raises(NothingToMeasure, match="not tracked"):
        measure_energy(copy, "stills")
    assert damage_notices(copy)


@pytest.mark.parametrize("narrowly", [False, True])
def test_damage_under_a_running_server_is_found(copy, narrowly):
    os.utime(copy.path("dataset", "stills") / "tracks", (0, 0))  # Old enough for its listing to be kept.
    hashes = query(copy, "FROM tracks")["content_hash"].to_pylist()
    damage(copy, "datasets/stills/tracks/*", "zeroed")
    if narrowly:
        with narrowed_to(copy, hashes):
            assert not query(copy, "FROM tracks")
    else:
        assert not list(query_batches(copy, "FROM tracks"))
    assert len(damage_notices(copy)) == 1


def test_a_damaged_set_spares_the_others_and_is_whole_once_a_copy_is_put_back(stage, copy):
    file = damage(copy, "sets/spare/samples.parquet", "cut short")
    assert query_rows(copy, "SELECT DISTINCT set_name FROM samples") == [{"set_name": "faces"}]
    with pytest.raises(DamagedFile, match="remove the set spare"):
        refuse_if_damaged(file.parent)
    shutil.copy(stage.project.folder / file.relative_to(copy.folder), file)
    assert len(query(copy, "SELECT DISTINCT set_name FROM samples")) == 2 and not damage_notices(copy)


@pytest.mark.parametrize(
    "pattern", ["sets/spare/splits.parquet", "sets/spare/summary.json", "sets/spare/recipe.toml"]
)
def test_a_damaged_set_is_refused_by_the_name_of_its_file(copy, pattern):
    file = damage(copy, pattern, "zeroed")
    with pytest.raises(DamagedFile, match=file.name):
        open_set(copy, "spare")


def test_no_set_is_made_of_a_damaged_dataset_until_it_is_indexed_again(copy):
    damage(copy, "datasets/stills/files.parquet", "empty")
    (copy.path("dataset", "later") / "near_copies.parquet").touch()
    with pytest.raises(DamagedFile, match="Index the dataset stills"):
        create_set(copy, "new", recipe := Recipe(datasets=["stills"], folds=2))
    STEPS["Index"](copy)
    create_set(copy, "new", recipe)


def test_a_run_without_its_settings_stops_no_list_of_runs(copy):
    damage(copy, "runs/first/config.json", "empty")
    assert all_runs(copy) == []


def test_what_macos_leaves_beside_a_file_is_no_damage(copy):
    (copy.path("dataset", "stills") / "tracks/._a.parquet").write_bytes(b"\0\5\26\7")
    assert query(copy, "FROM stored_tracks") and not damage_notices(copy)


@pytest.mark.parametrize("pattern", ["status.json", "predictions/0.parquet"])
def test_a_run_with_a_damaged_file_is_unfinished_until_it_is_trained_again(copy, pattern):
    file = damage(copy, f"runs/first/{pattern}", "zeroed")
    status = open_run(copy, "first").status()
    assert status.state == "failed" and str(file) in status.error
    assert STEPS["Train"](copy).status().state == "done"


@pytest.mark.parametrize(("pattern", "fate"), [("inputs/*/*.npy", "cut short"), ("networks/*/*", "zeroed")])
def test_training_makes_a_damaged_cache_entry_again(copy, pattern, fate):
    file = damage(copy, f"cache/sets/faces/{pattern}", fate)
    before = file.read_bytes()
    train_run(copy, "faces", options={"gradients": False})
    assert file.read_bytes() != before


def test_checking_makes_a_damaged_cache_entry_again(copy):
    sound = check_datasets(copy, "later")
    damage(copy, "cache/appearances/*", "empty")
    assert check_datasets(copy, "later") == sound


def test_damaged_settings_are_named_and_come_back_from_their_copy(copy):
    file, sound = copy.folder / "project.toml", copy.settings()
    file.write_text(file.read_text().partition("[datasets.later]")[0])
    assert "lacks the dataset later" in damage_notices(copy)[0]
    copy.set_dataset("another", sound.datasets["later"])  # This must not spoil the copy.
    file.write_bytes(b"")
    with pytest.raises(CuratorError, match=r"is damaged.* Copy .*backups.project\.toml into its place"):
        copy.settings()
    shutil.copy(copy.folder / "backups/project.toml", file)
    assert copy.settings() == sound
