"""A finished run's test predictions, of which there may be a million."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd

from curator.project.database import query
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.runs.merged_people import as_people, merged_people
from curator.runs.outcomes import read_outcomes, read_sample_ids
from curator.runs.store import Run, open_run
from curator.sets.planning import Summary
from curator.sets.store import open_set

KEPT = 4
"""Runs whose outcomes and results stay in memory, so that a page need not read them for each click."""

_VIEWS = """
WITH tested AS NOT MATERIALIZED (FROM predictions WHERE run = $run),
     own_samples AS NOT MATERIALIZED (FROM samples WHERE set_name = $set_name)
"""


@dataclass(frozen=True, eq=False)
class Tested:
    project: Project
    run: Run
    summary: Summary
    """Of the run's set."""
    person_of: Mapping[str, str]
    """Subjects who were merged count as one person, under one of their names."""

    @property
    def labels(self) -> list[str]:
        return self.summary.labels

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """A row a sample: split, subject, filed_as, label, predicted."""
        return self._read("predictions", "split")

    def outcomes_with_ids(self) -> pd.DataFrame:
        return self.outcomes.assign(sample_id=read_sample_ids(self._files("predictions")))

    def alternatives(self) -> pd.DataFrame:
        """The outcomes of a fused model's branches alone, and of a plainer rule, each by its `name`."""
        return self._read("alternatives", "name")

    def select(self, sql: str, **parameters: object) -> pd.DataFrame:
        """`sql` can read `tested`, the run's predictions, and `own_samples`, the samples of its set."""
        own = {"run": self.run.name, "set_name": self.run.config.set_name}
        return query(self.project, f"{_VIEWS} {sql}", own | parameters).to_pandas()

    def _read(self, folder: str, *columns: str) -> pd.DataFrame:
        return as_people(read_outcomes(self._files(folder), *columns), self.person_of)

    def _files(self, folder: str) -> Iterable[Path]:
        return self.run.folder.glob(f"{folder}/[!.]*.parquet")


def open_tested(project: Project, name: str) -> Tested:
    """The same one again, while its files and the merges are the same."""
    run = open_run(project, name)
    if (status := run.status()).state != "done":
        way_out = "Wait for it." if status.state == "running" else "Train again under its name to resume it."
        cause = f" ({status.error})" if status.error else ""
        raise CuratorError(
            f"The run {name} has no results yet: its state is {status.state}{cause}. {way_out}"
        )
    return _kept(project, name, tuple(merged_people(project).items()), run.stamp())


@lru_cache(KEPT)
def _kept(project: Project, name: str, person_of: tuple[tuple[str, str], ...], stamp: Hashable) -> Tested:
    run = open_run(project, name)
    return Tested(project, run, open_set(project, run.config.set_name).summary, dict(person_of))
