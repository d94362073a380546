"""What a check is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from curator.checks.appearance import Appearances
from curator.datasets.copies import Copy
from curator.project.database import query
from curator.project.folder import Project


@dataclass(frozen=True)
class Survey:
    project: Project
    dataset: str
    appearances: Appearances
    copies: list[list[Copy]]

    def rows(self, sql: str) -> list[dict[str, Any]]:
        return self.table(sql).to_pylist()

    def table(self, sql: str) -> pa.Table:
        """The query may read `kept`: the dataset's rows of `clips` that are not excluded."""
        kept = "WITH kept AS (FROM clips WHERE dataset = ? AND NOT excluded)"
        return query(self.project, f"{kept} {sql}", [self.dataset])

    def measured_clips(self) -> Iterator[tuple[dict[str, Any], int]]:
        """Each kept clip that could be read, with its row in `appearances`."""
        row_of = {content: row for row, content in enumerate(self.appearances.hashes)}
        for clip in self.rows("SELECT clip_id, path, content_hash, n_frames // 2 AS frame FROM kept"):
            if clip["content_hash"] in row_of:
                yield clip, row_of[clip["content_hash"]]
