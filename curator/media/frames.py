"""The one way to a clip's pixels. The player, the tracker, training and export all come through here."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from curator.media.images import image_size, read_image
from curator.media.pictures import Picture, UnreadableMedia, resized, turn_clockwise
from curator.media.probe import content_hash, file_hash
from curator.media.video import read_video
from curator.project.records import Footage, View


def read_frames(
    footage: Footage, view: View, numbers: Sequence[int] | None = None, *, grey: bool = False
) -> Generator[Picture]:
    """The upright frames with these ascending numbers, or all of them."""
    _refuse_if_changed(footage)
    numbers = range(footage.n_frames) if numbers is None else numbers
    if any(before > after for before, after in pairwise([0, *numbers, footage.n_frames - 1])):
        raise ValueError(f"Frame numbers must ascend, from 0 to {footage.n_frames - 1}.")
    if footage.kind == "video":
        with _naming(footage.root / footage.files[0]) as path:
            for picture in read_video(path, numbers, footage.times, footage.checksums, grey=grey):
                yield turn_clockwise(picture, view.rotation)
    else:
        for number in numbers:
            with _naming(footage.root / footage.files[number]) as path:
                picture = read_image(path, grey=grey)
            if number:
                # Landmarks and crops take a clip to have one size, and files of a sequence can differ.
                picture = resized(
                    picture, *_remembered_size(footage.root / footage.files[0], footage.content_hash)
                )
            yield turn_clockwise(picture, view.rotation)


def read_frame(footage: Footage, view: View, number: int, *, grey: bool = False) -> Picture:
    (picture,) = read_frames(footage, view, [number], grey=grey)
    return picture


def _refuse_if_changed(footage: Footage) -> None:
    """Marks, tracks and sets describe the content that was indexed, and no other."""
    hashes = [_current_hash(f"{footage.root}{os.sep}{file}") for file in footage.files]
    if content_hash(hashes) != footage.content_hash:
        raise UnreadableMedia(
            f"{footage.root / footage.files[0]} has changed since it was indexed. Index its dataset again."
        )


def _current_hash(path: str) -> str:
    """By name, since this runs for every file of a sequence, and a Path costs as much as a small file."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError as error:
        raise UnreadableMedia(
            f"{path} cannot be read: it is not there. "
            "If the dataset moved, index it at its new place under the same name."
        ) from error
    return _remembered_hash(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=65_536)
def _remembered_hash(path: str, *stamp: int) -> str:
    with _naming(path):
        return file_hash(path)


@lru_cache(maxsize=65_536)
def _remembered_size(path: Path, clip_hash: str) -> tuple[int, int]:
    with _naming(path):
        return image_size(path, path.read_bytes())


@contextmanager
def _naming[Named: (Path, str)](path: Named) -> Iterator[Named]:
    try:
        yield path
    except UnreadableMedia as error:
        raise UnreadableMedia(f"{path} cannot be read: {error}.") from error
