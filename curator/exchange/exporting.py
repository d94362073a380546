"""Writing a set's pictures out of the project."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from curator.exchange.datasheet import DATASHEET, datasheet, export_section
from curator.exchange.destinations import folder_for, unused_place
from curator.exchange.examples import Contents, Example, examples_of, refuse_odd_window, rows_of
from curator.exchange.imagefolder import write_imagefolder
from curator.exchange.npz import write_npz
from curator.exchange.parquet import write_parquet_export
from curator.exchange.provenance import provenance_of
from curator.exchange.sheets import as_csv
from curator.media.pictures import Picture
from curator.media.png import as_png
from curator.project.database import query_batches
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.leftovers import moved_into
from curator.project.progress import Progress, silent
from curator.sets.samples import Sample
from curator.sets.store import SampleSet, open_set
from fer_models.inputs import Crop, Spacing, Window

FACE_SIZE = 224
SPLITS_TABLE = "splits.csv"


@dataclass(frozen=True)
class Format:
    noun: str
    write: Callable[[Iterable[Example], Contents, Path], None]
    suffix: str = ""
    encode: Callable[[Picture], bytes] = as_png
    needs_one_size: bool = False


WRITERS = {
    "imagefolder": Format("image folder", write_imagefolder),
    "parquet": Format("Parquet dataset", write_parquet_export, ".parquet"),
    "npz": Format("NPZ dataset", write_npz, ".npz", np.ndarray.tobytes, needs_one_size=True),
}


@dataclass(frozen=True)
class Exported:
    path: Path
    format: str
    samples: int
    images: int
    split: int | None
    datasheet: Path | None
    """None inside an archive."""


def export_set(
    project: Project,
    name: str,
    out: Path | str,
    *,
    format: str | None = None,
    split: int | None = 0,
    frames: int = 1,
    spacing: Spacing = "consecutive",
    crop: Crop = "face",
    size: int | None = None,
    grey: bool = False,
    landmarks: bool = False,
    progress: Progress = silent,
) -> Exported:
    """Writes one split, or with `split=None` every distinct sample and variant and a table of the splits.

    `out` is a folder or a `.zip` with an entry for each part, or one `.parquet` or `.npz` file for all parts.
    """
    sample_set, out = open_set(project, name), unused_place(project, out)
    format = _format(format, out)
    writer = WRITERS[format]
    size = FACE_SIZE if size is None and crop == "face" else size
    window = Window(size=size, frames=frames, spacing=spacing, crop=crop, grey=grey)
    refuse_odd_window(window)
    rows, samples = rows_of(sample_set, split), _outlines(sample_set)
    if writer.needs_one_size and window.size is None:
        _refuse_mixed_sizes(samples.values(), writer)

    section = export_section(writer.noun, rows, samples, split, window, landmarks)
    texts = {DATASHEET: datasheet(sample_set, list(samples.values()), provenance_of(sample_set), section)}
    if split is None:
        texts[SPLITS_TABLE] = as_csv(sample_set.splits().drop(columns="set_name"))
    written = count(1)

    def examples(part: pd.DataFrame) -> Iterator[Example]:
        for example in examples_of(part, sample_set, window, writer.encode):
            yield example
            progress("Exporting", next(written), len(rows))

    def write(part: pd.DataFrame, path: Path) -> None:
        writer.write(examples(part), Contents(len(part), sample_set.summary.labels, frames, landmarks), path)

    sheet: Path | None
    if writer.suffix and out.suffix.lower() == writer.suffix and not out.is_dir():
        beside = {file: unused_place(project, f"{out}.{file}") for file in texts}
        with moved_into(out.parent) as folder:
            write(rows, folder / out.name)
            for file, text in texts.items():
                (folder / beside[file].name).write_bytes(text.encode())
        sheet = beside[DATASHEET]
    else:
        with folder_for(out) as folder:
            for part, part_rows in rows.groupby("part"):
                write(part_rows, folder / f"{part}{writer.suffix}")
            for file, text in texts.items():
                (folder / file).write_bytes(text.encode())
        sheet = out / DATASHEET if out.is_dir() else None
    return Exported(out, format, len(rows), len(rows) * frames, split, sheet)


def _outlines(sample_set: SampleSet) -> dict[str, Any]:
    """What the datasheet asks of each sample, without its landmarks."""
    sql = """SELECT sample_id, dataset, subject, label, label_source, frames_source, width, height
             FROM samples WHERE set_name = ? ORDER BY clip_id"""
    batches = query_batches(sample_set.project, sql, [sample_set.name])
    return {row["sample_id"]: SimpleNamespace(**row) for batch in batches for row in batch.to_pylist()}


def _format(asked: str | None, out: Path) -> str:
    by_name = next(
        (name for name, writer in WRITERS.items() if writer.suffix == out.suffix.lower() != ""), None
    )
    if asked is not None and asked not in WRITERS:
        raise CuratorError(f"There is no format called {asked!r}. The formats are {', '.join(WRITERS)}.")
    if asked and by_name and asked != by_name:
        raise CuratorError(
            f"{out.name} is named as {by_name}, and the format is {asked}. Change one of them."
        )
    return asked or by_name or "imagefolder"


def _refuse_mixed_sizes(samples: Iterable[Sample], writer: Format) -> None:
    sizes = sorted({f"{sample.width}×{sample.height}" for sample in samples})
    if len(sizes) > 1:
        raise CuratorError(
            f"The frames have several sizes, such as {sizes[0]} and {sizes[-1]}, and the {writer.noun} "
            "holds one. Give a --size, or choose another format."
        )
