import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from curator.exchange.downloads import KEPT_PER_SET, clear_downloads, download_path
from curator.exchange.exporting import export_set
from curator.exchange.imagefolder import POINT_COLUMNS
from curator.marks.accounts import Account, Episode
from curator.marks.saving import save_account
from curator.project.errors import CuratorError
from curator.project.files import write_bytes
from curator.runs.removal import remove
from curator.sets.recipes import Recipe
from curator.sets.rendering import render
from curator.sets.store import create_set
from fer_models.inputs import Window

LABELS = ["anger", "happiness"]


def options_of(window):
    return {name: value for name, value in vars(window).items() if name != "pixels"}


@pytest.fixture
def made(tracked):
    return create_set(tracked, "s", Recipe(datasets=["mmi"], labels=LABELS, accept_suggestions=True))


@pytest.fixture
def load_dataset(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)  # in case it was imported earlier
    return lambda *names, **options: datasets.load_dataset(*names, cache_dir=str(tmp_path / "hf"), **options)


def assert_is_training_part(made, window, rows):
    """`rows` has each one's sample id, variant, label, pictures and landmarks."""
    samples, variants, uses = {s.sample_id: s for s in made.samples()}, made.variants(), []
    for sample_id, variant, label, pictures, points in rows:
        faces = render(samples[sample_id], [variants[sample_id, variant]], window)
        assert label == samples[sample_id].label
        assert np.array_equal(pictures, faces.images.squeeze())
        assert np.array(points) == pytest.approx(faces.points.squeeze(), abs=1e-3)
        uses.append([sample_id, variant])
    train = made.splits().query("split == 0 and part == 'train'")
    assert uses == sorted(train[["sample_id", "variant"]].to_numpy().tolist())


WINDOWS = [Window(32, grey=False), Window(24, frames=3, spacing="even"), Window(16, 2, "whole", grey=False)]


@pytest.mark.parametrize("window", WINDOWS[:2])
def test_datasets_loads_parquet_as_pictures_and_classes(made, tmp_path, load_dataset, window):
    export_set(made.project, "s", tmp_path / "out", format="parquet", landmarks=True, **options_of(window))
    loaded = load_dataset(str(tmp_path / "out"))
    assert set(loaded) == {"train", "validation", "test"}
    names, column = loaded["train"].features["label"].names, "images" if window.frames > 1 else "image"
    rows = [
        (r["sample_id"], r["variant"], names[r["label"]], r[column], r["landmarks"]) for r in loaded["train"]
    ]
    assert_is_training_part(made, window, rows)


def test_datasets_loads_the_image_folder(made, tmp_path, load_dataset):
    export_set(made.project, "s", tmp_path / "out", landmarks=True, **options_of(WINDOWS[0]))
    rows = [
        (
            r["sample_id"],
            r["variant"],
            r["label"],
            r["image"],
            np.reshape([r[c] for c in POINT_COLUMNS], (68, 2)),
        )
        for r in load_dataset("imagefolder", data_dir=str(tmp_path / "out"))["train"]
    ]
    assert_is_training_part(made, WINDOWS[0], sorted(rows, key=lambda row: row[:2]))


def test_a_window_in_an_image_folder_has_a_row_a_frame(made, tmp_path):
    export_set(made.project, "s", tmp_path / "out", landmarks=True, **options_of(WINDOWS[1]))
    folder, rows = tmp_path / "out/train", []
    for (*use, _), of in pd.read_csv(folder / "metadata.csv").groupby(["sample_id", "variant", "repeat"]):
        pictures = [np.array(Image.open(folder / name)) for name in of["file_name"]]
        rows.append((*use, of["label"].iloc[0], pictures, of[POINT_COLUMNS].to_numpy().reshape(3, 68, 2)))
    assert_is_training_part(made, WINDOWS[1], rows)


@pytest.mark.parametrize("window", WINDOWS)
def test_numpy_loads_npz_without_pickles(made, tmp_path, window):
    export_set(made.project, "s", tmp_path / "out", format="npz", landmarks=True, **options_of(window))
    arrays = dict(np.load(tmp_path / "out/train.npz", allow_pickle=False))
    arrays["labels"] = arrays["label_names"][arrays["labels"]]
    columns = (arrays[name] for name in ("sample_ids", "variants", "labels", "images", "landmarks"))
    assert_is_training_part(made, window, zip(*columns, strict=True))


