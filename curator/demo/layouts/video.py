"""Writes frames as a video."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np

QUANTISER = "3"


def write_video(path: Path, frames: Iterable[np.ndarray], rate: int = 25) -> None:
    """MPEG-4, in the container that the suffix names, from (height, width, 3) RGB frames of even size."""
    remaining = iter(frames)
    first = next(remaining)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate, {"qmin": QUANTISER, "qmax": QUANTISER})
        stream.cctx.height, stream.cctx.width = first.shape[:2]
        stream.cctx.pix_fmt = "yuv420p"
        # With more threads, the bytes would depend on the machine's cores.
        stream.cctx.thread_count = 1
        for frame in chain([first], remaining):
            planes: np.ndarray = cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode())
