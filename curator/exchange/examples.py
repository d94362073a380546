"""What every export format is given: a set's rows as pictures, one after another."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from curator.media.pictures import Picture
from curator.project.errors import CuratorError
from curator.project.executor import core_count, in_threads
from curator.sets.rendering import render, window_frames
from curator.sets.samples import Sample
from curator.sets.store import SampleSet, Use
from curator.sets.variants import Variant
from fer_models.inputs import Floats, Window

SIZES = range(16, 2049)
FRAMES = range(1, 33)
SAMPLES_AHEAD_PER_CORE = 12
EVERY_PART = "samples"
"""The part of a row that belongs to no one split."""


@dataclass(frozen=True)
class Example:
    part: str
    sample: Sample
    variant: int
    repeat: int
    """Balancing can use an original more than once."""
    frames: list[int]
    pictures: list[bytes]
    """One a frame, as the format encodes them."""
    shape: tuple[int, ...]
    """Of one picture."""
    points: Floats
    """(frames, 68, 2), in the pictures' pixels."""

    def ids(self) -> dict[str, str | int | None]:
        sample = self.sample
        named = {"subject": sample.subject, "clip_id": sample.clip_id, "sample_id": sample.sample_id}
        return {**named, "variant": self.variant, "part": self.part}


@dataclass(frozen=True)
class Contents:
    """What a writer must know before the first example."""

    count: int
    labels: Sequence[str]
    frames: int
    landmarks: bool


def refuse_odd_window(window: Window) -> None:
    if window.size is not None and window.size not in SIZES:
        raise CuratorError(f"The size must be from {SIZES[0]} to {SIZES[-1]} pixels, not {window.size}.")
    if window.frames not in FRAMES:
        raise CuratorError(f"A window has from {FRAMES[0]} to {FRAMES[-1]} frames, not {window.frames}.")


def rows_of(sample_set: SampleSet, split: int | None) -> pd.DataFrame:
    """`part`, `sample_id` and `variant` of one split, or with None of every distinct sample and variant."""
    splits = sample_set.splits()
    if split is None:
        return splits[["sample_id", "variant"]].drop_duplicates().assign(part=EVERY_PART)
    if split not in range(n_splits := sample_set.summary.folds):
        raise CuratorError(f"The set {sample_set.name} has splits 0 to {n_splits - 1}, not {split}.")
    return splits[splits["split"] == split]


def examples_of(
    rows: pd.DataFrame,
    samples: Mapping[str, Sample],
    variants: Mapping[Use, Variant],
    window: Window,
    encode: Callable[[Picture], bytes],
) -> Iterator[Example]:
    """In the order of their ids, however many cores share the work."""
    rows = rows.sort_values(["sample_id", "variant"])
    repeats = rows.groupby(["sample_id", "variant"]).cumcount()
    uses: dict[str, list[tuple[str, int, int]]] = {}
    for row, repeat in zip(rows.itertuples(), repeats, strict=True):
        uses.setdefault(row.sample_id, []).append((row.part, row.variant, repeat))

    def rendered(sample_id: str) -> tuple[str, list[Example]]:
        sample, numbers = samples[sample_id], sorted({number for _, number, _ in uses[sample_id]})
        faces = render(sample, [variants[sample_id, number] for number in numbers], window)
        made = {
            number: ([encode(picture) for picture in pictures], pictures.shape[1:], points)
            for number, pictures, points in zip(numbers, faces.images, faces.points, strict=True)
        }
        frames = window_frames(sample, window)
        return sample_id, [Example(part, sample, n, k, frames, *made[n]) for part, n, k in uses[sample_id]]

    waiting = iter(uses)
    while batch := list(islice(waiting, SAMPLES_AHEAD_PER_CORE * core_count())):
        done = dict(in_threads(rendered, batch))
        for sample_id in batch:
            yield from done.pop(sample_id)
