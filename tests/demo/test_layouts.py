import av
import dlib
import numpy as np
import pytest
from defusedxml import ElementTree
from PIL import Image

from curator.demo.layouts import write_ckplus, write_fera, write_jaffe, write_mmi, write_video
from curator.demo.layouts.casting import draw_everyone
from curator.project.errors import CuratorError
from curator.project.progress import silent


@pytest.fixture(scope="module")
def ckplus(tmp_path_factory):
    root = tmp_path_factory.mktemp("ckplus")
    return root, write_ckplus(root, people=2, labels=["disgust", "surprise"])


@pytest.fixture(scope="module")
def mmi(tmp_path_factory):
    root = tmp_path_factory.mktemp("mmi")
    return root, write_mmi(root, people=2, labels=["disgust", "happiness", "surprise"])


def decode(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def only(root, name):
    (path,) = root.rglob(name)
    return path


def contents(root):
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_ckplus_frames_count_from_one_and_rise_to_the_last(ckplus):
    root, clips = ckplus
    for clip in clips:
        folder = root / "cohn-kanade-images" / clip.name.replace("_", "/")
        names = [f"{clip.name}_{frame + 1:08}.png" for frame in range(clip.n_frames)]
        assert sorted(path.name for path in folder.glob("*.png")) == names
        assert (clip.neutral_frame, clip.peak_frame, clip.offset_frame) == (0, clip.n_frames - 1, None)
        assert list(clip.strengths) == sorted(clip.strengths)


def test_ckplus_states_only_the_labelled_emotions(ckplus):
    root, clips = ckplus
    stated = {path.name[:8]: path.read_text() for path in root.rglob("*_emotion.txt")}
    codes = {"disgust": "   3.0000000e+00\n", "surprise": "   7.0000000e+00\n"}
    assert stated == {clip.name: codes[clip.label] for clip in clips if clip.labelled}
    assert [clip.name for clip in clips if not clip.labelled] == ["S005_003"]
    assert list((root / "Emotion/S005/003").iterdir()) == []


def test_ckplus_has_the_real_sets_quirks(ckplus):
    root, clips = ckplus
    kinds = set()
    for path in root.rglob("*_00000001.png"):
        with Image.open(path) as picture:
            kinds.add((picture.mode, picture.size))
    assert kinds == {("RGB", (640, 480)), ("L", (640, 490))}
    landmarks = list(root.rglob("*_landmarks.txt"))
    assert len(landmarks) == sum(clip.n_frames for clip in clips) + 1
    assert np.loadtxt(landmarks[0]).shape == (68, 2)
    assert list(root.rglob(".DS_Store"))


def test_mmi_faces_are_where_the_truth_says(mmi):
    root, clips = mmi
    detector = dlib.get_frontal_face_detector()
    cameras = {(clip.rotation, clip.side) for clip in clips}
    assert cameras >= {(90, "both"), (0, "both"), (0, "left")}
    for clip in clips:
        frames = decode(only(root, f"{clip.name}.avi"))
        assert (len(frames), frames[0].shape) == (clip.n_frames, (576, 720, 3))
        upright = np.rot90(frames[clip.peak_frame], -clip.rotation // 90)[::2, ::2]
        (box,) = detector(np.ascontiguousarray(upright))
        across = {"left": 0.25, "both": 0.5, "right": 0.75}[clip.side]
        assert box.center().x / upright.shape[1] == pytest.approx(across, abs=0.06)


def test_mmi_clips_have_one_peak_between_two_rests(mmi):
    for clip in mmi[1]:
        assert 0 == clip.neutral_frame < clip.onset_frame < clip.peak_frame < clip.offset_frame
        assert clip.strengths[clip.onset_frame - 1] == clip.strengths[clip.offset_frame + 1] == 0
        assert [frame for frame, strength in enumerate(clip.strengths) if strength == 1] == [clip.peak_frame]


def test_mmi_xml_states_the_emotion_or_a_code_that_is_none(mmi):
    root, clips = mmi

    def tags(clip):
        return [tag.get("Value") for tag in ElementTree.parse(only(root, f"{clip.name}.xml")).iter("Metatag")]

    assert [tags(clip) for clip in clips if clip.labelled] == [["2"], ["4"], ["6"]] * 2
    assert [tags(clip) for clip in clips if not clip.labelled] == [["9"], []]


def test_mmi_phases_count_from_one_and_centre_on_the_peak(mmi):
    root, clips = mmi
    annotated = [clip for clip in clips if clip.annotated]
    assert len(annotated) == len(list(root.rglob("*-oao_aucs.xml"))) == 2
    for clip in annotated:
        unit = ElementTree.parse(only(root, f"{clip.name}-oao_aucs.xml")).find("ActionUnit")
        assert [marker.get("Type") for marker in unit] == list("01230")
        _, onset, apex, offset, rest = (int(marker.get("Frame")) - 1 for marker in unit)
        assert (onset, rest - 1) == (clip.onset_frame, clip.offset_frame)
        assert np.median(range(apex, offset)) == clip.peak_frame


def test_each_mmi_session_names_all_its_files(mmi):
    root, clips = mmi
    sessions = list(root.rglob("session.xml"))
    assert len(sessions) == len(clips) + len(list(root.rglob("*.jpg"))) == len(clips) + 1
    for session in sessions:
        named = {element.get("filename") for element in ElementTree.parse(session).find("track").iter()}
        assert named | {"session.xml"} == {path.name for path in session.parent.iterdir()}


def test_fera_actors_are_nameless_and_never_neutral(tmp_path):
    (clip,) = write_fera(tmp_path, people=1, labels=["happiness"])
    assert (clip.name, clip.subject, clip.neutral_frame) == ("train_001", None, None)
    assert min(clip.strengths) > 0.2
    assert (tmp_path / "train_001/train_001-emotion.txt").read_text() == "joy\n"
    assert len(decode(tmp_path / "train_001/train_001.avi")) == clip.n_frames


def test_the_fera_action_unit_set_states_no_emotion(tmp_path):
    (clip,) = write_fera(tmp_path, people=1, labels=["happiness"], action_units=True)
    units = np.loadtxt(tmp_path / "train_001/train_001-au.dat")
    assert len(units) == clip.n_frames
    assert list(np.flatnonzero(units[clip.peak_frame]) + 1) == [6, 12, 25]
    assert not clip.labelled and not list(tmp_path.rglob("*.txt"))


def test_jaffe_has_na_palettes_and_ratings_that_own_up(tmp_path):
    clips = write_jaffe(tmp_path, people=2, labels=["neutral", "fear"])
    assert {clip.subject for clip in clips} == {"KA", "NA"}
    modes = set()
    for clip in clips:
        with Image.open(tmp_path / f"{clip.name}.tiff") as picture:
            modes.add(picture.mode)
            assert picture.size == (256, 256)
            assert picture.convert("L").getpixel((5, 128)) > 160  # the pale backdrop, not its negative
    assert modes == {"L", "P"}
    readme = (tmp_path / "README").read_text()
    assert "made up" in readme and "# HAP SAD SUR ANG DIS FEA PIC" in readme
    assert (readme.count("NA-NE1"), readme.count("NA-FE1")) == (2, 1)


def test_jaffe_has_no_eleventh_person(tmp_path):
    with pytest.raises(CuratorError, match="10 people"):
        write_jaffe(tmp_path, people=11)


@pytest.mark.parametrize("write", [write_ckplus, write_fera, write_jaffe])
def test_the_files_do_not_depend_on_the_workers(tmp_path, write):
    alone = write(tmp_path / "alone", people=2, labels=["fear"], workers=1)
    together = write(tmp_path / "together", people=2, labels=["fear"], workers=2)
    assert alone == together
    assert contents(tmp_path / "alone") == contents(tmp_path / "together")


def test_datasets_and_seeds_share_no_people():
    people = []

    def note(sitter):
        people.append(sitter.person)
        return []

    for dataset in ("CK+", "MMI", "FERA", "JAFFE"):
        for seed in (0, 1):
            draw_everyone(dataset, note, 10, seed, 1, silent)
    assert len(set(people)) == 80


def test_progress_counts_people(tmp_path):
    reports = []
    write_jaffe(tmp_path, people=2, labels=["fear"], progress=lambda *report: reports.append(report))
    assert reports == [("Drawing JAFFE", 1, 2), ("Drawing JAFFE", 2, 2)]


@pytest.mark.parametrize("suffix", [".avi", ".mp4"])
def test_a_video_keeps_its_frames_colours_and_rate(tmp_path, suffix):
    colours = [(200, 40, 40), (40, 200, 40), (40, 40, 200)]
    path = tmp_path / f"clip{suffix}"
    write_video(path, (np.full((48, 64, 3), colour, np.uint8) for colour in colours), rate=30)
    assert np.allclose([frame.mean(axis=(0, 1)) for frame in decode(path)], colours, atol=5)
    with av.open(str(path)) as container:
        assert container.streams.video[0].average_rate == 30
