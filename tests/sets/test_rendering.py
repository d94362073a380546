import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from curator.demo.people import invent_person
from curator.demo.portrait import Portrait
from curator.faces.geometry import MIRRORED
from curator.media.probe import file_hash
from curator.project.records import Footage, KeyFrames, View
from curator.sets.cutting import TrackedEpisode, peak_sample
from curator.sets.rendering import render
from curator.sets.variants import Variant, draw_variant
from fer_models.inputs import Window

SPOT = 54
WINDOWS = [Window(96), Window(None), Window(128, crop="whole"), Window(None, crop="whole")]


@pytest.fixture
def sample(tmp_path):
    """A black still with a bright spot on one corner of the mouth."""
    points = Portrait(invent_person(1), (640, 480)).points("contempt", roll=6).astype(np.float32)
    rows, columns = np.mgrid[:480, :640]
    spot = 255 * np.exp(-((columns - points[SPOT, 0]) ** 2 + (rows - points[SPOT, 1]) ** 2) / 128)
    Image.fromarray(spot.astype(np.uint8)).save(tmp_path / "a.png")
    footage = Footage("images", tmp_path, ["a.png"], file_hash(tmp_path / "a.png"), [0.0], [])
    about = ("d", "d/a", "d/s", "contempt", "dataset", "dataset", KeyFrames(peak_frame=0))
    return peak_sample(TrackedEpisode(*about, points[None], 640, 480, View(), footage), "id")


@pytest.mark.parametrize("window", WINDOWS)
def test_landmarks_stay_on_their_pixels(sample, window):
    variants = [draw_variant(0, "id", number) for number in range(8)]
    assert {variant.flip for variant in variants} == {True, False}
    faces = render(sample, variants, window)
    for variant, (image,), (points,) in zip(variants, faces.images, faces.points, strict=True):
        light = image.astype(float) - image.min()
        middle = [(light * axis).sum() / light.sum() for axis in np.indices(image.shape)[::-1]]
        assert middle == pytest.approx(points[MIRRORED[SPOT] if variant.flip else SPOT], abs=0.2)


def test_a_flip_renumbers_the_points(sample):
    faces = render(sample, [Variant(), Variant(flip=True)], Window(96))
    assert np.abs(faces.images[0, 0].astype(int) - faces.images[1, 0, :, ::-1]).max() <= 2
    assert (faces.points[:, 0, 36, 0] < faces.points[:, 0, 45, 0]).all()
    assert np.allclose(faces.shapes[1, 0], faces.shapes[0, 0, MIRRORED] * (-1, 1), atol=1e-5)


@pytest.mark.parametrize("window", WINDOWS)
def test_no_variant_or_crop_makes_a_still_seem_to_move(sample, window):
    faces = render(sample, [draw_variant(0, "id", number) for number in range(6)], window)
    assert np.array_equal(faces.shapes[:, 0], faces.reference)


def on_grey(sample, variant, grey):
    picture = np.full((480, 640) if grey else (480, 640, 3), 100, np.uint8)
    return render(sample, [variant], Window(100, grey=grey), {0: picture}).images[0, 0].astype(int)


@pytest.mark.parametrize("grey", [True, False])
def test_noise_has_its_strength_and_follows_its_seed(sample, grey):
    first, other = (on_grey(sample, Variant(noise=0.1, noise_seed=seed), grey) for seed in (1, 2))
    assert first.mean() == pytest.approx(100, abs=1) and first.std() == pytest.approx(25.5, abs=1)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("grey", [True, False])
def test_an_occlusion_covers_its_patch_alone(sample, grey):
    image = on_grey(sample, Variant(occlusion=0.3, occlusion_x=1, occlusion_y=0), grey)
    assert not image[:30, 70:].any() and np.mean(image == 100) == pytest.approx(0.91)


@pytest.mark.parametrize("size", [64, 128])
def test_blur_is_a_share_of_the_picture_at_any_size(sample, size):
    sharp, faint, blurred = render(sample, [Variant(blur=s) for s in (0, 1e-6, 0.03)], Window(size)).images
    assert np.array_equal(sharp, faint)
    assert np.abs(blurred[0] - gaussian_filter(sharp[0].astype(float), 0.03 * size)).max() < 1.5
