import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from curator.exchange.exporting import export_set
from curator.marks.accounts import Account, Episode
from curator.marks.saving import save_account
from curator.media.frames import read_frame
from curator.project.errors import CuratorError
from curator.sets.recipes import Recipe
from curator.sets.store import create_set


@pytest.fixture
def made(tracked):
    return create_set(tracked, "s", Recipe(datasets=["jaffe"], labels=["anger", "happiness"]))


def listed(out):
    tables = {
        path.parent.name: pd.read_csv(path, keep_default_na=False) for path in out.glob("*/metadata.csv")
    }
    rows = pd.concat(table.assign(part=part) for part, table in tables.items())
    return rows.assign(path=[out / row.part / row.file_name for row in rows.itertuples()])


def test_the_folder_holds_exactly_the_splits_rows(made, tmp_path):
    done = export_set(made.project, "s", tmp_path / "out", split=2)
    rows, columns = listed(done.path), ["part", "sample_id", "variant"]
    expected = made.splits().query("split == 2")
    assert sorted(rows[columns].to_numpy().tolist()) == sorted(expected[columns].to_numpy().tolist())
    assert sorted(rows["path"]) == sorted(done.path.rglob("*.png")) and done.images == len(rows)
    assert [path.parent.name for path in rows["path"]] == list(rows["label"])
    with Image.open(rows["path"].iloc[0]) as picture:
        assert (picture.size, picture.mode) == ((224, 224), "RGB")


def test_a_whole_original_is_the_upright_peak_frame(tracked, tmp_path):
    made = create_set(tracked, "s", Recipe(datasets=["mmi"], balance="none"))
    samples = {sample.sample_id: sample for sample in made.samples()}
    assert {sample.view.rotation for sample in samples.values()} > {0}
    for row in listed(export_set(tracked, "s", tmp_path / "out", crop="whole").path).itertuples():
        sample = samples[row.sample_id]
        with Image.open(row.path) as picture:
            assert np.array_equal(picture, read_frame(sample.footage, sample.view, row.frame))


def test_odd_labels_stay_inside_the_folder_apart_and_are_no_formulas(made, tmp_path):
    labels = ["../x", "..", "=1+1", "-1", "a/b", "a_b", "metadata.csv", "笑" * 100]
    for sample, label in zip(made.samples(), labels, strict=False):
        account = Account(episodes=[Episode(episode_id="1", label=label)])
        save_account(made.project, sample.clip_id, "ann", account)
    create_set(made.project, "odd", Recipe(datasets=["jaffe"], labels=labels, balance="none"))
    rows = listed(export_set(made.project, "odd", tmp_path / "box/out", size=16).path)
    assert sorted(rows["path"]) == sorted((tmp_path / "box").rglob("*.png"))
    assert len({path.parent.name for path in rows["path"]}) == len(labels)
    assert "'=1+1" in set(rows["label"])


def test_an_archive_holds_what_a_folder_would(made, tmp_path):
    box = tmp_path / "box"
    for out in ("out", "out.zip"):
        export_set(made.project, "s", box / out, size=16)
    with zipfile.ZipFile(box / "out.zip") as archive:
        packed = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
    assert packed == {path.relative_to(box).as_posix(): path.read_bytes() for path in box.glob("out/**/*.*")}
    assert sorted(path.name for path in box.iterdir()) == ["out", "out.zip"]


def test_an_empty_folder_is_filled_in_place_and_a_full_one_is_left_alone(made, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    inode = out.stat().st_ino
    export_set(made.project, "s", out, size=16)
    assert out.stat().st_ino == inode
    for target in (out, out / "test/metadata.csv"):
        with pytest.raises(CuratorError, match="left as it is"):
            export_set(made.project, "s", target)
    assert sorted(path.name for path in out.iterdir()) == ["DATASHEET.md", "test", "train", "val"]


def test_a_raw_folder_is_never_written(made, drawn):
    with pytest.raises(CuratorError, match="raw folder of mmi"):
        export_set(made.project, "s", drawn / "mmi/out")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": 4}, "splits 0 to 3"),
        ({"format": "tar"}, "imagefolder"),
        ({"size": 0}, "from 16"),
        ({"frames": 0}, "from 1 to 32"),
    ],
)
def test_a_bad_option_is_refused(made, tmp_path, options, message):
    with pytest.raises(CuratorError, match=message):
        export_set(made.project, "s", tmp_path / "out", **options)


@pytest.mark.parametrize("name", ["out", "out.zip", ".", "out.npz", "out.parquet"])
def test_a_stopped_export_leaves_nothing(made, tmp_path, name):
    def stop(*_):
        raise KeyboardInterrupt

    (tmp_path / "box").mkdir()
    with pytest.raises(KeyboardInterrupt):
        export_set(made.project, "s", tmp_path / "box" / name, progress=stop)
    assert list((tmp_path / "box").iterdir()) == []
