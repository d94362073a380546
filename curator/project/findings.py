"""Saving the problems that a step found."""

from collections.abc import Iterable

import pyarrow as pa

from curator.project.files import write_parquet
from curator.project.folder import Project
from curator.project.records import Finding
from curator.project.schemas import FINDINGS


def save_findings(project: Project, dataset: str, step: str, findings: Iterable[Finding]) -> None:
    """Replaces what this step found in this dataset last time."""
    rows = [{"dataset": dataset, **vars(finding)} for finding in findings]
    path = project.path("dataset", dataset) / "findings" / f"{step}.parquet"
    write_parquet(path, pa.Table.from_pylist(rows, FINDINGS))
