"""What one file is, judged by its content."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from curator.media.images import NotAnImage, image_size
from curator.media.pictures import UnreadableMedia
from curator.media.video import scan_video
from curator.project.records import Kind

LFS_POINTER = b"version https://git-lfs"


@dataclass(frozen=True)
class Probe:
    kind: Kind
    sha256: str
    width: int
    height: int
    times: list[float] = field(default_factory=list)
    checksums: list[int] = field(default_factory=list)
    stated_frames: int = 0
    """What a video's header claims; 0 if it does not say."""


def probe_file(path: Path) -> Probe:
    digest = file_hash(path)
    if digest == hashlib.sha256().hexdigest():
        raise UnreadableMedia("it is empty")
    try:
        return Probe("images", digest, *image_size(path))
    except NotAnImage:
        with path.open("rb") as file:
            if file.read(len(LFS_POINTER)) == LFS_POINTER:
                raise UnreadableMedia("it is a Git LFS pointer. Fetch the file with `git lfs pull`") from None
        return Probe("video", digest, **vars(scan_video(path)))


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UnreadableMedia(f"it cannot be opened ({error.strerror})") from error


def content_hash(file_hashes: Sequence[str]) -> str:
    """One file's SHA-256, or for a sequence the SHA-256 of its files' hashes in order."""
    if len(file_hashes) == 1:
        return file_hashes[0]
    return hashlib.sha256("".join(file_hashes).encode()).hexdigest()
