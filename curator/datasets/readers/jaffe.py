"""JAFFE: stills called `KA.AN1.39.tiff`, for person, expression with take, and serial number."""

import re
from collections.abc import Iterator

from curator.datasets.listing import Listing, name_of
from curator.datasets.named import NamedClip, read_side_file, unreadable_side_file
from curator.project.labels import canonical_label
from curator.project.records import Coding, Finding, Rating

# Repacks add prefixes and change the extension.
STILL = re.compile(r"(([A-Z]{2})\.(AN|DI|FE|HA|NE|SA|SU)\d\.\d+)\.", re.IGNORECASE)
READ_ME = re.compile(r"read_?me[^.]*(\.txt|\.md)?", re.IGNORECASE)
RATED = ("happiness", "sadness", "surprise", "anger", "disgust", "fear")
# The read-me's second table leaves out fear, so its rows are one score short of this.
RATINGS_ROW = re.compile(r"\s*\d+((?:\s+\d\.\d+){6})\s+([A-Z]{2})-([A-Z]{2}\d)\s*")


def read_jaffe(listing: Listing) -> Iterator[NamedClip | Finding]:
    stills = [(match, file) for file in listing.media if (match := STILL.search(name_of(file)))]
    ratings: dict[str, list[Rating]] = {}
    for file in listing.files if stills else []:
        if READ_ME.fullmatch(name_of(file)):
            try:
                ratings |= _ratings(read_side_file(listing.root / file))
            except (OSError, ValueError) as error:
                yield unreadable_side_file(file, error)
    for match, file in stills:
        name = match[1].upper()
        coding = Coding(ratings=ratings.get(name.rpartition(".")[0], ()))
        yield NamedClip(name, [file], match[2].upper(), canonical_label(match[3]), coding=coding)


def _ratings(read_me: bytes) -> dict[str, list[Rating]]:
    """By person and take, such as `KM.NE1`."""
    rows = filter(None, map(RATINGS_ROW.fullmatch, read_me.decode(errors="replace").splitlines()))
    return {
        f"{row[2]}.{row[3]}": list(map(Rating, RATED, map(float, row[1].split()), strict=True))
        for row in rows
    }