@pytest.mark.parametrize("window", WINDOWS[:2])
def test_a_pickled_torch_dataset_serves_the_same_pictures(made, window):
    from torch.utils.data import DataLoader

    from curator.exchange.torch_dataset import SetDataset

    train = pickle.loads(pickle.dumps(SetDataset(made.project.folder, "s", window=window, landmarks=True)))
    images, points, labels = next(iter(DataLoader(train, batch_size=len(train))))
    assert images.shape[1:] == ((3, 1, 24, 24) if window.grey else (3, 32, 32))
    pictures = (images * 255).round().movedim(-3, -1).squeeze().numpy()
    uses = made.splits().query("split == 0 and part == 'train'").sort_values(["sample_id", "variant"])
    columns = uses["sample_id"], uses["variant"], [train.labels[n] for n in labels], pictures, points.numpy()
    assert_is_training_part(made, window, zip(*columns, strict=True))
    with pytest.raises(CuratorError, match="test, train, val"):
        SetDataset(made.project, "s", "validation")


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_loaders_workers_serve_the_same_items_when_the_cache_is_full_and_damaged(made, start, monkeypatch):
    import torch

    from curator.exchange.torch_dataset import SetDataset

    monkeypatch.setenv("CURATOR_CACHE_GB", "0")
    train = SetDataset(made.project, "s", window=WINDOWS[0])
    images = torch.stack([image for image, _ in train])
    (copy,) = made.project.cache.glob("sets/s/samples/*.arrow")
    copy.unlink()
    copy.write_bytes(b"ARROW1")
    loader = torch.utils.data.DataLoader(train, num_workers=2, multiprocessing_context=start)
    assert torch.equal(torch.cat([image for image, _ in loader]), images)


def test_all_splits_give_each_variant_once_and_a_table_of_its_uses(made, tmp_path, curator):
    curator(made.project, "export", "s", "one.npz", "--split", "all", "--size", 16)
    arrays, splits = np.load(tmp_path / "one.npz"), made.splits().drop(columns="set_name")
    assert sorted(zip(arrays["sample_ids"], arrays["variants"], strict=True)) == sorted(made.variants())
    assert pd.read_csv(tmp_path / "one.npz.splits.csv").to_dict("records") == splits.to_dict("records")
    assert (tmp_path / "one.npz.DATASHEET.md").exists()


def test_one_file_holds_every_part(made, tmp_path):
    table = pd.read_parquet(export_set(made.project, "s", tmp_path / "one.parquet", size=16).path)
    assert sorted(table["part"]) == sorted(made.splits().query("split == 0")["part"])
    with pytest.raises(CuratorError, match="named as npz"):
        export_set(made.project, "s", tmp_path / "one.npz", format="parquet")


def test_npz_asks_for_a_size_where_frames_differ(tracked, tmp_path):
    create_set(tracked, "s", Recipe(datasets=["mmi", "jaffe"], labels=LABELS))
    with pytest.raises(CuratorError, match="Give a --size"):
        export_set(tracked, "s", tmp_path / "out.npz", crop="whole")


def test_the_datasheet_tells_sources_marks_agreement_and_recipe(tracked, drawn, tmp_path):
    for sample in create_set(tracked, "before", Recipe(datasets=["jaffe"], labels=LABELS)).samples():
        for rater in ("ann", "bo"):
            account = Account(episodes=[Episode(episode_id="1", label=sample.label)])
            save_account(tracked, sample.clip_id, rater, account)
    create_set(tracked, "s", Recipe(datasets=["jaffe"], labels=LABELS, seed=7))
    sheet = export_set(tracked, "s", tmp_path / "out", size=16).datasheet.read_text()
    n = len(pd.read_parquet(tracked.path("set", "s") / "samples.parquet"))
    for fact in ("JAFFE is licensed", f"| ann | mark | {n} |", "α on labels is 1.00", "seed = 7", "16×16"):
        assert fact in sheet
    assert str(drawn) not in sheet and str(tmp_path) not in sheet


def test_downloads_are_few_and_go_with_their_set(made):
    other = create_set(made.project, "s-2", made.recipe)
    for path in [download_path(other, "x"), *(download_path(made, str(n)) for n in range(KEPT_PER_SET + 2))]:
        write_bytes(path, b"faces")
    clear_downloads(made.project)
    assert len(list(path.parent.iterdir())) == KEPT_PER_SET + 1
    remove(made.project, "set", "s")
    assert list(path.parent.iterdir()) == [download_path(other, "x")]
