import json

import numpy as np
import pytest
import safetensors
import safetensors.numpy

from curator.marks.accounts import Account, Episode
from curator.marks.corrections import merge_subjects
from curator.marks.saving import save_account
from curator.project.database import query
from curator.project.errors import CuratorError
from curator.runs.removal import remove
from curator.runs.results import run_results
from curator.runs.saved import load_model
from curator.runs.store import make_config, open_run
from curator.runs.training import train_run
from curator.sets.recipes import Recipe
from curator.sets.store import create_set


@pytest.fixture
def made(tracked):
    return create_set(tracked, "s", Recipe(datasets=["jaffe"], labels=["happiness", "surprise"]))


def weights(run, split):
    return safetensors.numpy.load_file(run.folder / f"weights/{split}.safetensors")


def test_a_run_tests_every_sample_once_and_its_weights_say_what_they_are(made):
    run = train_run(made.project, "s")
    results, tested = run_results(made.project, run.name), query(made.project, "FROM predictions").to_pandas()
    assert sorted(tested["sample_id"]) == sorted(sample.sample_id for sample in made.samples())
    assert results.accuracy == (tested["label"] == tested["predicted"]).mean() > 0.85
    assert [(fold.split, fold.people) for fold in results.folds] == [(split, 1) for split in range(4)]
    assert results.accuracy_without_neutral is None and set(run.history()["split"]) == {0, 1, 2, 3}
    with safetensors.safe_open(run.folder / "weights/0.safetensors", "numpy") as file:
        assert json.loads(file.metadata()["labels"]) == ["happiness", "surprise"]


def test_a_person_found_on_both_sides_stops_training_and_marks_earlier_results(made):
    run = train_run(made.project, "s")
    assert run_results(made.project, run.name).notes == []
    merge_subjects(made.project, *sorted({sample.subject for sample in made.samples()})[:2], "ann")
    assert "scores are too high" in run_results(made.project, run.name).notes[0]
    with pytest.raises(CuratorError, match="one person on both sides"):
        train_run(made.project, "s")


@pytest.mark.parametrize("points", [np.zeros(10_000, int), np.array([68]), np.array([0.5]), None])
def test_weights_from_a_stranger_cannot_ask_for_a_network_of_any_size(tmp_path, points):
    about = {
        "labels": ["a", "b"],
        "config": make_config("s", "djstn-geometry", "paper", {}, 0).model_dump(),
        "window": {},
    }
    arrays = {"survey.scale": np.ones(1)} | ({} if points is None else {"survey.points": points})
    safetensors.numpy.save_file(
        arrays, tmp_path / "w", {key: json.dumps(value) for key, value in about.items()}
    )
    with pytest.raises(CuratorError, match=r"does not hold the weights of a run.*points"):
        load_model(tmp_path / "w")


def test_a_stopped_run_resumes_without_repeating_a_fold(made):
    def stop_in_the_third_fold(stage, done, total):
        if stage == "Training" and done > 0.45 * total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_run(made.project, "s", name="r", progress=stop_in_the_third_fold)
    with pytest.raises(CuratorError, match=r"cancelled.*resume"):
        run_results(made.project, "r")
    with pytest.raises(CuratorError, match="other settings"):
        train_run(made.project, "s", name="r", seed=1)

    reports = []
    train_run(made.project, "s", name="r", progress=lambda *report: reports.append(report))
    assert all(done > 0.4 * total for stage, done, total in reports if stage == "Training")
    whole = train_run(made.project, "s")
    np.testing.assert_equal(weights(open_run(made.project, "r"), 3), weights(whole, 3))
    assert run_results(made.project, "r").folds == run_results(made.project, whole.name).folds
    with pytest.raises(CuratorError, match="is finished"):
        train_run(made.project, "s", name="r")


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"model": "vit"}, "The models are linear"),
        ({"options": {"epochs": "3"}}, "Its options: points, formula, gradients"),
        ({"model": "jaffe-cnn", "options": {"epochs": "0"}}, "Its options: epochs, crop"),
        ({"name": "../r"}, "cannot name a run"),
    ],
)
def test_a_bad_choice_is_refused_before_a_run_is_made(made, choices, message):
    with pytest.raises(CuratorError, match=message):
        train_run(made.project, "s", **choices)
    assert made.project.names("run") == []


def test_removal_goes_from_run_to_set_to_dataset_and_keeps_marks_and_raw_files(made, drawn):
    project, raw = made.project, sorted(drawn.glob("jaffe/*"))
    account = Account(episodes=[Episode(episode_id="1", label="fear")])
    save_account(project, made.samples()[0].clip_id, "ann", account)
    train_run(project, "s", name="r")
    for entry, name, user in (("dataset", "jaffe", "set s"), ("set", "s", "run r")):
        with pytest.raises(CuratorError, match=f"needed by {user}"):
            remove(project, entry, name)
    for entry, name in (("run", "r"), ("set", "s"), ("dataset", "jaffe")):
        remove(project, entry, name)
        assert name not in project.names(entry) and not project.path(entry, name).exists()
    assert query(project, "FROM events WHERE kind = 'mark'").num_rows == 1
    assert sorted(drawn.glob("jaffe/*")) == raw
