"""CK+: `S005_001_00000011.png`, from neutral to peak, with `…_emotion.txt` for the labelled sequences."""

import re
from collections import defaultdict
from collections.abc import Iterator

from curator.datasets.listing import Listing, folder_of, name_of
from curator.datasets.named import NamedClip, read_side_file, unreadable_side_file
from curator.project.records import ActionUnit, Coding, Finding

FRAME = re.compile(r"(S\d{3}_\d{3})_(\d{8})\.\w+", re.IGNORECASE)
SIDE_FILE = re.compile(r"(S\d{3}_\d{3})_\d{8}_(emotion|facs)\.txt", re.IGNORECASE)
EMOTIONS: dict[float, str] = dict(
    enumerate(["neutral", "anger", "contempt", "disgust", "fear", "happiness", "sadness", "surprise"])
)


def read_ckplus(listing: Listing) -> Iterator[NamedClip | Finding]:
    labels, units = {}, {}
    for file in listing.files:
        if match := SIDE_FILE.fullmatch(name_of(file)):
            try:
                if match[2].lower() == "emotion":
                    labels[match[1].upper()] = _emotion(read_side_file(listing.root / file))
                else:
                    units[match[1].upper()] = _action_units(read_side_file(listing.root / file))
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
            coding=Coding(action_units=units.get(name, ())),
        )


def _action_units(content: bytes) -> list[ActionUnit]:
    units = []
    for line in filter(str.strip, content.decode("utf-8-sig").splitlines()):
        numbers = [float(word) for word in line.split()]
        if len(numbers) != 2 or not all(0 <= number < 100 for number in numbers):
            raise ValueError(f"the line {line.strip()[:40]!r} is not an action unit and its intensity")
        units.append(ActionUnit(f"{numbers[0]:g}", round(numbers[1]) or None))
    return units


def _emotion(content: bytes) -> str:
    code = float(content.decode("utf-8-sig"))
    if code not in EMOTIONS:
        raise ValueError(f"it holds {code:g}, and the emotion codes are 0 to 7")
    return EMOTIONS[code]
