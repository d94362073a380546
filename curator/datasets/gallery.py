"""A dataset's clips, filtered and a page at a time."""

from dataclasses import dataclass

from curator.project.database import query, query_rows
from curator.project.folder import Project
from curator.project.labels import in_label_order

PAGE_SIZE = 40
STATES = {
    "ready": "ready",
    "to mark": "NOT excluded AND NOT ready",
    "unlabelled": "labels = []",
    "disputed": "disputed",
    "excluded": "excluded",
    "not tracked": "n_found IS NULL",
    "no face": "n_found = 0",
    "with findings": "clip_id IN (SELECT clip_id FROM findings WHERE severity != 'info')",
}
_LABELLED = """(
    SELECT *, coalesce(decided_labels, if(label IS NULL, [], [label])) AS labels
    FROM folded.clip_states WHERE dataset = $dataset)"""


@dataclass(frozen=True)
class Filter:
    dataset: str
    label: str | None = None
    subject: str | None = None
    state: str | None = None


@dataclass(frozen=True)
class Shown:
    clip_id: str
    subject: str | None
    labels: list[str]
    """Those decided for its episodes, or else the dataset's."""
    excluded: bool


def count_clips(project: Project, wanted: Filter) -> int:
    source, parameters = _matching(wanted)
    return int(query_rows(project, f"SELECT count(*) AS clips {source}", parameters)[0]["clips"])


def page_of_clips(project: Project, wanted: Filter, page: int) -> list[Shown]:
    """Pages count from 1."""
    source, parameters = _matching(wanted)
    sql = (
        f"SELECT clip_id, subject, labels, excluded {source} ORDER BY clip_id LIMIT {PAGE_SIZE} OFFSET $skip"
    )
    return [Shown(**row) for row in query_rows(project, sql, {**parameters, "skip": (page - 1) * PAGE_SIZE})]


def labels_in(project: Project, dataset: str) -> list[str]:
    sql = f"SELECT DISTINCT unnest(labels) AS label FROM {_LABELLED}"
    return in_label_order(query(project, sql, {"dataset": dataset})["label"].to_pylist())


def subjects_in(project: Project, dataset: str, most: int = 5_000) -> list[str]:
    sql = "SELECT DISTINCT subject FROM clips WHERE dataset = ? AND subject IS NOT NULL ORDER BY subject LIMIT ?"
    return query(project, sql, [dataset, most])["subject"].to_pylist()


def _matching(wanted: Filter) -> tuple[str, dict[str, object]]:
    conditions = [STATES[wanted.state] if wanted.state else "true"]
    parameters: dict[str, object] = {"dataset": wanted.dataset}
    if wanted.label:
        conditions.append("list_contains(labels, $label)")
        parameters["label"] = wanted.label
    if wanted.subject:
        conditions.append("subject = $subject")
        parameters["subject"] = wanted.subject
    return f"FROM {_LABELLED} WHERE {' AND '.join(conditions)}", parameters
