"""What one file is, judged by its content."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from curator.media.images import NotAnImage, image_size
from curator.media.pictures import UnreadableMedia
from curator.media.video import scan_video
from curator.project.records import Kind

LFS_POINTER = b"version https://git-lfs"
READ_AT_ONCE = 8_000_000
"""In bytes. A larger file is never held in memory."""


class Probe(NamedTuple):
    """A tuple, since a dataset has one for each file, and they pass between processes."""

    kind: Kind
    sha256: str
    width: int
    height: int
    times: Sequence[float] = ()
    checksums: Sequence[int] = ()
    stated_frames: int = 0
    """What a video's header claims; 0 if it does not say."""


def probe_file(path: Path | str) -> Probe:
    digest, content = _hashed(path)
    if content == b"":
        raise UnreadableMedia("it is empty")
    if content and content.startswith(LFS_POINTER):
        raise UnreadableMedia("it is a Git LFS pointer. Fetch the file with `git lfs pull`")
    try:
        return Probe("images", digest, *image_size(path, content))
    except NotAnImage:
        return Probe("video", digest, **vars(scan_video(Path(path))))


def probe_each(root: Path, files: Sequence[str]) -> dict[str, Probe | str]:
    """Each file's probe, or why it cannot be read. It imports little, so that workers start quickly."""
    results: dict[str, Probe | str] = {}
    for file in files:
        try:
            results[file] = probe_file(f"{root}/{file}")
        except UnreadableMedia as error:
            results[file] = str(error)
    return results


def file_hash(path: Path | str) -> str:
    return _hashed(path)[0]


def _hashed(path: Path | str) -> tuple[str, bytes | None]:
    """The file's SHA-256, and its content unless that is large."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as a small image)
            if os.fstat(file.fileno()).st_size > READ_AT_ONCE:
                return hashlib.file_digest(file, "sha256").hexdigest(), None
            content = file.readall()
    except OSError as error:
        raise UnreadableMedia(f"it cannot be opened ({error.strerror})") from error
    return hashlib.sha256(content).hexdigest(), content


def content_hash(file_hashes: Sequence[str]) -> str:
    """One file's SHA-256, or for a sequence the SHA-256 of its files' hashes in order."""
    if len(file_hashes) == 1:
        return file_hashes[0]
    return hashlib.sha256("".join(file_hashes).encode()).hexdigest()
