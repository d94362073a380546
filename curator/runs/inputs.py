"""A set's samples and variants as a network's features: computed once, and kept on disk for all folds and runs."""

import os
from collections import defaultdict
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
from curator.sets.rendering import render
from curator.sets.samples import Sample
from curator.sets.store import SampleSet, Use
from curator.sets.variants import Variant, draw_variant
from fer_models.classifier import Classifier
from fer_models.inputs import Column, Features


def write_inputs(
    folder: Path,
    sample_set: SampleSet,
    uses: list[Use],
    model: Classifier,
    progress: Progress,
) -> None:
    """A file for each feature, with a row for each use."""
    recipe, rows_of = sample_set.recipe, defaultdict(list)
    for row, (sample_id, _) in enumerate(uses):
        rows_of[sample_id].append(row)

    def features_of(task: tuple[Sample, dict[Use, Variant]]) -> tuple[list[int], Features]:
        sample, frozen = task
        rows = rows_of[sample.sample_id]
        variants = [
            frozen.get(uses[row]) or draw_variant(recipe.seed, *uses[row], recipe.augmentation)
            for row in rows
        ]
        return rows, model.features(render(sample, variants, model.window))

    used = (task for task in sample_set.each_with_variants() if task[0].sample_id in rows_of)
    with written_whole(folder) as partial, ExitStack() as opened:
        partial.mkdir()
        files: dict[str, tuple[BinaryIO, int]] = {}
        for done, (rows, features) in enumerate(in_threads(features_of, used), 1):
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
                for row, value in zip(rows, values, strict=True):
                    file.seek(start + row * value.nbytes)
                    file.write(value.tobytes())
            progress("Preparing inputs", done, len(rows_of))
        for file, _ in files.values():
            file.flush()
            os.fsync(file.fileno())


def read_inputs(folder: Path) -> dict[str, Column]:
    return {file.stem: _OnDisk(file) for file in sorted(folder.glob("[!.]*.npy"))}


class _OnDisk:
    """Reads the rows that are asked for. Those of a mapped file would stay with the process once read."""

    def __init__(self, path: Path) -> None:
        mapped = np.load(path, "r")
        self._path, self._start = path, mapped.offset
        self._row = np.dtype((mapped.dtype, mapped.shape[1:]))

    def __getitem__(self, rows: NDArray[np.intp]) -> NDArray[np.generic]:
        values = np.empty(len(rows), self._row)
        firsts = np.flatnonzero(np.diff(rows, prepend=-2) != 1).tolist()
        with self._path.open("rb", buffering=0) as file:
            for first, end in pairwise([*firsts, len(rows)]):
                file.seek(self._start + int(rows[first]) * self._row.itemsize)
                if file.readinto(run := values[first:end].data) != run.nbytes:
                    raise CuratorError(f"{self._path} was cut short. Train again, and it is made anew.")
        return values
