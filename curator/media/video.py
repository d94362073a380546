"""Video, through PyAV. Frame N is the Nth frame that decodes from the start."""

import math
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorRange, VideoReformatter

from curator.media.pictures import (
    MAX_PIXELS,
    Picture,
    UnreadableMedia,
    deinterlaced,
    refuse_if_too_large,
    resized,
    turn_clockwise,
)

MAX_FRAMES = 2_000_000
FALLBACK_RATE = 25
SLACK_S = 0.5
"""Sound may run on after the pictures, and counts towards a file's stated length."""
WORTH_A_SEEK = 120
SEEK_LEADS_S = (0.0, 2.0, 12.0)
"""Some containers land past the key frame that a frame needs, so a seek is tried again from earlier."""
PLANAR_YUV = {"yuv411p", "yuv420p", "yuv422p", "yuv444p"}
FIRST_FIELD_ROW = {2: 0, 3: 1, 4: 0, 5: 1}
"""For FFmpeg's interlaced field orders (TT, BB, TB, BT), the first row of the field that is kept."""

# FFmpeg would show a text file as a video, and follow a playlist to other files.
NOT_VIDEO = {"tty", "bin", "xbin", "adf", "idf", "hls", "dash", "concat"}
_DECODING = {"max_pixels": str(MAX_PIXELS)}
"""FFmpeg decodes as it opens a file, and a later frame may be larger than the first."""


@dataclass(frozen=True)
class VideoScan:
    width: int
    height: int
    times: list[float]
    checksums: list[int]
    stated_frames: int


def scan_video(path: Path) -> VideoScan:
    """Decodes every frame, because headers lie about how many there are.

    Its packets are counted first, which refuses too long a video in seconds instead of hours.
    """
    times: list[float] = []
    checksums: list[int] = []
    if path.stat().st_size > MAX_FRAMES:  # A frame takes at least a byte.
        with _opened(path) as container:
            _refuse_if_too_long(
                sum(
                    1
                    for _ in islice((packet for packet in _packets(container) if packet.size), MAX_FRAMES + 1)
                )
            )
    with _opened(path) as container:
        stated_frames = min(_stream(container).frames, MAX_FRAMES)
        stated_s = _stated_seconds(container)
        step = 1 / float(_stream(container).guessed_rate or FALLBACK_RATE)
        for frame in _decoded(container):
            stamp = _seconds(frame)
            if not times:
                height, width = _Upright(container, frame, grey=True).picture(frame).shape
                origin = stamp or 0.0
                times.append(0.0)
            elif stamp is not None and stamp - origin > times[-1]:
                times.append(stamp - origin)
            else:
                times.append(times[-1] + step)
            checksums.append(_checksum(frame))
            _refuse_if_too_long(len(times))
    if not times:
        raise UnreadableMedia("no frame of it can be decoded")
    if not stated_frames and stated_s > (decoded_s := times[-1] + step) + SLACK_S:
        stated_frames = min(round(len(times) * stated_s / decoded_s), MAX_FRAMES)
    return VideoScan(width, height, times, checksums, stated_frames)


def stored_shape(path: Path) -> tuple[int, float]:
    """The clockwise turn that the file asks for, and its pixels' width as a share of their height."""
    with _opened(path) as container:
        first = next(_decoded(container), None)
        return _display_turn(first)[0] if first else 0, float(_stream(container).sample_aspect_ratio or 1)


def read_video(
    path: Path, numbers: Sequence[int], times: Sequence[float], checksums: Sequence[int], *, grey: bool
) -> Iterator[Picture]:
    """The frames with these ascending numbers, as a video player shows them.

    A seek can land on the wrong frame, or on one decoded without its references. So a frame reached by
    seeking must have the checksum that it had when the video was decoded in order.
    """
    done = 0
    for may_seek in (True, False):
        with _opened(path) as container, closing(_Cursor(container, times, checksums, may_seek)) as cursor:
            upright = _Upright(container, cursor.frame, grey=grey)
            for number in numbers[done:]:
                if (frame := cursor.go_to(number)) is None:
                    break
                yield upright.picture(frame)
                done += 1
            else:
                return
    raise UnreadableMedia(f"it ends before frame {numbers[done]}")


class _Cursor:
    """Moves forward through a video, and counts frames."""

    def __init__(
        self, container: InputContainer, times: Sequence[float], checksums: Sequence[int], may_seek: bool
    ) -> None:
        self._container, self._times, self._checksums = container, times, checksums
        self._frames = _decoded(container)
        first = next(self._frames, None)
        if first is None:
            raise UnreadableMedia("no frame of it can be decoded")
        self.frame, self._number = first, 0
        self._origin = _seconds(first) if may_seek else None
        self._has_sought = False

    def go_to(self, number: int) -> av.VideoFrame | None:
        if self._origin is not None and number - self._number > WORTH_A_SEEK:
            return self._seek(number, self._origin + self._times[number])
        while self._number < number:
            frame = next(self._frames, None)
            if frame is None:
                return None
            self.frame, self._number = frame, self._number + 1
        return None if self._has_sought and _checksum(self.frame) != self._checksums[number] else self.frame

    def close(self) -> None:
        del self._frames

    def _seek(self, number: int, stamp: float) -> av.VideoFrame | None:
        self._has_sought = True
        for lead in SEEK_LEADS_S:
            try:
                self._container.seek(int((stamp - lead) * av.time_base))
            except av.FFmpegError:
                return None
            self._frames = _decoded(self._container)
            frame = next(dropwhile(lambda early: (_seconds(early) or 0) < stamp - 1e-4, self._frames), None)
            if (
                frame
                and abs((_seconds(frame) or 0) - stamp) < 1e-4
                and _checksum(frame) == self._checksums[number]
            ):
                self.frame, self._number = frame, number
                return frame
        return None


