"""Videos whose frames show their own number, to prove which frame a picture came from."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np

from curator.demo.people import invent_person
from curator.demo.portrait import Portrait

KINDS = ("constant", "variable", "b-frames", "rotated")
WIDTH, HEIGHT = 640, 480
BITS = 10
STRIP = 1 / 10
"""The share of the height that the number's blocks take."""
VARIABLE_STEPS_MS = (20, 110, 33, 47, 250, 17, 66)


def shift_of(number):
    """Pixels to the right of where the face is in frame 0. It starts again every 50 frames."""
    return 3 * (number % 50)


def numbered_frame(number):
    """(480, 640, 3) RGB."""
    frame = np.roll(_face(), shift_of(number), axis=1)
    bits = number >> np.arange(BITS)[::-1] & 1
    frame[: round(STRIP * HEIGHT)] = np.repeat(255 * bits, WIDTH // BITS)[:, None]
    return frame


def number_in(picture):
    """From a whole upright frame, RGB or grey, from 0 to 255, at any scale."""
    picture = np.asarray(picture)
    height, width = picture.shape[:2]
    row = picture[int(STRIP / 2 * height)]
    return int(
        "".join("01"[int(row[int((bit + 0.5) * width / BITS)].mean() > 127)] for bit in range(BITS)), 2
    )


def write_numbered_video(path, kind, n_frames=40):
    """H.264 in the container that the suffix names, which should be `.mp4` or `.mov`. Returns the path."""
    assert kind in KINDS
    b_frames = "bframes=3:b-adapt=0" if kind == "b-frames" else "bframes=0"
    return encode(
        path,
        map(numbered_frame, range(n_frames)),
        "libx264",
        {"preset": "ultrafast", "crf": "18", "x264-params": f"keyint=12:{b_frames}"},
        steps_ms=VARIABLE_STEPS_MS if kind == "variable" else None,
        on_its_side=kind == "rotated",
    )


def encode(path, frames, codec, options=None, *, steps_ms=None, on_its_side=False):
    """Writes RGB frames, 25 a second or at these intervals in turn. Returns the path."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    time_base = Fraction(1, 1000 if steps_ms else 25)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, options)
        stream.cctx.pix_fmt, stream.cctx.time_base, stream.cctx.thread_count = "yuv420p", time_base, 1
        if on_its_side:
            stream.set_display_rotation(-90)
        stamp = 0
        for number, pixels in enumerate(frames):
            stored = np.ascontiguousarray(np.rot90(pixels) if on_its_side else pixels)
            if number == 0:
                stream.cctx.height, stream.cctx.width = stored.shape[:2]
            frame = av.VideoFrame.from_ndarray(stored, "rgb24")
            frame.pts, frame.time_base = stamp, time_base
            stamp += steps_ms[number % len(steps_ms)] if steps_ms else 1
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@cache
def _face():
    return Portrait(invent_person(2), (WIDTH, HEIGHT)).draw(shift=(-60, 16))
