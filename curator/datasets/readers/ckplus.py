"""CK+: `S005_001_00000011.png`, from neutral to peak, with `…_emotion.txt` for the labelled sequences."""

import re
from collections import defaultdict
from collections.abc import Iterator

from curator.datasets.listing import Listing, folder_of, name_of
from curator.datasets.named import NamedClip, read_side_file, unreadable_side_file
from curator.project.records import Finding

FRAME = re.compile(r"(S\d{3}_\d{3})_(\d{8})\.\w+", re.IGNORECASE)
EMOTION_FILE = re.compile(r"(S\d{3}_\d{3})_\d{8}_emotion\.txt", re.IGNORECASE)
EMOTIONS: dict[float, str] = dict(
    enumerate(["neutral", "anger", "contempt", "disgust", "fear", "happiness", "sadness", "surprise"])
)


def read_ckplus(listing: Listing) -> Iterator[NamedClip | Finding]:
    labels = {}
    for file in listing.files:
        if match := EMOTION_FILE.fullmatch(name_of(file)):
            try:
                labels[match[1].upper()] = _emotion(read_side_file(listing.root / file))
            except (OSError, ValueError) as error:
                yield unreadable_side_file(file, error)

    sequences = defaultdict(list)
    for file in listing.media:
        if match := FRAME.fullmatch(name_of(file)):
            sequences[match[1].upper(), folder_of(file)].append((int(match[2]), file))
    for (name, _), frames in sequences.items():
        frames.sort()
        yield NamedClip(
            name,
            [file for _, file in frames],
            subject=name[:4],
            label=labels.get(name),
            frame_numbers=[number for number, _ in frames],
            ends_at_peak=True,
            has_neutral=frames[0][0] <= 1,  # Repacks keep only the last frames.
        )


def _emotion(content: bytes) -> str:
    code = float(content.decode("utf-8-sig"))
    if code not in EMOTIONS:
        raise ValueError(f"it holds {code:g}, and the emotion codes are 0 to 7")
    return EMOTIONS[code]
