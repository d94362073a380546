"""A set without its faces, for those who hold the same datasets."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import pyarrow.parquet as pq

from curator.exchange.datasheet import DATASHEET, datasheet
from curator.exchange.destinations import folder_for, unused_place
from curator.exchange.provenance import provenance_of
from curator.exchange.release_format import MAX_BYTES, RELEASE_FILE, Release
from curator.exchange.releases.rows import (
    ReleasedClip,
    ReleasedFile,
    ReleasedSample,
    ReleasedUse,
    ReleasedVariant,
)
from curator.media.probe import content_hash
from curator.project.clips import select_clips
from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.files import read_parquet, write_bytes, write_text
from curator.project.folder import Project
from curator.sets.store import SampleSet, open_set

LEAST_BYTES_A_ROW = {"samples": 400, "splits": 50, "variants": 200}


@dataclass(frozen=True)
class Released:
    path: Path
    samples: int
    files: int
    """The raw files that a rebuild needs."""


def release_set(project: Project, name: str, out: Path | str) -> Released:
    """Writes a folder or a `.zip` with the release and its datasheet, or to a `.json` the release alone."""
    sample_set, out = open_set(project, name), unused_place(project, out)
    _refuse_past_limit(name, _least_bytes(sample_set))
    release = _release(sample_set)
    content = release.model_dump_json().encode()
    _refuse_past_limit(name, len(content))
    if out.suffix.lower() == ".json" and not out.is_dir():
        write_bytes(out, content)
    else:
        roots = " ".join(f"--root {dataset}=FOLDER" for dataset in sample_set.recipe.datasets)
        section = (
            "## This release\n\nIt holds no picture and no landmark. To make the set from your own copies:\n\n"
            f"    curator rebuild {RELEASE_FILE} {roots}"
        )
        with folder_for(out) as folder:
            write_bytes(folder / RELEASE_FILE, content)
            write_text(
                folder / DATASHEET, datasheet(sample_set, release.samples, release.provenance, section)
            )
    return Released(out, len(release.samples), sum(len(clip.files) for clip in release.clips))


def _least_bytes(sample_set: SampleSet) -> int:
    """From the counts of rows alone, so that a set that is far too large is never read."""
    return sum(
        least * pq.read_metadata(sample_set.folder / f"{table}.parquet").num_rows
        for table, least in LEAST_BYTES_A_ROW.items()
    )


def _refuse_past_limit(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise CuratorError(
            f"The release of {name} would be past the limit of {MAX_BYTES // 1_000_000} MB. "
            "Make a set with fewer folds or samples."
        )


def _release(sample_set: SampleSet) -> Release:
    samples = _rows(sample_set.folder / "samples.parquet", ReleasedSample)
    datasets = dict.fromkeys(sample.dataset for sample in samples)
    return Release(
        fer_curator_release=1,
        name=sample_set.name,
        recipe=sample_set.recipe,
        summary=sample_set.summary,
        provenance=provenance_of(sample_set).under_pseudonyms(),
        clips=[clip for dataset in datasets for clip in _clips(sample_set.project, dataset, samples)],
        samples=samples,
        splits=_rows(sample_set.folder / "splits.parquet", ReleasedUse),
        variants=_rows(sample_set.folder / "variants.parquet", ReleasedVariant),
    )


def _rows[Row: (ReleasedSample, ReleasedUse, ReleasedVariant)](path: Path, kind: type[Row]) -> list[Row]:
    """The columns that are not released, such as the landmarks, are not even read."""
    with pq.ParquetFile(path) as file:
        batches = file.iter_batches(8_192, columns=[field.name for field in fields(kind)])
        return [kind(**row) for batch in batches for row in batch.to_pylist()]


def _clips(project: Project, dataset: str, samples: Sequence[ReleasedSample]) -> Iterator[ReleasedClip]:
    sample_of = {sample.clip_id: sample for sample in samples if sample.dataset == dataset}
    condition = "dataset = ? AND content_hash IN (SELECT unnest(?::VARCHAR[]))"
    clips = list(select_clips(project, condition, [dataset, [s.content_hash for s in sample_of.values()]]))
    by_content = {clip.footage.content_hash: clip for clip in clips}
    by_id = {(clip.clip_id, clip.footage.content_hash): clip for clip in clips}
    sql = "SELECT clip_id FROM stored_clips WHERE dataset = ? AND may_be_sideways"
    sideways = {row["clip_id"] for row in query_rows(project, sql, [dataset])}
    probed = read_parquet(project.path("dataset", dataset) / "files.parquet")
    hashes: dict[str, str] = dict(zip(probed["path"].to_pylist(), probed["sha256"].to_pylist(), strict=True))
    # The folders above all of the files are the holder's own business.
    wrapping = posixpath.commonpath({posixpath.dirname(path) for path in hashes})

    for clip_id, sample in sample_of.items():
        frozen = sample.content_hash
        clip = by_id.get((clip_id, frozen)) or by_content.get(frozen)
        if not clip or content_hash([hashes.get(file, "") for file in clip.footage.files]) != frozen:
            raise CuratorError(
                f"The clip {clip_id} has changed or gone since the set was made, so nobody could rebuild it. "
                "Put its files back and index again, or make a new set."
            )
        view = clip.view
        yield ReleasedClip(
            dataset=dataset,
            clip_id=clip_id,
            subject=sample.subject and sample.subject.removeprefix(f"{dataset}/"),
            label=clip.label,
            key_frames=clip.key_frames,
            has_neutral=clip.has_neutral,
            may_be_sideways=clip.clip_id in sideways,
            two_views=clip.two_views,
            box=view.box if view and (view.rotation, view.side) == (sample.rotation, sample.side) else None,
            files=[
                ReleasedFile(file.removeprefix(wrapping and f"{wrapping}/"), hashes[file])
                for file in clip.footage.files
            ],
        )
