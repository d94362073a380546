"""A set's samples and variants in any order, without an object for each in memory."""

import weakref
from contextlib import ExitStack, suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from curator.project.cache import in_use, trim_cache
from curator.project.errors import CuratorError
from curator.project.files import flush_to_disk, written_whole
from curator.project.schemas import SAMPLES
from curator.sets.samples import Renamed, Sample, samples_from_arrow
from curator.sets.store import SampleSet, open_set, set_cache
from curator.sets.variants import Variant, draw_variants

USE = ["sample_id", "variant"]
_FIELDS = np.dtype([(name, type(default)) for name, default in vars(Variant()).items()])


class VariantsByRow:
    """For rows with a sample_id and a variant. One that the set has not stored is drawn by its recipe."""

    def __init__(self, sample_set: SampleSet, rows: pd.DataFrame) -> None:
        self._use_of_row = rows.groupby(USE, sort=False).ngroup().to_numpy()
        uses = rows[USE].drop_duplicates()
        self._fields, unstored = np.zeros(len(uses), _FIELDS), np.ones(len(uses), bool)
        index = pd.MultiIndex.from_frame(uses)
        for stored in map(pa.Table.to_pandas, sample_set.tables("variants")):
            places = index.get_indexer(pd.MultiIndex.from_frame(stored[USE]))
            wanted = places[places >= 0]
            self._fields[wanted] = stored.loc[places >= 0, list(vars(Variant()))].to_records(index=False)
            unstored[wanted] = False
        ids, numbers = (uses[name][unstored].to_numpy() for name in USE)
        recipe = sample_set.recipe
        for name, values in draw_variants(recipe.seed, ids.tolist(), numbers, recipe.augmentation).items():
            self._fields[name][unstored] = values

    def __getitem__(self, row: int) -> Variant:
        return Variant(*self._fields[self._use_of_row[row]].item())


class SamplesByPlace:
    """In the order of `SampleSet.tables`. It can be pickled, and used after a fork.

    Parquet is read a large group of rows at a time, so they are copied into the cache as Arrow batches of one.
    """

    def __init__(self, sample_set: SampleSet) -> None:
        self._set, self._roots = sample_set, sample_set.roots()
        self._path = set_cache(sample_set.project, sample_set.name) / "samples" / f"{sample_set.stamp}.arrow"
        self._renamed: Renamed = {}
        for table in sample_set.tables("samples", ["dataset", "content_hash", "files"]):
            self._renamed |= sample_set.renamed_files(table)
        held = ExitStack()
        held.enter_context(in_use(sample_set.project, self._path.parent))
        weakref.finalize(self, held.close)
        self._copy: pa.ipc.RecordBatchFileReader | None = self._opened()
        trim_cache(sample_set.project)

    def __getitem__(self, place: int) -> Sample:
        self._copy = self._copy or self._opened()
        try:
            batch = self._copy.get_batch(place)
        except (OSError, pa.ArrowInvalid) as error:
            raise CuratorError(f"{self._path} is damaged. Delete it, and it is made anew.") from error
        return next(samples_from_arrow(pa.table(batch), self._roots, self._renamed))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_copy": None}

    def _opened(self) -> pa.ipc.RecordBatchFileReader:
        with self._set.project.turn_for(f"samples-{self._set.stamp}"):
            with suppress(OSError, pa.ArrowInvalid):
                return pa.ipc.open_file(pa.OSFile(str(self._path)))
            self._write()
            return pa.ipc.open_file(pa.OSFile(str(self._path)))

    def _write(self) -> None:
        if open_set(self._set.project, self._set.name).stamp != self._set.stamp:
            raise CuratorError(f"The set {self._set.name} was made anew while in use. Start again.")
        with written_whole(self._path) as partial:
            with pa.ipc.new_file(str(partial), SAMPLES) as file:
                for table in self._set.tables("samples"):
                    file.write_table(table, max_chunksize=1)
            flush_to_disk(partial)
