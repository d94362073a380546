"""Still images, through Pillow."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from curator.media.pictures import Picture, UnreadableMedia, refuse_if_too_large

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "PPM", "GIF", "WEBP")
EXIF_ON_ITS_SIDE = (5, 6, 7, 8)


class NotAnImage(UnreadableMedia):
    """It may still be a video."""


def image_size(path: Path) -> tuple[int, int]:
    """The upright width and height, once the file has proved whole."""
    with _opened(path) as image:
        if image.format == "GIF" and getattr(image, "is_animated", False):
            raise NotAnImage("it is animated")
        width, height = image.size
        if image.format == "PNG" and "exif" not in image.info:
            image.verify()  # Its checksums cost far less than decoding it.
            return width, height
        image.draft("L", (1, 1))
        image.load()
        # Pillow turns a TIFF by itself, and then drops the tag.
        on_its_side = image.getexif().get(ExifTags.Base.Orientation) in EXIF_ON_ITS_SIDE
        return (height, width) if on_its_side else (width, height)


def read_image(path: Path, *, grey: bool) -> Picture:
    with _opened(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):
            # Pillow would clip 16-bit values at 255, not scale them.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return np.array(image.convert("L" if grey else "RGB"))


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=FORMATS) as image:
            refuse_if_too_large(*image.size)
            yield image
    except UnidentifiedImageError as error:
        raise NotAnImage("it is not an image") from error
    except (OSError, SyntaxError, ValueError, TypeError, IndexError, Image.DecompressionBombError) as error:
        raise UnreadableMedia(f"the image is damaged ({error})") from error
