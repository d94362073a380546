"""Labelling new files with a run's final model."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from curator.demo.layouts import write_video
from curator.demo.people import invent_person
from curator.demo.portrait import Portrait
from curator.faces.tracking import track_datasets
from curator.project.clips import select_clips
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.runs.dropped import label_dropped
from curator.runs.prediction import open_model, predict, samples_for
from curator.runs.training import train_run
from curator.sets.recipes import Recipe
from curator.sets.rendering import render
from curator.sets.store import create_set
from curator.sets.variants import Variant
from fer_models.inputs import Window
from tests.sets.commands import command
from tests.sets.made_up import planned

RUN, LABELS = "ck-linear", ["happiness", "surprise"]
STRANGER = Portrait(invent_person(40), (320, 240))


@pytest.fixture(scope="module")
def home(drawn, tmp_path_factory):
    """A folder with a trained project and a stranger's files."""
    folder = tmp_path_factory.mktemp("home")
    project = Project(shutil.copytree(drawn / "project", folder / "data_manifests"))
    create_set(project, "s", Recipe(datasets=["jaffe"], labels=LABELS, folds=2))
    train_run(project, "s", name=RUN)

    frames = [STRANGER.draw("surprise", strength) for strength in [0] * 5 + [0.3, 0.7] + [1] * 5]
    write_video(folder / "clip.mp4", frames)
    write_video(folder / "nothing.mp4", frames[:1] * 9)
    (folder / "frames").mkdir()
    pictures = {f"frames/take2_{number}.png": frame for number, frame in enumerate(frames, 1)}
    pictures |= {"photo.jpg": STRANGER.draw("happiness", 1), "wall.png": 0 * frames[0][:64, :64]}
    for name, picture in pictures.items():
        cv2.imwrite(str(folder / name), picture[..., ::-1])
    (folder / "broken.jpg").write_text("not a picture")
    return folder


@pytest.fixture
def model(home, monkeypatch):
    monkeypatch.chdir(home)
    return open_model(Project("data_manifests"), RUN)


def test_the_command_answers_for_every_file_from_downloaded_weights_alone(home, project):
    cases = {
        "photo.jpg": ("happiness", None),
        "broken.jpg": (None, "cannot be read"),
        "clip.mp4": ("surprise", None),
        "wall.png": (None, "no face"),
        "frames": ("surprise", None),
        "missing.mp4": (None, "cannot be opened"),
        "data_manifests": (None, "does not hold the frames of one clip"),
    }
    weights = home / "data_manifests/runs" / RUN / "weights/final.safetensors"
    found = json.loads(command(project, "predict", weights, *map(home.joinpath, cases), "--json").stdout)

    assert not project.folder.exists()
    for each, (name, (label, reason)) in zip(found, cases.items(), strict=True):
        assert (each["path"], each["label"]) == (str(home / name), label)
        assert reason in each["reason"] if reason else each["reason"] is None
        assert sum(each["probabilities"].values()) == pytest.approx(1 if label else 0, abs=1e-4)
    assert found[0]["frames"] == [0] and min(found[2]["frames"] + found[4]["frames"]) >= 6


def test_it_is_an_error_when_no_file_can_be_read(model):
    with pytest.raises(CuratorError, match=r"broken\.jpg cannot be read"):
        predict(model, ["broken.jpg"])


def test_the_documented_example_runs(model, capsys):
    manual = (Path(__file__).parents[2] / "docs/predicting.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    assert capsys.readouterr().out == "photo.jpg happiness\nclip.mp4 surprise\n"


def test_a_video_in_which_nothing_happens_gives_its_middle_frame_and_says_so(model):
    (found,) = predict(model, ["nothing.mp4"])
    assert (found.peak_frame, found.neutral_frame) == (4, 0)
    assert "No expression starts or ends" in found.notes[0] and "knows no neutral" in found.notes[1]


def test_a_model_that_needs_sequences_gives_a_still_no_label(model):
    config = model.about.config.model_copy(update={"model": "tgfdn"})
    of_sequences = replace(model, about=model.about.model_copy(update={"config": config}))
    still, clip = predict(of_sequences, ["photo.jpg", "clip.mp4"])
    assert still.label is None and "it is a still" in still.reason and clip.label


@pytest.mark.parametrize(("dataset", "detector"), [("mmi", "dlib"), ("jaffe", "mtcnn")])
def test_a_training_clip_gives_the_model_the_same_input_here(model, tracked, dataset, detector):
    track_datasets(tracked, dataset, workers=1, detector=detector)
    samples = planned(tracked, Recipe(datasets=[dataset], accept_suggestions=True)).samples
    two_views = {clip.clip_id for clip in select_clips(tracked, "two_views", [])}
    suggested = [s for s in samples if s.frames_source == "suggestion" or s.footage.n_frames == 1]
    by_turn = {s.view.rotation: s for s in suggested if s.clip_id not in two_views}
    assert set(by_turn) == ({0, 90} if dataset == "mmi" else {0})

    model = replace(model, about=model.about.model_copy(update={"detector": detector}))
    for sample in by_turn.values():
        (new,) = samples_for(model, [str(sample.footage.root / sample.footage.files[0])], True)
        then, now = (
            render(each, [Variant()], Window(48, 3, spacing="even")) for each in (sample, new.sample)
        )
        assert all(map(np.array_equal, vars(then).values(), vars(now).values(), strict=True))


def test_dropped_files_are_labelled_and_leave_nothing_behind(model, home):
    project = Project("data_manifests")
    frames = [(path.name, path.read_bytes()) for path in home.glob("frames/*")]

    clip = label_dropped(project, model, frames)
    odd = label_dropped(project, model, [("../é?.jpg", (home / "photo.jpg").read_bytes())])
    empty = label_dropped(project, model, [("empty.mp4", b"")])

    assert (clip.prediction.label, odd.prediction.label) == ("surprise", "happiness")
    assert clip.picture.startswith(b"\xff\xd8") and odd.prediction.path == "../é?.jpg"
    assert (empty.prediction.reason, empty.picture) == ("empty.mp4 cannot be read: it is empty.", None)
    assert not list((project.cache / "dropped").iterdir())


def test_a_real_smile_is_found_in_its_video(model, real_data):
    (found,) = predict(model, [real_data / "video/single_face.mp4"])
    assert 24 <= found.peak_frame <= 68 and not found.notes
