"""However a picture is stored, it gives the pixels and landmarks of its plain form."""

from io import BytesIO

import av
import cv2
import numpy as np
import pytest
from av.codec.context import Flags
from PIL import ExifTags, Image

from curator.demo.people import invent_person
from curator.demo.portrait import Portrait
from curator.faces.following import follow_face
from curator.faces.landmark_model import landmark_model_path
from curator.media.frames import read_frame, read_frames
from curator.media.pictures import UnreadableMedia
from curator.media.probe import probe_file
from curator.project.records import View
from tests.media.test_files import footage_of, small_frame, small_video

Turn = Image.Transpose
STORED_FOR_ORIENTATION = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}


def turned(orientation, mode="RGB"):
    def write(image, path):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        stored = image.convert(mode).transpose(STORED_FOR_ORIENTATION[orientation])
        stored.save(path, exif=exif, **({"quality": 95} if path.suffix == ".jpg" else {}))

    return write


def in_mode(mode, **options):
    return lambda image, path: image.convert(mode).save(path, **options)


def deep(white, dtype):
    def write(image, path):
        values = np.asarray(image.convert("L"), float) * white / 255
        Image.fromarray((values if white == 1 else values.round()).astype(dtype)).save(path)

    return write


def deep_colour(image, path):
    cv2.imwrite(str(path), np.asarray(image, np.uint16)[..., ::-1] * 257)


def with_palette(image, path):
    image.quantize().save(path)


ODD_FORMS = {
    **{f"exif-{number}.jpg": turned(number) for number in STORED_FOR_ORIENTATION},
    "exif.png": turned(6),
    "exif.tiff": turned(8),
    "grey-exif.tiff": turned(6, "L"),
    "grey-16.png": deep(65535, np.uint16),
    "grey-16.pgm": deep(65535, np.uint16),
    "grey-16-big-endian.tiff": deep(65535, ">u2"),
    "grey-12.tiff": deep(4095, np.uint16),
    "grey-32.tiff": deep(255, np.int32),
    "grey-float.tiff": deep(1, np.float32),
    "16.png": deep_colour,
    "16.tiff": deep_colour,
    "palette.png": with_palette,
    "palette.tiff": with_palette,
    "palette.gif": with_palette,
    "dithered.gif": in_mode("P"),
    "dithered-to-black-and-white.png": in_mode("1"),
    "grey.jpg": in_mode("L", quality=95),
    "grey.pgm": in_mode("L"),
    "grey-alpha.png": in_mode("LA"),
    "alpha.png": in_mode("RGBA"),
    "cmyk.jpg": in_mode("CMYK", quality=95),
    "cmyk.tiff": in_mode("CMYK"),
    "plain.bmp": in_mode("RGB"),
    "lossless.webp": in_mode("RGBA", lossless=True, method=0),
    "lossy.webp": in_mode("RGB", quality=90, method=0),
}


def landmark_errors(plain, folder):
    """For each form, the mean distance from the plain form's points, as a share of that between the eyes."""
    (expected,) = follow_face([np.array(plain.convert("L"))], "both", landmark_model_path())
    eyes = np.linalg.norm(expected[36:42].mean(0) - expected[42:48].mean(0))
    errors = {}
    for name, write in ODD_FORMS.items():
        write(plain, path := folder / name)
        probe, footage = probe_file(path), footage_of(path)
        assert (probe.width, probe.height) == plain.size, name
        shown = plain.convert("L") if "grey" in name else plain
        if "dithered" in name:  # It is shown as it is stored.
            shown = Image.open(BytesIO(path.read_bytes()))
        colours = np.asarray(shown.convert("RGB"), int)
        assert np.abs(read_frame(footage, View(), 0) - colours).mean() < 3, name
        (points,) = follow_face(read_frames(footage, View(), grey=True), "both", landmark_model_path())
        errors[name] = np.linalg.norm(points - expected, axis=1).mean() / eyes
    return errors


def test_every_odd_form_of_a_drawn_face_gives_its_picture_and_landmarks(tmp_path):
    errors = landmark_errors(Image.fromarray(Portrait(invent_person(2), (400, 480)).draw()), tmp_path)
    assert {name: error for name, error in errors.items() if not error < 0.02} == {}