class _Upright:
    """PyAV applies neither the rotation flag nor the shape of the pixels, and does not deinterlace."""

    def __init__(self, container: InputContainer, first: av.VideoFrame, *, grey: bool) -> None:
        self._width = round(first.width * (_stream(container).sample_aspect_ratio or 1))
        self._height = first.height
        refuse_if_too_large(self._width, self._height)
        self._clockwise, self._mirrored = _display_turn(first)
        self._field_order = _stream(container).codec_context.field_order
        self._format = "gray" if grey else "rgb24"
        self._reformatter = VideoReformatter()

    def picture(self, frame: av.VideoFrame) -> Picture:
        if (
            self._format == "gray"
            and frame.format.name in PLANAR_YUV
            and frame.color_range != ColorRange.JPEG
        ):
            # Stretches 16–235 to 0–255, as FFmpeg does, in a quarter of its time.
            luma = _first_plane(frame)
            pixels = cv2.addWeighted(luma, 255 / 219, luma, 0, -16 * 255 / 219)
        else:
            pixels = self._reformatter.reformat(frame, format=self._format, threads=1).to_ndarray()
        picture = np.asarray(pixels, np.uint8)
        if frame.interlaced_frame or self._field_order in FIRST_FIELD_ROW:
            picture = deinterlaced(picture, FIRST_FIELD_ROW.get(self._field_order, 0))
        picture = resized(picture, self._width, self._height)
        return turn_clockwise(picture[::-1] if self._mirrored else picture, self._clockwise)


def _display_turn(frame: av.VideoFrame) -> tuple[int, bool]:
    """Degrees clockwise, and whether the picture is first flipped top to bottom, as by some front cameras."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return 0, False
    (a, b, _), (c, d, _), _ = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3).tolist()
    return round(math.degrees(math.atan2(b, a)) / 90) % 4 * 90, a * d < b * c


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    options = {"protocol_whitelist": "file", "pattern_type": "none", **_DECODING}
    try:
        with av.open(str(path.absolute()), "r", options=options) as container:
            if not container.streams.video or container.format.name in NOT_VIDEO:
                raise UnreadableMedia("it holds no pictures")
            if (decoder := _stream(container).codec_context) is None:
                raise UnreadableMedia("FFmpeg has no decoder for its codec")
            # With several threads, what a damaged stream decodes to can differ from run to run.
            decoder.thread_count = 1
            refuse_if_too_large(decoder.width, decoder.height)
            decoder.options = dict(_DECODING)
            yield container
    except av.FFmpegError as error:
        raise UnreadableMedia(f"it is neither an image nor a video ({error.strerror})") from error


def _refuse_if_too_long(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise UnreadableMedia(f"it is past the limit of {MAX_FRAMES:,} frames")


def _stream(container: InputContainer) -> av.VideoStream:
    stream = container.streams.best("video")
    assert isinstance(stream, av.VideoStream)
    return stream


def _stated_seconds(container: InputContainer) -> float:
    """Matroska, WebM and FLV state no frame count, only a length. 0 for other containers."""
    if container.format.name not in ("matroska,webm", "flv"):
        return 0.0
    return ((container.duration or 0) - (container.start_time or 0)) / av.time_base


def _packets(container: InputContainer) -> Iterator[av.Packet]:
    """Stops where the container is damaged."""
    with suppress(av.InvalidDataError, av.EOFError):
        yield from container.demux(_stream(container))


def _decoded(container: InputContainer) -> Iterator[av.VideoFrame]:
    """Like FFmpeg's own player, goes on past a damaged packet."""
    stream = _stream(container)
    for packet in _packets(container):
        with suppress(av.FFmpegError):
            yield from stream.decode(packet)


def _seconds(frame: av.VideoFrame) -> float | None:
    if frame.best_effort_timestamp is None or frame.time_base is None:
        return None
    return float(frame.best_effort_timestamp * frame.time_base)


def _checksum(frame: av.VideoFrame) -> int:
    return zlib.crc32(_first_plane(frame)[::4].tobytes())


def _first_plane(frame: av.VideoFrame) -> Picture:
    plane = frame.planes[0]
    rows = np.frombuffer(plane, np.uint8).reshape(-1, abs(plane.line_size))
    return rows[: plane.height, : plane.width]
