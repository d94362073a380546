"""From a sample and a variant to pixels and landmarks. Preview, training and export share this one path."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from curator.faces.geometry import MIRRORED, Affine, Points, aligned, transformed
from curator.media.frames import read_frames
from curator.media.pictures import Picture, UnreadableMedia, resized
from curator.sets.cutting import REACH
from curator.sets.degrading import degraded
from curator.sets.samples import Sample
from curator.sets.variants import Variant
from fer_models.inputs import Faces, Floats, Window


def render(
    sample: Sample, variants: Sequence[Variant], window: Window, pictures: Mapping[int, Picture] | None = None
) -> Faces:
    """A row for each variant. The raw frames are read once for all, unless `read_window` has given them."""
    images, in_pixels = render_pixels(sample, variants, window, pictures)
    points = _window_points(sample, window)
    return Faces(images, in_pixels, _shapes(points, variants), _shapes(sample.reference_points, variants))


def render_pixels(
    sample: Sample, variants: Sequence[Variant], window: Window, pictures: Mapping[int, Picture] | None = None
) -> tuple[Picture, Floats]:
    """The pictures of `render`, and the landmarks on them."""
    numbers, points = window_frames(sample, window), _window_points(sample, window)
    pictures = (pictures or read_window(sample, window)) if window.pixels else {}
    crop, size = _framing(sample, window)

    images, in_pixels = [], []
    for variant in variants:
        to_output = _composed(variant, crop, size)
        changed = {
            number: degraded(_relit(_warped(pictures[number], to_output, size), variant), variant)
            for number in pictures.keys() & numbers
        }
        images.append([changed[number] for number in numbers if window.pixels])
        in_pixels.append(_renumbered_if(variant.flip, transformed(points, to_output)))
    return np.array(images, np.uint8), np.array(in_pixels, np.float32)


def window_frames(sample: Sample, window: Window) -> list[int]:
    """Frames around the peak, moved to fit in the span. If the span is too short, its last frame repeats.

    Repeating at whichever edge is near would tell a clip's last frame, a peak, from its first, a neutral.
    So would spacing evenly over no rise at all, which gives one frame again and again.
    """
    before, after = sample.peak_frame - sample.first_frame, sample.last_frame - sample.peak_frame
    # A neutral sample from a clip's start has its long side after it.
    rises_from = sample.last_frame if after > max(before, REACH) else sample.first_frame
    if window.spacing == "even" and window.frames > 1 and rises_from != sample.peak_frame:
        return np.linspace(rises_from, sample.peak_frame, window.frames).round().astype(int).tolist()
    start = min(sample.peak_frame - window.frames // 2, sample.last_frame - window.frames + 1)
    return np.minimum(max(start, sample.first_frame) + np.arange(window.frames), sample.last_frame).tolist()


def read_window(sample: Sample, window: Window) -> dict[int, Picture]:
    """The raw frames, by their numbers."""
    numbers = sorted(set(window_frames(sample, window)))
    try:
        pictures = read_frames(sample.footage, sample.view, numbers, grey=window.grey)
        return dict(zip(numbers, pictures, strict=True))
    except UnreadableMedia as error:
        raise UnreadableMedia(
            f"{error} A set needs the very files that it was made from: if they are gone, make a new set."
        ) from error


def _window_points(sample: Sample, window: Window) -> Points:
    return sample.points[np.array(window_frames(sample, window)) - sample.first_frame]


def _shapes(points: Points, variants: Sequence[Variant]) -> Floats:
    """Aligning undoes all of a variant but its flip. The output's points will not do: they may be stretched."""
    shapes = {flip: aligned(_renumbered_if(flip, points * (-1 if flip else 1, 1))) for flip in (False, True)}
    return np.array([shapes[variant.flip] for variant in variants], np.float32)


def _framing(sample: Sample, window: Window) -> tuple[Affine, tuple[int, int]]:
    """The way from the frame to output pixels, and the output's width and height."""
    if window.crop == "face":
        side = window.size or round(1 / np.hypot(*sample.crop[0, :2]))
        return side * sample.crop, (side, side)
    width, height = (window.size, window.size) if window.size else (sample.width, sample.height)
    return np.array([[width / sample.width, 0, 0], [0, height / sample.height, 0]]), (width, height)


def _composed(variant: Variant, crop: Affine, size: tuple[int, int]) -> Affine:
    # Landmarks and warps both count from pixel centres, so the picture's middle is at (size - 1) / 2.
    middle = (np.array(size) - 1) / 2
    linear = variant.linear()
    shift = middle - linear @ middle + np.multiply(size, (variant.shift_x, variant.shift_y))
    return np.column_stack([linear @ crop[:, :2], linear @ crop[:, 2] + shift])


def _warped(picture: Picture, to_output: Affine, size: tuple[int, int]) -> Picture:
    # Warping straight to a much smaller size would skip pixels, so warp larger and then average.
    times = min(8, max(1, int(1.5 / np.sqrt(abs(np.linalg.det(to_output[:, :2]))))))
    enlarged = to_output * times + [0, 0, (times - 1) / 2]
    warped = cv2.warpAffine(
        picture, enlarged, (size[0] * times, size[1] * times), borderMode=cv2.BORDER_REPLICATE
    )
    return resized(np.asarray(warped, np.uint8), *size)


def _relit(picture: Picture, variant: Variant) -> Picture:
    if (variant.contrast, variant.brightness) == (1, 0):
        return picture
    levels = (np.arange(256) - 127.5) * variant.contrast + 127.5 + 255 * variant.brightness
    return np.asarray(cv2.LUT(picture, levels.round().clip(0, 255).astype(np.uint8)), np.uint8)


def _renumbered_if(flipped: bool, points: Points) -> Points:
    """After a flip, what was the left eye is the right one."""
    return points[..., MIRRORED, :] if flipped else points
