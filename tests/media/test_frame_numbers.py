"""Frame N is the same picture wherever it is shown."""

import io
import struct

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from curator.datasets.indexing import index_dataset
from curator.exchange.exporting import export_set
from curator.exchange.frames import export_frame
from curator.faces.tracking import track_datasets
from curator.faces.tracks import load_tracks
from curator.media.frames import read_frames
from curator.media.previews import preview_pack
from curator.project.clips import find_clip
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.sets.recipes import Recipe
from curator.sets.store import create_set
from tests.numbered import KINDS, VARIABLE_STEPS_MS, number_in, shift_of, write_numbered_video

N_FRAMES = 30
each_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture(scope="module")
def numbered(tmp_path_factory):
    """Each kind is a subject with two clips. The second is longer, so that it is no copy."""
    folder = tmp_path_factory.mktemp("numbered")
    for kind in KINDS:
        write_numbered_video(folder / "raw" / kind / "neutral.mp4", kind, N_FRAMES)
        write_numbered_video(folder / "raw" / kind / "happy.mp4", kind, N_FRAMES + 5)
    project = Project(folder / "project")
    index_dataset(project, folder / "raw", pattern="{subject}/{label}.mp4")
    track_datasets(project, workers=1)
    return project


def clip_of(project, kind):
    return find_clip(project, f"raw/{kind}/neutral")


def unpacked(pack):
    stream = io.BytesIO(pack)
    while header := stream.read(8):
        number, length = struct.unpack("<II", header)
        yield number, Image.open(io.BytesIO(stream.read(length)))


@each_kind
@pytest.mark.parametrize("numbers", [None, [0], [N_FRAMES - 1], [3, 3, 11, 12, 13, 25], []])
def test_reading_gives_the_frames_asked_for(numbered, kind, numbers):
    clip = clip_of(numbered, kind)
    frames = list(read_frames(clip.footage, clip.view, numbers))
    assert list(map(number_in, frames)) == list(range(N_FRAMES) if numbers is None else numbers)
    assert all(frame.shape == (480, 640, 3) and frame.flags.c_contiguous for frame in frames)


@pytest.mark.parametrize("numbers", [[5, 4], [-1], [N_FRAMES]])
def test_numbers_out_of_order_never_give_a_wrong_frame(numbered, numbers):
    clip = clip_of(numbered, "constant")
    with pytest.raises(ValueError, match="must ascend"):
        list(read_frames(clip.footage, clip.view, numbers))


def test_a_variable_rate_keeps_each_frames_time(numbered):
    steps = 1000 * np.diff(clip_of(numbered, "variable").footage.times)
    assert steps == pytest.approx(np.resize(VARIABLE_STEPS_MS, N_FRAMES - 1))


@each_kind
def test_previews_show_the_frames_that_they_are_filed_under(numbered, kind):
    clip, numbers = clip_of(numbered, kind), range(9, 27)
    fresh, cached = (preview_pack(numbered, clip.footage, clip.view, numbers) for _ in range(2))
    assert [(number, number_in(image)) for number, image in unpacked(fresh)] == [(n, n) for n in numbers]
    assert cached == fresh


@each_kind
def test_the_frame_command_writes_that_frame_upright_at_full_size(numbered, curator, tmp_path, kind):
    curator(numbered, "frame", clip_of(numbered, kind).clip_id, 22, "--out", "frame.png")
    with Image.open(tmp_path / "frame.png") as image:
        assert (image.size, number_in(image)) == ((640, 480), 22)


@pytest.mark.parametrize(
    ("clip_id", "number", "out", "message"),
    [
        ("raw/constant/neutral", N_FRAMES, "a.png", "has frames 0 to 29"),
        ("raw/constant/neutral", -1, "a.png", "has frames 0 to 29"),
        ("raw/constant/neutral", 0, "a.jpg", "must end in .png"),
        ("raw/constant/neutral", 0, "raw/a.png", "never written"),
        ("raw/nothing", 0, "a.png", "There is no clip"),
    ],
)
def test_a_frame_that_cannot_be_written_is_refused(numbered, clip_id, number, out, message):
    with pytest.raises(CuratorError, match=message):
        export_frame(numbered, clip_id, number, numbered.folder.parent / out)


@each_kind
def test_landmarks_belong_to_their_frame(numbered, kind):
    clip = clip_of(numbered, kind)
    across = load_tracks(numbered, [clip])[clip.clip_id].points[:, 17:, 0].mean(1)
    first = load_tracks(numbered, [plain := clip_of(numbered, "constant")])[plain.clip_id].points[0]
    expected = [first[17:, 0].mean() + shift_of(number) for number in range(N_FRAMES)]
    assert across == pytest.approx(expected, abs=shift_of(1) / 2)


def test_an_export_shows_the_frames_that_it_names(numbered, tmp_path):
    create_set(numbered, "all", Recipe(datasets=["raw"], folds=2, balance="none", accept_suggestions=True))
    export_set(numbered, "all", tmp_path / "out", crop="whole")
    kinds = set()
    for table in (tmp_path / "out").glob("*/metadata.csv"):
        for row in pd.read_csv(table).itertuples():
            with Image.open(table.parent / row.file_name) as image:
                assert (image.size, number_in(image)) == ((640, 480), row.frame)
            kinds.add(row.clip_id.split("/")[1])
    assert kinds == set(KINDS)
