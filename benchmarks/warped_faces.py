"""Real faces with known timing: a London Set person's neutral photo, warped into their smiling one."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import LinearNDInterpolator

from benchmarks.plain_tracking import real_data
from curator.demo.layouts.video import write_video
from curator.demo.template import EYES
from curator.faces.following import follow_face
from curator.faces.geometry import RIGID, Points, similarity, to_upright, transformed
from curator.faces.landmark_model import landmark_model_path
from curator.media.images import read_image
from curator.media.pictures import Picture

Series = NDArray[np.floating]
"""(frames,)"""

Field = NDArray[np.float32]
"""(height, width, 2): an x and a y for each pixel."""

SIZE = WIDTH, HEIGHT = 720, 576
PIXELS: Field = np.dstack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT))).astype(np.float32)
STAGES = 12
"""Steps from neutral to smile that are warped exactly. Frames between two of them are blends."""

ROLL_DEGREES, TURN_DEGREES, ZOOM, SHIFT_PIXELS = 5.0, 5.0, 0.03, 12.0
NOISE_GREY_LEVELS = 3.0
SECONDS_PER_BLINK = 2.5


@dataclass(frozen=True)
class Script:
    """What the face does in each frame."""

    times: Series
    strengths: Series
    """0 is the neutral photo, and 1 the smiling one."""
    closures: Series
    """0 is open eyes, and 1 shut."""


def london_subjects() -> list[str]:
    return sorted(path.name.split("_")[0] for path in (real_data() / "london" / "neutral").glob("*.jpg"))


class WarpedFace:
    def __init__(self, subject: str, *, grey: bool = False) -> None:
        (neutral, start), (smile, end) = _photo("neutral", subject, grey), _photo("happy", subject, grey)
        onto_neutral = similarity(end[RIGID], start[RIGID])
        smile, end = _moved(smile, onto_neutral), transformed(end, onto_neutral)
        self._stages = []
        for share in np.linspace(0, 1, STAGES + 1):
            shape = start + share * (end - start)
            early, late = _warped(neutral, _flow(start, shape)), _warped(smile, _flow(end, shape))
            self._stages.append(_blend(early, late, share))
        self._resting, self._travel = start, end - start
        self._depth = _depth(start)
        self._neck = tuple(start[8].tolist())

    def frames(self, script: Script, random: np.random.Generator) -> Iterator[Picture]:
        """720×576 frames, in which the head rolls, turns, nods and shifts, with a sensor's noise."""
        sizes = (ROLL_DEGREES, ZOOM, SHIFT_PIXELS, SHIFT_PIXELS, *np.radians([TURN_DEGREES] * 2))
        poses = np.column_stack([size * _sway(script.times, random) for size in sizes])
        grain = random.normal(0, NOISE_GREY_LEVELS, (2 * HEIGHT, *self._stages[0].shape[1:]))
        grain = grain.round().astype(np.int8)
        for strength, closure, pose in zip(script.strengths, script.closures, poses, strict=True):
            roll, zoom, across, down, yaw, nod = pose.tolist()
            stage = min(int(strength * STAGES), STAGES - 1)
            picture = _blend(self._stages[stage], self._stages[stage + 1], strength * STAGES - stage)
            if closure:
                picture = _with_lids(picture, self._resting + strength * self._travel, closure)
            picture = _warped(picture, np.asarray(cv2.merge([self._depth * yaw, self._depth * nod])))
            motion = np.asarray(cv2.getRotationMatrix2D(self._neck, roll, 1 + zoom), float)
            motion[:, 2] += (across, down)
            top = random.integers(HEIGHT)
            noisy = cv2.add(_moved(picture, motion), grain[top : top + HEIGHT], dtype=cv2.CV_8U)
            yield np.asarray(noisy, np.uint8)


def random_blinks(times: Series, random: np.random.Generator) -> Series:
    """Closures for blinks of 0.15–0.35 s at any moment, even the first frame or the peak."""
    closures = np.zeros(len(times))
    for shut_at in random.uniform(0, times[-1], random.poisson(times[-1] / SECONDS_PER_BLINK)):
        # Lids fall about twice as fast as they rise.
        moments = shut_at + random.uniform(0.15, 0.35) * np.array([-0.35, -0.05, 0.1, 0.65])
        closures = np.maximum(closures, np.interp(times, moments, (0, 1, 1, 0)))
    return closures


