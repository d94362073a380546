"""Writing a set's tables while its next batch is being worked out."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from curator.faces.track_batches import runs
from curator.project.schemas import SAMPLES, SPLITS, TEXT
from curator.sets.folds import Indices
from curator.sets.recipes import Recipe
from curator.sets.variants import draw_variants

SAMPLES_DRAWN_AT_ONCE = 16_384
ROWS_PER_GROUP = 131_072


class SetWriter:
    """A `Keeper` that must be closed."""

    def __init__(self, folder: Path, name: str, recipe: Recipe) -> None:
        self._folder, self._name, self._recipe = folder, name, recipe
        self._open = ExitStack()
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def samples(self, table: pa.Table) -> None:
        self._write("samples", self._named(table).cast(SAMPLES))

    def rows(self, table: pa.Table) -> None:
        self._write("splits", self._named(table).cast(SPLITS))

    def variants(self, sample_ids: pa.Array, counts: Indices) -> None:
        for start in range(0, len(counts), SAMPLES_DRAWN_AT_ONCE):
            some = counts[start : start + SAMPLES_DRAWN_AT_ONCE]
            ids = sample_ids.take(start + np.arange(len(some)).repeat(some)).cast(TEXT)
            numbers = runs(np.zeros_like(some), some)
            drawn = draw_variants(self._recipe.seed, ids.to_pylist(), numbers, self._recipe.augmentation)
            self._write("variants", pa.table({"sample_id": ids, "variant": numbers, **drawn}))

    def close(self) -> None:
        with self._open, self._thread:
            self._wait()

    def _named(self, table: pa.Table) -> pa.Table:
        return table.add_column(0, "set_name", pa.repeat(self._name, len(table)))

    def _write(self, name: str, table: pa.Table) -> None:
        self._wait()
        if name not in self._writers:
            file = self._open.enter_context((self._folder / f"{name}.parquet").open("wb"))
            self._open.callback(os.fsync, file.fileno())
            self._open.callback(file.flush)
            # Dictionaries and statistics of landmarks or ids take long to make, and are of no use.
            repeating = [
                c.name for c in table.schema if c.type in (TEXT, pa.int32()) and c.name != "sample_id"
            ]
            self._writers[name] = self._open.enter_context(
                pq.ParquetWriter(
                    file,
                    table.schema,
                    compression="zstd",
                    use_dictionary=repeating,
                    write_statistics=repeating,
                    write_page_checksum=True,
                )
            )
        self._writing = self._thread.submit(self._writers[name].write_table, table, ROWS_PER_GROUP)

    def _wait(self) -> None:
        writing, self._writing = self._writing, None
        if writing:
            writing.result()
