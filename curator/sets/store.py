"""Sets on disk. Once written, a set never changes."""

import hashlib
import json
import tomllib
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.files import read_parquet, write_parquet, write_text, written_whole
from curator.project.folder import Project
from curator.project.schemas import SPLITS
from curator.sets.counts import count_rows
from curator.sets.planning import Summary, plan_set
from curator.sets.recipes import Recipe
from curator.sets.samples import Sample, samples_from_arrow, samples_to_arrow
from curator.sets.variants import Variant, draw_variant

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

    def samples(self, sample_ids: list[str] | None = None) -> list[Sample]:
        roots = {name: self.project.dataset(name).root for name in self.recipe.datasets}
        table = read_parquet(self.folder / "samples.parquet")
        if sample_ids is not None:
            table = table.filter(pc.field("sample_id").isin(pa.array(sample_ids, pa.string())))
        samples = samples_from_arrow(table, roots)
        # A file that was renamed, and indexed again, is found by its content.
        sql = "SELECT dataset, content_hash, files FROM stored_clips WHERE dataset IN ?"
        rows = query_rows(self.project, sql, [self.recipe.datasets])
        now = {(row["dataset"], row["content_hash"]): row["files"] for row in rows}
        return [
            replace(
                s,
                footage=replace(
                    s.footage, files=now.get((s.dataset, s.footage.content_hash), s.footage.files)
                ),
            )
            for s in samples
        ]

    def splits(self) -> pd.DataFrame:
        return read_parquet(self.folder / "splits.parquet").to_pandas()

    def counts(self) -> pd.DataFrame:
        """For each split, part and label: how many originals, and how many variants."""
        rows = query_rows(
            self.project, "SELECT sample_id, label FROM samples WHERE set_name = ?", [self.name]
        )
        return count_rows(self.splits(), {row["sample_id"]: row["label"] for row in rows})

    def variants(self) -> dict[Use, Variant]:
        rows = read_parquet(self.folder / "variants.parquet").to_pylist()
        uses = [(row.pop("sample_id"), row.pop("variant")) for row in rows]
        return {use: Variant(**row) for use, row in zip(uses, rows, strict=True)}


def create_set(project: Project, name: str, recipe: Recipe) -> SampleSet:
    folder = project.path("set", name)
    with project.working_on("set", name):
        if folder.exists():
            raise CuratorError(f"The set {name} exists, and a set never changes. Choose another name.")
        plan = plan_set(project, recipe)
        uses = plan.splits[["sample_id", "variant"]].drop_duplicates().to_dict("records")
        variants = [
            use | vars(draw_variant(recipe.seed, use["sample_id"], use["variant"], recipe.augmentation))
            for use in uses
        ]
        splits = pa.Table.from_pandas(plan.splits.assign(set_name=name), SPLITS, preserve_index=False)
        with written_whole(folder) as partial:
            write_text(partial / "recipe.toml", recipe.as_toml())
            write_text(partial / "summary.json", json.dumps(asdict(plan.summary), indent=2))
            write_parquet(partial / "samples.parquet", samples_to_arrow(name, plan.samples))
            write_parquet(partial / "splits.parquet", splits)
            write_parquet(partial / "variants.parquet", pa.Table.from_pylist(variants))
    return open_set(project, name)


def open_set(project: Project, name: str) -> SampleSet:
    folder = project.existing("set", name)
    recipe = Recipe(**tomllib.loads((folder / "recipe.toml").read_text(encoding="utf-8")))
    return SampleSet(
        project, name, folder, recipe, Summary(**json.loads((folder / "summary.json").read_bytes()))
    )


def newest_sets(project: Project) -> list[str]:
    return sorted(project.names("set"), key=lambda name: -project.path("set", name).stat().st_mtime)