def write_warped_video(path: Path, subject: str, n_frames: int, *, seed: int = 0, rate: int = 25) -> Script:
    """A 720×576 MPEG-4 video, for an `.avi` path, that goes from neutral to a smile and back."""
    random = np.random.default_rng(seed)
    times = np.arange(n_frames) / rate
    strengths = np.interp(np.linspace(0, 1, n_frames), (0.15, 0.4, 0.6, 0.85), (0, 1, 1, 0))
    script = Script(times, strengths, random_blinks(times, random))
    write_video(path, WarpedFace(subject).frames(script, random), rate)
    return script


def _photo(label: str, subject: str, grey: bool) -> tuple[Picture, Points]:
    """The photo in the middle of a 720×576 frame, and its (68, 2) landmarks."""
    (path,) = (real_data() / "london" / label).glob(f"{subject}_*.jpg")
    photo = read_image(path, grey=grey)
    centring = np.array([[1, 0, (WIDTH - photo.shape[1]) / 2], [0, 1, (HEIGHT - photo.shape[0]) / 2]])
    (points,) = follow_face([read_image(path, grey=True)], "both", landmark_model_path())
    return _moved(photo, centring), transformed(points, centring)


def _flow(source: Points, target: Points) -> Field:
    """From each pixel of a face shaped like `target` to the same skin on `source`."""
    centre = target.mean(0)
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ring = centre + 1.5 * np.abs(target - centre).max() * np.column_stack([np.cos(angles), np.sin(angles)])
    moves = np.vstack([source - target, np.zeros_like(ring)])
    interpolate = LinearNDInterpolator(np.vstack([target, ring]), moves, fill_value=0)
    coarse = interpolate(PIXELS[::2, ::2] + 0.5).astype(np.float32)
    return np.asarray(cv2.resize(coarse, SIZE), np.float32)


def _with_lids(picture: Picture, shape: Points, closure: float) -> Picture:
    """Paints lids over the eyes. Warping the real ones down smears their lashes into a new open eye."""
    painted = picture.copy()
    for eye in shape[EYES].reshape(2, 6, 2):
        width = np.ptp(eye[:, 0])
        upper, lower = eye[:4], eye[[0, 5, 4, 3]]
        edge = upper + closure * (lower - upper)
        crease = upper + width * np.array([(-0.15, -0.1), (-0.05, -0.2), (0.05, -0.2), (0.15, -0.1)])
        x, y = (eye.mean(0) + np.array([0, 0.5 * width])).astype(int)
        cheek = np.array(cv2.mean(picture[y - 3 : y + 3, x - 3 : x + 3]))
        lid = np.vstack([crease, edge[::-1]]).round().astype(np.int32)
        cv2.fillPoly(painted, [lid], (0.85 * cheek).tolist(), cv2.LINE_AA)
        cv2.polylines(painted, [edge.round().astype(np.int32)], False, (0.2 * cheek).tolist(), 2, cv2.LINE_AA)
    return painted


def _depth(shape: Points) -> NDArray[np.float32]:
    """(height, width): pixels in front of the ears, for a dome with a nose. Near parts move most."""
    upright = to_upright(shape)
    x, y = np.moveaxis(transformed(PIXELS, upright), -1, 0)
    dome = 1.2 * np.clip(1 - (x / 1.25) ** 2 - ((y - 0.4) / 2.1) ** 2, 0, 1) ** 0.7
    nose = 0.35 * np.exp(-((x / 0.2) ** 2) - ((y - 0.55) / 0.28) ** 2)
    return ((dome + nose) / np.linalg.norm(upright[0, :2])).astype(np.float32)


def _sway(times: Series, random: np.random.Generator) -> Series:
    """Within ±1: a slow wave and a quicker one."""
    periods = random.uniform((2.5, 0.9), (6, 2))
    return np.sin(2 * np.pi * (times[:, None] / periods + random.random(2))) @ (0.75, 0.25)


def _warped(picture: Picture, flow: Field) -> Picture:
    across, down = cv2.split(PIXELS + flow)
    warped = cv2.remap(picture, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(warped, np.uint8)


def _moved(picture: Picture, affine: NDArray[np.floating]) -> Picture:
    return np.asarray(cv2.warpAffine(picture, affine, SIZE, borderMode=cv2.BORDER_REPLICATE), np.uint8)


def _blend(first: Picture, second: Picture, share: float) -> Picture:
    return np.asarray(cv2.addWeighted(first, 1 - share, second, share, 0), np.uint8)
