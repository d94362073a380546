"""Where a set's labels came from: its sources' layouts, people's marks, and how far they agree."""

from typing import Literal

from pydantic import BaseModel

from curator.marks.agreement import TOLERANCE_MS, FrameAgreement, agreement
from curator.marks.coefficients import Estimate
from curator.project.database import query_rows
from curator.project.files import read_record
from curator.project.schemas import FRAME_COLUMNS
from curator.sets.changes import RELEASED_FILE
from curator.sets.store import SampleSet

# Notes and episodes' ids are free text, so they stay behind.
_MARKS = f"""
SELECT clip_id, rater, kind, label, {", ".join(FRAME_COLUMNS)}
FROM (SELECT s.clip_id, rater, kind, seq, unnest(episodes, recursive := true)
      FROM (SELECT DISTINCT clip_id, dataset, content_hash FROM stored_samples WHERE set_name = ?) s
      JOIN finished_accounts a ON a.content_hash = s.content_hash AND split_part(a.clip_id, '/', 1) = s.dataset)
GROUP BY ALL ORDER BY min(seq), clip_id, peak_frame"""


class Mark(BaseModel, frozen=True, extra="forbid"):
    clip_id: str
    rater: str
    kind: Literal["mark", "adjudication"]
    label: str | None
    neutral_frame: int | None
    onset_frame: int | None
    peak_frame: int | None
    peak_end_frame: int | None
    offset_frame: int | None


class Source(BaseModel, frozen=True, extra="forbid"):
    layout: str
    label_alpha: Estimate
    frames: list[FrameAgreement]
    tolerance_ms: float


class Provenance(BaseModel, frozen=True, extra="forbid"):
    sources: dict[str, Source]
    marks: list[Mark]

    def under_pseudonyms(self) -> Provenance:
        """Numbered by who marked first, since the order of the names would hint at them."""
        raters = dict.fromkeys(mark.rater for mark in self.marks)
        pseudonyms = {rater: f"rater-{number}" for number, rater in enumerate(raters, 1)}
        marks = [mark.model_copy(update={"rater": pseudonyms[mark.rater]}) for mark in self.marks]
        return Provenance(sources=self.sources, marks=marks)


def provenance_of(sample_set: SampleSet) -> Provenance:
    if (released := sample_set.folder / RELEASED_FILE).exists():
        return read_record(released, Provenance)
    marks = [Mark(**row) for row in query_rows(sample_set.project, _MARKS, [sample_set.name])]
    sources = {dataset: _source(sample_set, dataset, marks) for dataset in sample_set.recipe.datasets}
    return Provenance(sources=sources, marks=marks)


def _source(sample_set: SampleSet, dataset: str, marks: list[Mark]) -> Source:
    layout = sample_set.project.dataset(dataset).layout
    if len({mark.rater for mark in marks if mark.clip_id.startswith(f"{dataset}/")}) < 2:
        return Source(
            layout=layout, label_alpha=Estimate(None, None, 0), frames=[], tolerance_ms=TOLERANCE_MS
        )
    agreed = agreement(sample_set.project, dataset)
    return Source(
        layout=layout,
        label_alpha=Estimate(agreed.label_alpha, agreed.label_alpha_interval, agreed.items),
        frames=[frames for frames in agreed.frames if not frames.accepted],
        tolerance_ms=agreed.tolerance_ms,
    )
