"""Groups of clips that show one picture: exact copies always, and near ones once a search has found them."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import scipy

from curator.project.damage import DamagedFile
from curator.project.database import query_rows
from curator.project.files import read_parquet
from curator.project.folder import Project
from curator.project.schemas import TEXT

NEAR_COPIES_FILE = "near_copies.parquet"
NEAR_COPIES = pa.schema({"content_hash": TEXT, "other_hash": TEXT})

_REPEATED = "SELECT content_hash FROM stored_clips GROUP BY ALL HAVING count(*) > 1"
_COPIES = """
SELECT dataset, clip_id, path, content_hash, dataset || '/' || subject AS subject, excluded,
       coalesce(n_found > 0, false) AS has_face, coalesce(labels, []) AS labels
FROM clips LEFT JOIN (
    SELECT clip_id, list(DISTINCT label ORDER BY label) AS labels
    FROM episode_outcomes WHERE label IS NOT NULL GROUP BY ALL
) USING (clip_id)
WHERE content_hash IN (SELECT unnest(?::VARCHAR[]))
ORDER BY clip_id
"""


@dataclass(frozen=True)
class Copy:
    dataset: str
    clip_id: str
    path: str
    content_hash: str
    subject: str | None
    """DATASET/ID"""
    excluded: bool
    has_face: bool
    labels: list[str]
    """Those that count now, so relabelling a copy can settle a conflict."""

    def named_from(self, other: Copy) -> str:
        return self.path if self.dataset == other.dataset else f"{self.path} in {self.dataset}"

    def likeness_to(self, other: Copy) -> str:
        return "an exact copy" if self.content_hash == other.content_hash else "a near copy"


def copy_groups(project: Project, *, with_excluded: bool = False) -> list[list[Copy]]:
    """Across all datasets. Each group has at least two clips."""
    files = (project.path("dataset", dataset) / NEAR_COPIES_FILE for dataset in project.names("dataset"))
    links: list[tuple[str, ...]] = []
    for file in files:
        with suppress(FileNotFoundError, DamagedFile):  # No set is made of a dataset with a damaged file.
            links += [tuple(row.values()) for row in read_parquet(file).to_pylist()]
    joined = scipy.cluster.hierarchy.DisjointSet(content for link in links for content in link)
    for link in links:
        joined.merge(*link)
    groups = defaultdict(list)
    contents = [*joined, *(row["content_hash"] for row in query_rows(project, _REPEATED))]
    for row in query_rows(project, _COPIES, [contents]) if contents else []:
        if with_excluded or not row["excluded"]:
            joined.add(row["content_hash"])
            groups[joined[row["content_hash"]]].append(Copy(**row))
    return [group for group in groups.values() if len(group) > 1]


def conflicts_in(group: Iterable[Copy]) -> list[tuple[Copy, Copy]]:
    """Each labelled copy, with one that is labelled otherwise."""
    labelled = [copy for copy in group if copy.labels]
    other = next((copy for copy in labelled if copy.labels != labelled[0].labels), None)
    return (
        [(copy, other if copy.labels == labelled[0].labels else labelled[0]) for copy in labelled]
        if other
        else []
    )
