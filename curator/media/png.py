"""A PNG's size, proved by its checksums. That costs far less than decoding it, or than opening it with Pillow."""

import struct
import zlib

from curator.media.pictures import UnreadableMedia, refuse_if_too_large

START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
SIGNATURE_BYTES = 8
DEPTHS_OF_COLOUR_TYPES = {0: (1, 2, 4, 8, 16), 2: (8, 16), 3: (1, 2, 4, 8), 4: (8, 16), 6: (8, 16)}


def png_size(content: bytes) -> tuple[int, int] | None:
    """The width and height. None for another format, and for a PNG that its EXIF may turn."""
    if not content.startswith(START):
        return None
    view, place, kind, has_pixels = memoryview(content), SIGNATURE_BYTES, b"", False
    try:
        width, height, depth, colour_type = struct.unpack_from(">IIBB", content, len(START))
        refuse_if_too_large(width, height)
        while kind != b"IEND":
            length, kind = struct.unpack_from(">I4s", content, place)
            end = place + 8 + length
            if kind == b"eXIf" or (kind == b"tEXt" and content.startswith(b"exif\0", place + 8)):
                return None
            if kind != b"IEND" and (zlib.crc32(view[place + 4 : end]),) != struct.unpack_from(
                ">I", content, end
            ):
                raise UnreadableMedia("the image is damaged (a checksum is wrong)")
            place, has_pixels = end + 4, has_pixels or kind == b"IDAT"
    except struct.error as error:
        raise UnreadableMedia("the image is damaged (it is cut short)") from error
    if not (has_pixels and width and height and depth in DEPTHS_OF_COLOUR_TYPES.get(colour_type, ())):
        raise UnreadableMedia("the image is damaged (it describes no pixels)")
    return width, height
