"""A set's samples one at a time, in any order, without holding them in memory.

Parquet is read a large group of rows at a time, so they are copied into the cache as Arrow batches of one.
"""

import pyarrow as pa

from curator.project.cache import note_use, trim_cache
from curator.project.errors import CuratorError
from curator.project.files import flush_to_disk, written_whole
from curator.project.schemas import SAMPLES
from curator.sets.samples import Renamed, Sample, samples_from_arrow
from curator.sets.store import SampleSet, open_set, set_cache


class SamplesByPlace:
    """In the order of `SampleSet.tables`. It can be pickled, and used after a fork."""

    def __init__(self, sample_set: SampleSet) -> None:
        self._set, self._roots = sample_set, sample_set.roots()
        self._path = set_cache(sample_set.project, sample_set.name) / "samples" / f"{sample_set.stamp}.arrow"
        self._renamed: Renamed = {}
        for table in sample_set.tables("samples", ["dataset", "content_hash", "files"]):
            self._renamed |= sample_set.renamed_files(table)
        self._copy: pa.ipc.RecordBatchFileReader | None = self._opened()

    def __getitem__(self, place: int) -> Sample:
        self._copy = self._copy or self._opened()
        return next(samples_from_arrow(pa.table(self._copy.get_batch(place)), self._roots, self._renamed))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_copy": None}

    def _opened(self) -> pa.ipc.RecordBatchFileReader:
        note_use(self._path)
        try:
            return pa.ipc.open_file(pa.OSFile(str(self._path)))
        except (FileNotFoundError, pa.ArrowInvalid):
            self._write()
        opened = pa.ipc.open_file(pa.OSFile(str(self._path)))
        trim_cache(self._set.project)
        return opened

    def _write(self) -> None:
        if open_set(self._set.project, self._set.name).stamp != self._set.stamp:
            raise CuratorError(f"The set {self._set.name} was made anew while in use. Start again.")
        with written_whole(self._path) as partial:
            with pa.ipc.new_file(str(partial), SAMPLES) as file:
                for table in self._set.tables("samples"):
                    file.write_table(table, max_chunksize=1)
            flush_to_disk(partial)
