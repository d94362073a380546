"""GEMEP-FERA: `train_001/train_001.avi`, with action units in `…-au.dat` or an emotion in a text file."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from curator.datasets.listing import Listing, folder_of, name_of, without_extension
from curator.datasets.named import NamedClip, read_side_file, unreadable_side_file
from curator.project.labels import canonical_label
from curator.project.records import Finding

CLIP = re.compile(r"(train|test)_(\d{3})", re.IGNORECASE)
EMOTION_WORD = re.compile(r"(?<![a-z])(anger|fear|joy|relief|sadness)(?![a-z])")
LAST_CLIP_OF_EACH_ACTOR = (18, 32, 41, 56, 63, 79, 87)
"""In the action-unit training set only. The emotion set numbers its clips differently."""


def read_fera(listing: Listing) -> Iterator[NamedClip | Finding]:
    side_files = defaultdict(list)
    for file in listing.files:
        owner = CLIP.match(name_of(file)) or CLIP.fullmatch(name_of(folder_of(file)))
        if owner and file.lower().endswith((".txt", ".dat")):
            side_files[folder_of(file), owner[0].lower()].append(file)

    for file in listing.media:
        if match := CLIP.fullmatch(name_of(without_extension(file))):
            name = match[0].lower()
            beside = side_files[folder_of(file), name]
            texts = [side_file for side_file in beside if not side_file.lower().endswith("-au.dat")]
            words: set[str] = set()
            for text in texts:
                try:
                    words.update(EMOTION_WORD.findall(read_side_file(listing.root / text).decode().lower()))
                except (OSError, ValueError) as error:
                    yield unreadable_side_file(text, error)
            if len(words) > 1:
                message = f"The files beside {file} name {' and '.join(sorted(words))}, so it has no label."
                yield Finding("label-conflict", "error", message, file)
            in_action_unit_set = name.startswith("train") and len(beside) > len(texts) and not words
            yield NamedClip(
                name,
                [file],
                subject=_actor(int(match[2])) if in_action_unit_set else None,
                label=canonical_label(words.pop()) if len(words) == 1 else None,
                has_neutral=False,
            )


def _actor(number: int) -> str | None:
    if not 1 <= number <= LAST_CLIP_OF_EACH_ACTOR[-1]:
        return None
    return f"actor{bisect_left(LAST_CLIP_OF_EACH_ACTOR, number) + 1}"
