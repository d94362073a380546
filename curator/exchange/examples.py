"""What every export format is given: a set's rows as pictures, one after another."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd

from curator.media.pictures import Picture
from curator.project.database import query
from curator.project.errors import CuratorError
from curator.project.executor import core_count
from curator.sets.rendering import render_pixels, window_frames
from curator.sets.samples import Sample
from curator.sets.store import SampleSet, Use
from curator.sets.variants import Variant
from fer_models.inputs import Floats, Window

SIZES = range(16, 2049)
FRAMES = range(1, 33)
SAMPLES_AHEAD_PER_CORE = 6
SAMPLES_LOADED = 8_192
EVERY_PART = "samples"
"""The part of a row that belongs to no one split."""

Uses = list[tuple[str, int, int]]
"""The part, variant and repeat of each of a sample's rows."""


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
    if split is None:
        sql = "SELECT DISTINCT sample_id, variant FROM splits WHERE set_name = ? ORDER BY ALL"
        return query(sample_set.project, sql, [sample_set.name]).to_pandas().assign(part=EVERY_PART)
    if split not in range(n_splits := sample_set.summary.folds):
        raise CuratorError(f"The set {sample_set.name} has splits 0 to {n_splits - 1}, not {split}.")
    return sample_set.splits(split)


def examples_of(
    rows: pd.DataFrame, sample_set: SampleSet, window: Window, encode: Callable[[Picture], bytes]
) -> Iterator[Example]:
    """In the order of their ids, however many cores share the work."""

    def rendered(sample: Sample, uses: Uses, variants: Mapping[Use, Variant]) -> list[Example]:
        numbers = sorted({number for _, number, _ in uses})
        images, points = render_pixels(sample, [variants[sample.sample_id, n] for n in numbers], window)
        made = {
            number: ([encode(picture) for picture in pictures], pictures.shape[1:], own)
            for number, pictures, own in zip(numbers, images, points, strict=True)
        }
        frames = window_frames(sample, window)
        return [Example(part, sample, number, repeat, frames, *made[number]) for part, number, repeat in uses]

    cores, tasks = core_count(), _tasks(rows, sample_set)
    with ThreadPoolExecutor(cores) as pool:
        for made in pool.map(lambda task: rendered(*task), tasks, buffersize=SAMPLES_AHEAD_PER_CORE * cores):
            yield from made


def _tasks(rows: pd.DataFrame, sample_set: SampleSet) -> Iterator[tuple[Sample, Uses, Mapping[Use, Variant]]]:
    """Only some samples, with their landmarks, are in memory at a time."""
    rows = rows.sort_values(["sample_id", "variant"])
    rows["repeat"] = rows.groupby(["sample_id", "variant"]).cumcount()
    for _, some in rows.groupby(rows["sample_id"].factorize()[0] // SAMPLES_LOADED):
        uses: dict[str, Uses] = {}
        for row in some.itertuples():
            uses.setdefault(row.sample_id, []).append((row.part, row.variant, row.repeat))
        variants = sample_set.variants(list(uses))
        for sample in sorted(sample_set.samples(list(uses)), key=lambda sample: sample.sample_id):
            yield sample, uses[sample.sample_id], variants
