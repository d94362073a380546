"""A finished run's test predictions, asked for in SQL since there may be a million."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from curator.project.database import query
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.runs.merged_people import merged_people
from curator.runs.store import Run, open_run
from curator.sets.planning import Summary
from curator.sets.store import open_set

_VIEWS = """
WITH tested AS NOT MATERIALIZED (
    SELECT p.* REPLACE (coalesce(person, subject) AS subject), subject AS filed_as
    FROM predictions p
    LEFT JOIN (SELECT unnest($merged::TEXT[]) AS subject, unnest($people::TEXT[]) AS person) USING (subject)
    WHERE run = $run
), own_samples AS NOT MATERIALIZED (FROM samples WHERE set_name = $set_name)
"""


@dataclass(frozen=True)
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

    def select(self, sql: str, **parameters: object) -> pd.DataFrame:
        """`sql` can read `tested`, the run's predictions, and `own_samples`, the samples of its set."""
        own = {"run": self.run.name, "set_name": self.run.config.set_name}
        merges = {"merged": list(self.person_of), "people": list(self.person_of.values())}
        return query(self.project, f"{_VIEWS} {sql}", own | merges | parameters).to_pandas()

    def counts(self, *columns: str) -> pd.DataFrame:
        """The number of `samples` for each subject, label, prediction and value of these columns."""
        kept = ", ".join([*columns, "subject", "label", "predicted"])
        return self.select(f"SELECT {kept}, count(*) AS samples FROM tested GROUP BY ALL")


def open_tested(project: Project, name: str) -> Tested:
    run = open_run(project, name)
    if (status := run.status()).state != "done":
        way_out = "Wait for it." if status.state == "running" else "Train again under its name to resume it."
        cause = f" ({status.error})" if status.error else ""
        raise CuratorError(
            f"The run {name} has no results yet: its state is {status.state}{cause}. {way_out}"
        )
    return Tested(project, run, open_set(project, run.config.set_name).summary, merged_people(project))
