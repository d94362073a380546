"""Plain PNGs, of which datasets hold very many. Pillow would take far longer to measure one."""

import struct
import zlib

import av
import numpy as np

from curator.media.pictures import Picture, UnreadableMedia, refuse_if_too_large

START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
SIGNATURE_BYTES = 8
DEPTHS_OF_COLOUR_TYPES = {0: (1, 2, 4, 8, 16), 2: (8, 16), 3: (1, 2, 4, 8), 4: (8, 16), 6: (8, 16)}
EIGHT_BIT_GREY = b"\x08\x00"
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
