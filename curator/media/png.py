"""Plain PNGs, of which datasets hold very many. Pillow would take longer to measure, read or write one."""

import struct
import zlib

import av
import numpy as np
from isal import isal_zlib

from curator.media.pictures import Picture, UnreadableMedia, refuse_if_too_large

START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
SIGNATURE_BYTES = 8
DEPTHS_OF_COLOUR_TYPES = {0: (1, 2, 4, 8, 16), 2: (8, 16), 3: (1, 2, 4, 8), 4: (8, 16), 6: (8, 16)}
EIGHT_BIT_GREY = b"\x08\x00"
FILTER_UP = 2
TEXTS = (b"tEXt", b"zTXt", b"iTXt")
TEXTS_THAT_MAY_TURN = (b"exif\0", b"Raw profile type exif\0", b"XML:com.adobe.xmp\0")


def png_size(content: bytes) -> tuple[int, int] | None:
    """The width and height. None for another format, and for a PNG that may be turned or cut out."""
    if not content.startswith(START):
        return None
    view, place, kind, has_pixels = memoryview(content), SIGNATURE_BYTES, b"", False
    try:
        width, height, depth, colour_type = struct.unpack_from(">IIBB", content, len(START))
        refuse_if_too_large(width, height)
        while kind != b"IEND":
            length, kind = struct.unpack_from(">I4s", content, place)
            end = place + 8 + length
            if kind in (b"eXIf", b"tRNS") or (
                kind in TEXTS and content.startswith(TEXTS_THAT_MAY_TURN, place + 8)
            ):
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


def grey_png(content: bytes) -> Picture | None:
    """The pixels, if it is a plain grey one like CK+'s. FFmpeg decodes those a quarter quicker than Pillow."""
    if not (content.startswith(EIGHT_BIT_GREY, len(START) + 8) and png_size(content)):
        return None
    decoder = av.CodecContext.create("png", "r")
    decoder.thread_count = 1
    try:
        (frame,) = decoder.decode(av.Packet(content))
    except av.FFmpegError, ValueError:
        return None  # It also refuses a bad colour profile, which Pillow reads past.
    return np.ascontiguousarray(frame.to_ndarray(), np.uint8)


def as_png(picture: Picture) -> bytes:
    """ISA-L compresses a face four times as fast as OpenCV's encoder does, and a little smaller."""
    height, width = picture.shape[:2]
    header = struct.pack(">IIBB3x", width, height, 8, 2 if picture.ndim == 3 else 0)
    rows = np.diff(picture.reshape(height, -1), axis=0, prepend=np.uint8(0))
    pixels = isal_zlib.compress(np.insert(rows, 0, FILTER_UP, axis=1).tobytes(), 1)
    return START[:SIGNATURE_BYTES] + _chunk(b"IHDR" + header) + _chunk(b"IDAT" + pixels) + _chunk(b"IEND")


def _chunk(kind_and_data: bytes) -> bytes:
    checksum = zlib.crc32(kind_and_data)
    return struct.pack(">I", len(kind_and_data) - 4) + kind_and_data + struct.pack(">I", checksum)
