"""A set's samples and variants as a network's features: computed once, and kept on disk for all folds and runs."""

import os
import weakref
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from curator.project.errors import CuratorError
from curator.project.executor import in_threads
from curator.project.files import written_whole
from curator.project.progress import Progress
from curator.runs.rows import Rows
from curator.sets.random_access import VariantsByRow
from curator.sets.rendering import render
from curator.sets.samples import Sample
from curator.sets.store import SampleSet
from fer_models.classifier import Classifier
from fer_models.inputs import Column, Features

MOST_LOADED_BYTES = 16_000_000
"""Of a feature's file. Reading each batch from disk would slow a small network by a twentieth."""


def write_inputs(
    folder: Path,
    sample_set: SampleSet,
    rows: Rows,
    model: Classifier,
    progress: Progress,
) -> None:
    """A file for each feature, with a row for each use."""
    uses, ids = rows.uses, rows.roster["sample_id"]
    variants = VariantsByRow(sample_set, uses.assign(sample_id=ids.array.take(uses["sample"])))
    bounds = pairwise(uses["sample"].searchsorted(np.arange(len(ids) + 1)).tolist())
    rows_of = {name: range(first, end) for name, (first, end) in zip(ids, bounds, strict=True) if first < end}

    def features_of(sample: Sample) -> tuple[int, Features]:
        own = rows_of[sample.sample_id]
        return own.start, model.features(render(sample, [variants[row] for row in own], model.window))

    used = (sample for sample in sample_set.each_sample() if sample.sample_id in rows_of)
    with written_whole(folder) as partial, ExitStack() as opened:
        partial.mkdir()
        files: dict[str, tuple[BinaryIO, int]] = {}
        for done, (first, features) in enumerate(in_threads(features_of, used), 1):
            for name, values in features.items():
                if name not in files:
                    # Not mapped: on a full disk, writing to a mapped file ends the process without a word.
                    new = opened.enter_context((partial / f"{name}.npy").open("wb"))
                    header = np.lib.format.header_data_from_array_1_0(np.ascontiguousarray(values))
                    np.lib.format.write_array_header_1_0(
                        new, header | {"shape": (len(uses), *values.shape[1:])}
                    )
                    files[name] = new, new.tell()
                file, start = files[name]
                file.seek(start + first * values[0].nbytes)
                file.write(values.tobytes())
            progress("Preparing inputs", done, len(rows_of))
        for file, _ in files.values():
            file.flush()
            os.fsync(file.fileno())


def read_inputs(folder: Path) -> dict[str, Column]:
    files = sorted(folder.glob("[!.]*.npy"))
    return {
        file.stem: _OnDisk(file) if file.stat().st_size > MOST_LOADED_BYTES else np.load(file)
        for file in files
    }


class _OnDisk:
    """Reads the rows that are asked for. Those of a mapped file would stay with the process once read."""

    def __init__(self, path: Path) -> None:
        mapped = np.load(path, "r")
        self._start, self._row = mapped.offset, np.dtype((mapped.dtype, mapped.shape[1:]))
        self._file = path.open("rb", buffering=0)  # It stays open, so the cache may be deleted meanwhile.
        weakref.finalize(self, self._file.close)

    def __getitem__(self, rows: NDArray[np.intp]) -> NDArray[np.generic]:
        values = np.empty(len(rows), self._row)
        firsts = np.flatnonzero(np.diff(rows, prepend=-2) != 1).tolist()
        for first, end in pairwise([*firsts, len(rows)]):
            self._file.seek(self._start + int(rows[first]) * self._row.itemsize)
            if self._file.readinto(run := values[first:end].data) != run.nbytes:
                raise CuratorError(f"{self._file.name} was cut short. Train again, and it is made anew.")
        return values
