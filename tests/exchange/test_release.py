import json
import shutil
import zipfile
from unittest.mock import patch

import numpy as np
import pytest

from curator.datasets.indexing import index_dataset
from curator.demo.layouts import write_ckplus
from curator.exchange import release_format, releasing
from curator.exchange.exporting import export_set
from curator.exchange.rebuilding import rebuild_set
from curator.exchange.releases import clips, retracking
from curator.exchange.releasing import release_set
from curator.faces.tracking import track_datasets
from curator.marks.accounts import Account, Episode
from curator.marks.saving import save_account
from curator.project.errors import CuratorError
from curator.project.files import read_parquet
from curator.project.folder import Project
from curator.project.stored_files import damage_notices
from curator.sets.changes import changes_since
from curator.sets.recipes import Recipe
from curator.sets.store import create_set, open_set

LABELS = ["anger", "happiness"]


@pytest.fixture(scope="module")
def stills(drawn, tmp_path_factory):
    """A marked set, and its release. Read them, and never change them."""
    folder = tmp_path_factory.mktemp("stills")
    project = Project(shutil.copytree(drawn / "project", folder / "project"))
    made = create_set(project, "s", Recipe(datasets=["jaffe"], labels=LABELS))
    first = made.samples()[0]
    for rater in ("zoe-secret", "ann-secret"):
        episode = Episode(episode_id="secret-id", label=first.label)
        save_account(project, first.clip_id, rater, Account(episodes=[episode], note="a secret note"))
    return made, release_set(project, "s", folder / "s.json").path


def assert_identical(made, project, tmp_path):
    rebuilt = open_set(project, made.name)
    assert (rebuilt.recipe, rebuilt.summary) == (made.recipe, made.summary)
    assert sorted(rebuilt.counts().to_numpy().tolist()) == sorted(made.counts().to_numpy().tolist())
    for table in (made.folder / f"{name}.parquet" for name in ("samples", "splits", "variants")):
        theirs, ours = read_parquet(table), read_parquet(rebuilt.folder / table.name)
        columns = [name for name in theirs.column_names if name != "files"]
        assert theirs.select(columns).equals(ours.select(columns)), table.name
    theirs, ours = (
        np.load(
            export_set(each, made.name, tmp_path / name, split=None, frames=3, size=48, landmarks=True).path
        )
        for each, name in ((made.project, "theirs.npz"), (project, "ours.npz"))
    )
    assert all(np.array_equal(theirs[name], ours[name]) for name in theirs)


def test_a_release_has_no_pixel_landmark_path_name_or_note(stills, drawn, tmp_path):
    made, _ = stills
    out = release_set(made.project, "s", tmp_path / "out").path
    assert sorted(path.name for path in out.iterdir()) == ["DATASHEET.md", "release.json"]
    text = "".join(path.read_text() for path in out.iterdir())
    for private in ("secret", "points", str(drawn.parent), str(made.project.folder)):
        assert private not in text
    marks = json.loads((out / "release.json").read_bytes())["provenance"]["marks"]
    assert [(mark["rater"], mark["label"]) for mark in marks] == [(f"rater-{n}", "anger") for n in (1, 2)]


def test_videos_in_a_wrapped_copy_rebuild_the_identical_set(tracked, project, drawn, tmp_path, curator):
    made = create_set(tracked, "s", Recipe(datasets=["mmi"], labels=["neutral", *LABELS], folds=2))
    shutil.copytree(drawn / "mmi", tmp_path / "mine/wrapped")
    curator(tracked, "release", "s", "out.zip")
    done = curator(project, "rebuild", "out.zip", "--root", "mmi=mine", "--json")
    assert json.loads(done.stdout)["other_landmarks"] == 0
    changes = changes_since(open_set(project, "s"))
    assert "rebuilt from a release" in changes.verdict() and changes.in_words() == []
    assert_identical(made, project, tmp_path)


def test_sequences_are_found_under_any_names_and_rebuilt_in_batches(project, tmp_path, monkeypatch):
    monkeypatch.setattr(retracking, "FRAMES_AT_ONCE", 20)
    write_ckplus(tmp_path / "ck/private-folder", people=2, labels=LABELS, workers=1)
    maker = Project(tmp_path / "maker")
    index_dataset(maker, tmp_path / "ck")
    track_datasets(maker, workers=1)
    made = create_set(maker, "s", Recipe(datasets=["ck"], balance="none"))
    release = release_set(maker, "s", tmp_path / "s.json").path
    assert "private-folder" not in release.read_text()
    (tmp_path / "mine").mkdir()
    for number, path in enumerate(sorted(tmp_path.glob("ck/**/*.png"), reverse=True)):
        shutil.copy(path, tmp_path / f"mine/{number}.dat")
    rebuild_set(project, release, {"ck": tmp_path / "mine"})
    assert_identical(made, project, tmp_path)


def test_a_project_that_has_the_dataset_keeps_it_and_passes_the_marks_on(stills, tracked, tmp_path):
    made, release = stills
    before = {path: path.read_bytes() for path in tracked.folder.glob("datasets/**/*.parquet")}
    rebuild_set(tracked, release, {})
    assert before == {path: path.read_bytes() for path in tracked.folder.glob("datasets/**/*.parquet")}
    assert_identical(made, tracked, tmp_path)
    assert release_set(tracked, "s", tmp_path / "again.json").path.read_bytes() == release.read_bytes()
    with pytest.raises(CuratorError, match="The set s exists"):
        rebuild_set(tracked, release, {})


