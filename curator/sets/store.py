"""Sets on disk. Once written, a set never changes."""

import hashlib
import json
import tomllib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import RootModel

from curator.project.damage import damaged, refuse_if_damaged
from curator.project.database import query, query_rows
from curator.project.errors import CuratorError
from curator.project.files import (
    opened_parquet,
    read_parquet,
    read_record,
    write_parquet,
    write_text,
    written_whole,
)
from curator.project.folder import Project
from curator.project.progress import Progress, silent
from curator.sets.basis import BASIS_FILE, basis_of
from curator.sets.planning import Summary, plan_set
from curator.sets.recipes import Recipe
from curator.sets.samples import ROSTER, Renamed, Sample, samples_from_arrow
from curator.sets.variants import Variant
from curator.sets.writing import SetWriter

COUNTS_FILE = "counts.parquet"
_COUNTS = """
SELECT split, part, label, count(*) FILTER (variant = 0) AS originals, count(*) FILTER (variant > 0) AS variants
FROM splits JOIN samples USING (set_name, sample_id) WHERE set_name = ? GROUP BY ALL ORDER BY ALL
"""
_FILES_NOW = """SELECT dataset, content_hash, files FROM stored_clips
                WHERE dataset IN ? AND content_hash IN (SELECT unnest(?::VARCHAR[]))"""
ROWS_AT_ONCE = 4_096

Use = tuple[str, int]
"""A sample's id and a variant's number."""


@dataclass(frozen=True)
class SampleSet:
    project: Project
    name: str
    folder: Path
    recipe: Recipe
    summary: Summary

    @cached_property
    def stamp(self) -> str:
        """Tells this set from an earlier one that had the same name."""
        return hashlib.sha256(str((self.folder / "recipe.toml").stat().st_mtime_ns).encode()).hexdigest()[:6]

    def roster(self) -> pd.DataFrame:
        """In the order of `samples`, without their landmarks."""
        table = pa.concat_tables(self.tables("samples", ROSTER))
        return table.sort_by("clip_id").to_pandas()

    def samples(self, sample_ids: list[str] | None = None) -> list[Sample]:
        """Clip by clip, whatever their order in the file."""
        return sorted(self._samples_in(self._rows_about(sample_ids, "samples")), key=lambda s: s.clip_id)

    def each_sample(self) -> Iterator[Sample]:
        """In no fixed order. Only some are in memory at a time."""
        for table in self.tables("samples"):
            yield from self._samples_in(table)

    def tables(self, name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Its `samples`, `splits` or `variants` as they are stored, some rows at a time."""
        with opened_parquet(self.folder / f"{name}.parquet") as file:
            yield from map(pa.table, file.iter_batches(ROWS_AT_ONCE, columns=columns, use_threads=False))

    def splits(self, split: int | None = None) -> pd.DataFrame:
        """The rows of all splits, or of one."""
        path = self.folder / "splits.parquet"
        with opened_parquet(path), path.open("rb") as file:
            filters = None if split is None else [("split", "=", split)]
            return pq.read_table(file, filters=filters, page_checksum_verification=True).to_pandas()

    def counts(self) -> pd.DataFrame:
        """For each split, part and label: how many originals, and how many variants."""
        file = self.folder / COUNTS_FILE  # Older sets and rebuilt ones lack it.
        return (
            read_parquet(file) if file.exists() else query(self.project, _COUNTS, [self.name])
        ).to_pandas()

    def variants(self, sample_ids: list[str] | None = None) -> dict[Use, Variant]:
        rows = self._rows_about(sample_ids, "variants").to_pylist()
        uses = [(row.pop("sample_id"), row.pop("variant")) for row in rows]
        return {use: Variant(**row) for use, row in zip(uses, rows, strict=True)}

    def roots(self) -> dict[str, Path]:
        return {name: self.project.dataset(name).root for name in self.recipe.datasets}

    def renamed_files(self, samples: pa.Table) -> Renamed:
        """A file that was renamed, and indexed again, is found by its content."""
        rows = query_rows(
            self.project, _FILES_NOW, [self.recipe.datasets, samples["content_hash"].to_pylist()]
        )
        now = {(row["dataset"], row["content_hash"]): row["files"] for row in rows}
        then = samples.select(["dataset", "content_hash", "files"]).to_pydict().values()
        return {
            (dataset, content): now[dataset, content]
            for dataset, content, files in zip(*then, strict=True)
            if now.get((dataset, content), files) != files
        }

    def _samples_in(self, table: pa.Table) -> Iterator[Sample]:
        return samples_from_arrow(table, self.roots(), self.renamed_files(table))

    def _rows_about(self, sample_ids: list[str] | None, name: str) -> pa.Table:
        """Reads only the row groups that have any."""
        path = self.folder / f"{name}.parquet"
        if sample_ids is None:
            return read_parquet(path)
        wanted = pa.array(sample_ids, pa.string())
        with opened_parquet(path) as file:
            tables = [file.schema_arrow.empty_table()]
            for group in range(file.num_row_groups):
                if pc.any(mask := pc.is_in(file.read_row_group(group, ["sample_id"])[0], wanted)).as_py():
                    tables.append(file.read_row_group(group).filter(mask))
        return pa.concat_tables(tables)


def create_set(project: Project, name: str, recipe: Recipe, progress: Progress = silent) -> SampleSet:
    with project.working_on("set", name), written_whole(place_for_set(project, name)) as partial:
        write_text(partial / "recipe.toml", recipe.as_toml())
        write_text(partial / BASIS_FILE, basis_of(project))
        with closing(SetWriter(partial, name, recipe)) as writer:
            plan = plan_set(project, recipe, writer, progress)
        write_text(partial / "summary.json", json.dumps(asdict(plan.summary), indent=2))
        write_parquet(partial / COUNTS_FILE, pa.Table.from_pandas(plan.counts, preserve_index=False))
    return open_set(project, name)


def set_cache(project: Project, name: str) -> Path:
    return project.cache / "sets" / name


def place_for_set(project: Project, name: str) -> Path:
    if (folder := project.path("set", name)).exists():
        raise CuratorError(f"The set {name} exists, and a set never changes. Choose another name.")
    return folder


def open_set(project: Project, name: str) -> SampleSet:
    refuse_if_damaged(folder := project.existing("set", name))  # Queries would silently lack its rows.
    summary = read_record(folder / "summary.json", RootModel[Summary]).root
    try:
        recipe = Recipe(**tomllib.loads((folder / "recipe.toml").read_text(encoding="utf-8")))
    except ValueError as error:
        raise damaged(folder / "recipe.toml") from error
    return SampleSet(project, name, folder, recipe, summary)


def newest_sets(project: Project) -> list[str]:
    return sorted(project.names("set"), key=lambda name: -project.path("set", name).stat().st_mtime)
