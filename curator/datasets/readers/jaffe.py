"""JAFFE: stills called `KA.AN1.39.tiff`, for person, expression with take, and serial number."""

import re
from collections.abc import Iterator

from curator.datasets.listing import Listing, name_of
from curator.datasets.named import NamedClip
from curator.project.labels import canonical_label

# Repacks add prefixes and change the extension.
STILL = re.compile(r"(([A-Z]{2})\.(AN|DI|FE|HA|NE|SA|SU)\d\.\d+)\.", re.IGNORECASE)


def read_jaffe(listing: Listing) -> Iterator[NamedClip]:
    for file in listing.media:
        if match := STILL.search(name_of(file)):
            yield NamedClip(match[1].upper(), [file], match[2].upper(), canonical_label(match[3]))
