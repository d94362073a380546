"""What working in batches, and in the background, must not change."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from curator.faces.geometry import is_found
from curator.faces.tracks import points_from_arrow, points_to_arrow
from curator.project.errors import CuratorError
from curator.project.files import read_parquet, write_parquet
from curator.project.progress import silent
from curator.sets.basis import BASIS_FILE
from curator.sets.changes import changes_since
from curator.sets.planning import plan_set
from curator.sets.recipes import Recipe
from curator.sets.steps import changes_step, count_step, create_step, last_answer
from curator.sets.store import COUNTS_FILE, create_set, open_set
from curator.sets.variants import draw_variant
from tests.sets.made_up import take_in

RECIPE = Recipe(datasets=["raw"], folds=2)


@pytest.fixture
def stills(project, tmp_path):
    names = [f"{label}/p{person}_1.png" for label in ("anger", "fear") for person in range(4)]
    contents = {name: name for name in [*names, "fear/p0_2.png"]} | {"fear/p0_3.png": "fear/p0_2.png"}
    take_in(project, tmp_path / "raw", contents, pattern="{label}/{subject}_*.png")
    return project


def test_the_size_of_batches_and_the_order_of_tracks_change_nothing(tracked, monkeypatch):
    recipe = Recipe(datasets=["mmi", "jaffe"], accept_suggestions=True, cut_neutral=True, folds=2)
    whole = create_set(tracked, "whole", recipe)
    for file in tracked.folder.glob("datasets/*/tracks/*.parquet"):
        tracks = read_parquet(file)
        file.unlink()  # It may be a link to the other tests' file.
        write_parquet(file, tracks.take(np.arange(len(tracks))[::-1]), 3)
    monkeypatch.setattr("curator.faces.usable_episodes.CLIPS_PER_QUERY", 7)
    monkeypatch.setattr("curator.faces.track_batches.FRAMES_PER_BATCH", 5)
    monkeypatch.setattr("curator.sets.cutter.FRAMES_PER_BATCH", 5)
    monkeypatch.setattr("curator.sets.writing.SAMPLES_DRAWN_AT_ONCE", 3)
    monkeypatch.setattr("curator.sets.store.ROWS_AT_ONCE", 20)
    pieced = create_set(tracked, "pieced", recipe)

    assert (pieced.summary, pieced.variants()) == (whole.summary, whole.variants())
    assert pieced.splits().drop(columns="set_name").equals(whole.splits().drop(columns="set_name"))
    np.testing.assert_equal(*([vars(sample) for sample in each.samples()] for each in (pieced, whole)))
    some = [sample.sample_id for sample in whole.samples()[::9]]
    assert [sample.sample_id for sample in pieced.samples(some)] == some
    streamed = sorted(pieced.each_sample(), key=lambda sample: sample.clip_id)
    assert (
        [s.sample_id for s in streamed]
        == list(pieced.roster()["sample_id"])
        == [s.sample_id for s in whole.samples()]
    )
    (pieced.folder / BASIS_FILE).unlink()
    assert changes_since(pieced).in_words() == []


def test_a_set_has_each_variant_that_its_splits_use_as_it_is_drawn_alone(stills):
    (stills.path("dataset", "raw") / "tracks/._left-by-macos.parquet").write_bytes(bytes(9))
    made = create_set(stills, "s", RECIPE)
    uses = made.splits()[["sample_id", "variant"]].itertuples(index=False, name=None)
    assert made.variants() == {use: draw_variant(0, *use) for use in uses}


def test_a_set_without_stored_counts_is_counted_from_its_splits(stills):
    made = create_set(stills, "s", RECIPE)
    stored = made.counts()
    (made.folder / COUNTS_FILE).unlink()
    pd.testing.assert_frame_equal(made.counts(), stored, check_dtype=False)


def retrack(project, change):
    tracks = read_parquet(file := project.path("dataset", "raw") / "tracks/drawn.parquet")
    points = [points_from_arrow(clip.values) for clip in tracks["points"]]
    points[0] = points[0] + change
    found = pa.array([is_found(clip).sum() for clip in points], pa.int32())
    for name, column in {"points": points_to_arrow(points), "n_found": found}.items():
        tracks = tracks.set_column(tracks.column_names.index(name), name, column)
    write_parquet(file, tracks)


def test_a_set_is_cut_again_only_once_something_changed_be_it_one_landmark(stills):
    made, stages = create_set(stills, "s", RECIPE), []
    assert changes_since(made, lambda stage, *_: stages.append(stage)).in_words() == []
    assert stages == ["Looking at raw files"]
    retrack(stills, 0.5 * (np.arange(136) == 101).reshape(68, 2).astype(np.float32))
    assert list(changes_since(made).samples) == ["with other landmarks"]


def test_counting_cuts_only_clips_with_a_lost_face_and_agrees_with_the_set(stills):
    retrack(stills, np.float32("nan"))
    totals = {}
    counted = plan_set(
        stills, RECIPE, progress=lambda stage, done, total: totals.update({stage: total})
    ).summary
    assert counted == create_set(stills, "s", RECIPE).summary
    assert counted.left_out == {"no face was found in the peak frame": totals["Cutting samples"]}


@pytest.mark.parametrize(
    "file",
    [
        "sets/s/summary.json",
        "sets/s/recipe.toml",
        "sets/s/samples.parquet",
        "datasets/raw/tracks/drawn.parquet",
    ],
)
def test_a_damaged_file_is_named(stills, file):
    create_set(stills, "s", RECIPE)
    (stills.folder / file).write_bytes(bytes(100))
    with pytest.raises(CuratorError, match=f"{Path(file).name} is damaged"):
        open_set(stills, "s").roster()
        plan_set(stills, RECIPE)


def test_too_many_folds_of_too_many_samples_are_refused(stills, monkeypatch):
    monkeypatch.setattr("curator.sets.planning.MOST_FOLDS_TIMES_SAMPLES", 19)
    with pytest.raises(CuratorError, match=r"2 folds of 10 samples.*fewer folds"):
        create_set(stills, "s", RECIPE)
    assert list((stills.folder / "sets").iterdir()) == []


def test_the_background_steps_answer_as_the_library_does(stills):
    recipe = RECIPE.model_dump_json()
    assert last_answer(stills, recipe=recipe) is None
    count_step(stills, recipe, silent)
    create_step(stills, "s", recipe, silent)
    made, counted = open_set(stills, "s"), last_answer(stills, recipe=recipe)
    assert (counted["summary"], counted["counts"]) == (vars(made.summary), made.counts().to_dict("list"))
    changes_step(stills, "s", made.stamp, silent)
    assert last_answer(stills, name="s", stamp=made.stamp) == [changes_since(made).verdict()]
