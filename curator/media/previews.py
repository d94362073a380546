"""JPEG frames for the player, packed many to a file and cached."""

import hashlib
import struct
import zlib
from collections.abc import Sequence
from contextlib import suppress

from curator.media.frames import read_frames
from curator.media.pictures import as_jpeg, shrunk
from curator.project.cache import note_use, note_written
from curator.project.files import write_bytes
from curator.project.folder import Project
from curator.project.records import Footage, View

LONGEST_SIDE = 960
CHECKSUM_BYTES = 4


def preview_pack(project: Project, footage: Footage, view: View, numbers: Sequence[int]) -> bytes:
    """For each frame: its number and its JPEG's length as little-endian 32-bit integers, then the JPEG."""
    which = hashlib.sha256(repr(list(numbers)).encode()).hexdigest()[:16]
    cached = project.cache / "previews" / f"{footage.content_hash}-{view.rotation}-{which}"
    with suppress(OSError):
        note_use(cached)
        stored = cached.read_bytes()
        if (pack := stored[CHECKSUM_BYTES:]) and stored.startswith(_checksum(pack)):
            return pack
    jpegs = (as_jpeg(shrunk(frame, LONGEST_SIDE)) for frame in read_frames(footage, view, numbers))
    pack = b"".join(struct.pack("<II", n, len(jpeg)) + jpeg for n, jpeg in zip(numbers, jpegs, strict=True))
    with suppress(OSError):  # A full disk must not stop people from seeing frames.
        write_bytes(cached, _checksum(pack) + pack)
        note_written(project, len(pack))
    return pack


def _checksum(pack: bytes) -> bytes:
    return zlib.crc32(pack).to_bytes(CHECKSUM_BYTES)
