"""What one file is, judged by its content."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from curator.media.images import NotAnImage, image_size
from curator.media.pictures import UnreadableMedia
from curator.media.video import scan_video
from curator.project.records import Kind


@dataclass(frozen=True)
class Probe:
    kind: Kind
    sha256: str
    width: int
    height: int
    times: list[float] = field(default_factory=list)
    checksums: list[int] = field(default_factory=list)


def probe_file(path: Path) -> Probe:
    digest = file_hash(path)
    if digest == hashlib.sha256().hexdigest():
        raise UnreadableMedia("it is empty")
    try:
        return Probe("images", digest, *image_size(path))
    except NotAnImage:
        scan = scan_video(path)
        return Probe("video", digest, scan.width, scan.height, scan.times, scan.checksums)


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
