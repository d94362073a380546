"""Oulu-CASIA: `VL/Strong/P001/Anger/000.jpeg`, for camera, light, person and label, from neutral to peak."""

import re
from collections import defaultdict
from collections.abc import Iterator

from curator.datasets.listing import Listing, folder_of
from curator.datasets.named import NamedClip
from curator.project.labels import canonical_label

# People often keep one camera and light, and drop the folders above it.
FRAME = re.compile(
    r"(?:^|/)(?:(?P<camera>VL|NI)(?:_\w+)?/)?(?:(?P<light>Strong|Weak|Dark)/)?(?P<subject>P\d{3})/"
    r"(?P<label>Anger|Disgust|Fear|Happiness|Sadness|Surprise)/(?P<frame>\d{3})\.\w+$",
    re.IGNORECASE,
)


def read_oulu(listing: Listing) -> Iterator[NamedClip]:
    sequences = defaultdict(list)
    for file in listing.media:
        if match := FRAME.search(file):
            sequences[folder_of(file)].append(match)
    for frames in sequences.values():
        first = frames[0].groupdict("")
        details = {"camera": first["camera"].upper(), "light": first["light"].title()}
        subject = first["subject"].upper()
        yield NamedClip(
            "_".join(filter(None, [*details.values(), subject, first["label"].title()])),
            [frame.string for frame in frames],
            subject,
            canonical_label(first["label"]),
            frame_numbers=[int(frame["frame"]) for frame in frames],
            ends_at_peak=True,
            has_neutral=int(first["frame"]) <= 1,
            details={name: value for name, value in details.items() if value},
        )