def test_a_rebuild_that_stops_before_its_clips_is_no_damage_and_can_be_repeated(stills, project, drawn):
    with (
        patch.object(clips, "write_parquet", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        rebuild_set(project, stills[1], {"jaffe": drawn / "jaffe"})
    assert project.names("dataset") == ["jaffe"] and not damage_notices(project)
    rebuilt = rebuild_set(project, stills[1], {})
    assert len(read_parquet(project.path("dataset", "jaffe") / "clips.parquet")) == rebuilt.samples


def test_indexing_after_a_rebuild_adds_the_other_clips(stills, project, drawn):
    made, release = stills
    rebuild_set(project, release, {"jaffe": drawn / "jaffe"})
    indexed = index_dataset(project, drawn / "jaffe", "jaffe")
    assert indexed.files_read == indexed.clips - len(made.samples()) > 0
    assert [tracked.clips for tracked in track_datasets(project, workers=1)] == [indexed.files_read]


def test_every_file_that_differs_or_is_missing_is_named(stills, project, drawn, tmp_path):
    made, release = stills
    mine = shutil.copytree(drawn / "jaffe", tmp_path / "mine")
    changed, missing, sound = (mine / sample.footage.files[0] for sample in made.samples()[:3])
    changed.write_bytes(changed.read_bytes() + b"\0")
    missing.unlink()
    with pytest.raises(CuratorError) as refused:
        rebuild_set(project, release, {"jaffe": mine})
    message = str(refused.value)
    assert f"{changed} differs" in message and f"{missing.name}' is missing" in message
    assert sound.name not in message
    assert project.names("set") == project.names("dataset") == []


def test_a_set_whose_file_changed_is_not_released(stills, tracked, drawn, tmp_path):
    made = create_set(tracked, "s", stills[0].recipe)
    file = shutil.copytree(drawn / "jaffe", tmp_path / "mine") / made.samples()[0].footage.files[0]
    file.write_bytes(file.read_bytes() + b"\0")
    index_dataset(tracked, tmp_path / "mine", "jaffe")
    with pytest.raises(CuratorError, match=f"{file.stem} has changed"):
        release_set(tracked, "s", tmp_path / "out")


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["fer_curator_release"], 2, "fer_curator_release"),
        (["name"], "../../outside", "cannot name a set"),
        (["recipe", "datasets"], ["../outside"], "lacks the dataset"),
        (["summary", "folds"], 9, "not the 9"),
        (["clips", 0, "files"], [], "files"),
        (["clips", 0, "clip_id"], "other/x", "no dataset has"),
        (["samples", 0, "crop"], [0] * 6, "holds no picture"),
        (["samples", 0, "last_frame"], 5, "not those that"),
        (["samples", 0, "width"], 10**9, "not those that"),
        (["samples", 0, "subject"], 5, "subject"),
        (["samples", 0, "files"], ["../x"], "samples.0.files"),
        (["splits", 0, "part"], "../x", "part"),
        (["splits", 0, "sample_id"], "x", "unknown sample"),
        (["splits", 0, "variant"], 999, "nothing describes"),
        (["splits", 0, "part"], "test", "is on both sides of split 0"),
        (["variants", 0, "scale"], 0, "out of range"),
        (["variants", 0, "blur"], 1e9, "out of range"),
        (["variants", 0, "degrees"], "x", "degrees"),
    ],
)
def test_an_unsound_release_is_refused(stills, project, drawn, tmp_path, place, value, message):
    release = inner = json.loads(stills[1].read_bytes())
    for key in place[:-1]:
        inner = inner[key]
    inner[place[-1]] = value
    (tmp_path / "bad.json").write_text(json.dumps(release))
    with pytest.raises(CuratorError, match=message):
        rebuild_set(project, tmp_path / "bad.json", {"jaffe": drawn / "jaffe"})
    assert project.names("set") == project.names("dataset") == []
    assert sorted(path.name for path in tmp_path.iterdir() if path != project.folder) == ["bad.json"]


@pytest.mark.parametrize("content", [b"", b"[]", b"\x89PNG", b"[" * 9999])
def test_another_kind_of_file_is_refused(project, tmp_path, content):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(CuratorError, match="not a sound release"):
        rebuild_set(project, tmp_path / "bad", {})


def test_a_release_past_the_limit_is_refused_packed_or_not(stills, project, tmp_path, monkeypatch):
    monkeypatch.setattr(release_format, "MAX_BYTES", stills[1].stat().st_size - 1)
    with zipfile.ZipFile(tmp_path / "s.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(stills[1], "release.json")
    for path in (stills[1], tmp_path / "s.zip"):
        with pytest.raises(CuratorError, match="past the limit"):
            rebuild_set(project, path, {})


def test_a_set_is_released_up_to_the_limit_and_one_far_past_it_is_not_read(stills, tmp_path, monkeypatch):
    made, release = stills
    monkeypatch.setattr(releasing, "MAX_BYTES", release.stat().st_size)
    release_set(made.project, "s", tmp_path / "fits.json")
    monkeypatch.setattr(releasing, "MAX_BYTES", release.stat().st_size // 4)
    monkeypatch.delattr(releasing.pq, "ParquetFile")
    with pytest.raises(CuratorError, match="past the limit"):
        release_set(made.project, "s", tmp_path / "large.json")


@pytest.mark.parametrize(("roots", "message"), [({}, "--root jaffe=FOLDER"), ({"ck": "."}, "are jaffe")])
def test_roots_must_name_the_releases_datasets(stills, project, roots, message):
    with pytest.raises(CuratorError, match=message):
        rebuild_set(project, stills[1], roots)