def test_every_odd_form_of_a_real_face_gives_its_picture_and_landmarks(tmp_path, real_data):
    with Image.open(min(real_data.glob("london/*/*.jpg"))) as photo:
        errors = landmark_errors(photo.crop((50, 0, 625, 675)), tmp_path)
    assert {name: error for name, error in errors.items() if not error < 0.02} == {}


@pytest.mark.parametrize("side", [48, 256])
def test_a_palette_picture_that_is_not_dithered_is_not_smoothed(tmp_path, side):
    picture = Image.fromarray(Portrait(invent_person(2), (256, 256)).draw()).resize((side, side)).quantize()
    picture.save(tmp_path / "a.png")
    assert np.array_equal(
        read_frame(footage_of(tmp_path / "a.png"), View(), 0, grey=True), picture.convert("L")
    )


@pytest.mark.parametrize(
    ("alpha", "shown"), [((0, 255), (255, 40)), ((0, 0), (40, 40)), ((99, 99), (40, 40))]
)
def test_a_cut_out_is_shown_on_white_and_an_even_alpha_is_ignored(tmp_path, alpha, shown):
    Image.fromarray(np.array([[(40, 40, 40, each) for each in alpha]], np.uint8)).save(tmp_path / "a.png")
    assert read_frame(footage_of(tmp_path / "a.png"), View(), 0, grey=True).tolist() == [list(shown)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "it is empty"), (b"version https://git-lfs.github.com/spec/v1\nsize 9\n", "git lfs pull")],
)
@pytest.mark.parametrize("name", ["a.png", "a.flv"])
def test_a_file_that_stands_in_for_media_says_what_it_is(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableMedia, match=cause):
        probe_file(tmp_path / name)


def test_an_animated_gif_is_a_video(tmp_path):
    first, *others = (Image.fromarray(small_frame(number)) for number in range(4))
    first.save(tmp_path / "a.gif", append_images=others, save_all=True, duration=40)
    assert probe_file(tmp_path / "a.gif").times == pytest.approx([0, 0.04, 0.08, 0.12])


@pytest.mark.parametrize("name", ["mpeg4.avi", "variable.mkv", "sorenson.flv", "vp8.webm"])
def test_a_video_cut_short_gives_its_first_frames_and_states_more(tmp_path, name):
    whole = small_video(tmp_path / name, 90)
    (cut := tmp_path / f"cut-{name}").write_bytes(whole.read_bytes()[: whole.stat().st_size * 6 // 10])
    assert probe_file(whole).stated_frames <= 90
    assert probe_file(cut).stated_frames > 1.3 * len(probe_file(cut).times)
    assert np.array_equal(*(list(read_frames(footage_of(path), View(), range(20))) for path in (whole, cut)))


def moving_bar(field):
    picture = np.full((96, 128, 3), 30, np.uint8)
    picture[:, (left := 6 * (field % 16)) : left + 24] = 220
    return picture


@pytest.mark.parametrize(
    ("name", "codec", "options", "first_row"),
    [
        ("top.mp4", "libx264", {"crf": "8", "x264-params": "tff=1:keyint=24"}, 0),
        ("bottom.mp4", "libx264", {"crf": "8", "x264-params": "bff=1:keyint=24"}, 1),
        ("top.mkv", "ffv1", {"field_order": "tt"}, 0),
        ("bottom.mpg", "mpeg2video", {"field_order": "bb", "b": "4M", "bf": "2"}, 1),
        ("top.avi", "mpeg4", {"field_order": "tt", "b": "4M"}, 0),
    ],
)
def test_an_interlaced_frame_shows_its_first_field_however_it_is_reached(
    tmp_path, name, codec, options, first_row
):
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream(codec, 25, options)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = 128, 96, "yuv420p"
        stream.cctx.flags |= Flags.interlaced_dct
        for number in range(140):
            woven = moving_bar(2 * number + 1)
            woven[first_row::2] = moving_bar(2 * number)[first_row::2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(woven, "rgb24")))
        container.mux(stream.encode())
    footage = footage_of(tmp_path / name)
    for grey in (False, True):
        frames = np.array(list(read_frames(footage, View(), grey=grey)))
        expected = np.array([moving_bar(2 * number) for number in range(140)], int)
        assert np.abs(frames - (expected[..., 0] if grey else expected)).mean() < 3
        assert np.array_equal(read_frame(footage, View(), 133, grey=grey), frames[133])
