"""A set without its faces, for those who hold the same datasets."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from curator.exchange.datasheet import DATASHEET, datasheet
from curator.exchange.destinations import folder_for, unused_place
from curator.exchange.provenance import provenance_of
from curator.exchange.release_format import (
    MAX_BYTES,
    RELEASE_FILE,
    WITHHELD,
    Release,
    ReleasedClip,
    ReleasedFile,
)
from curator.media.probe import content_hash
from curator.project.clips import select_clips
from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.files import read_parquet, write_bytes
from curator.project.folder import Project
from curator.sets.samples import Sample
from curator.sets.store import SampleSet, open_set


@dataclass(frozen=True)
class Released:
    path: Path
    samples: int
    files: int
    """The raw files that a rebuild needs."""


def release_set(project: Project, name: str, out: Path | str) -> Released:
    """Writes a folder or a `.zip` with the release and its datasheet, or to a `.json` the release alone."""
    sample_set, out = open_set(project, name), unused_place(project, out)
    samples = sample_set.samples()
    release = _release(sample_set, samples)
    content = release.model_dump_json().encode()
    if len(content) > MAX_BYTES:
        raise CuratorError(
            f"The release of {name} would be past the limit of {MAX_BYTES // 1_000_000} MB. "
            "Make a set with fewer folds or samples."
        )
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
            write_bytes(
                folder / DATASHEET, datasheet(sample_set, samples, release.provenance, section).encode()
            )
    return Released(out, len(samples), sum(len(clip.files) for clip in release.clips))


def _release(sample_set: SampleSet, samples: Sequence[Sample]) -> Release:
    def rows(table: str, *withheld: str) -> list[dict[str, object]]:
        return read_parquet(sample_set.folder / f"{table}.parquet").drop_columns(list(withheld)).to_pylist()

    project, datasets = sample_set.project, sample_set.recipe.datasets
    return Release.model_validate(
        {
            "fer_curator_release": 1,
            "name": sample_set.name,
            "recipe": sample_set.recipe,
            "summary": sample_set.summary,
            "provenance": provenance_of(sample_set).under_pseudonyms(),
            "clips": [clip for dataset in datasets for clip in _clips(project, dataset, samples)],
            "samples": rows("samples", *WITHHELD),
            "splits": rows("splits", "set_name"),
            "variants": rows("variants"),
        }
    )


def _clips(project: Project, dataset: str, samples: Sequence[Sample]) -> Iterator[ReleasedClip]:
    probed = read_parquet(project.path("dataset", dataset) / "files.parquet").select(["path", "sha256"])
    hashes = {row["path"]: row["sha256"] for row in probed.to_pylist()}
    # The folders above all of the files are the holder's own business.
    wrapping = posixpath.commonpath({posixpath.dirname(path) for path in hashes})
    clips = list(select_clips(project, "dataset = ?", [dataset]))
    by_content = {clip.footage.content_hash: clip for clip in clips}
    by_id = {(clip.clip_id, clip.footage.content_hash): clip for clip in clips}
    sql = "SELECT clip_id FROM stored_clips WHERE dataset = ? AND may_be_sideways"
    sideways = {row["clip_id"] for row in query_rows(project, sql, [dataset])}

    for clip_id, sample in {s.clip_id: s for s in samples if s.dataset == dataset}.items():
        frozen = sample.footage.content_hash
        clip = by_id.get((clip_id, frozen)) or by_content.get(frozen)
        if not clip or content_hash([hashes.get(file, "") for file in clip.footage.files]) != frozen:
            raise CuratorError(
                f"{sample.footage.files[0]} of {dataset} has changed or gone since the set was made, so nobody "
                "could rebuild it. Put it back and index again, or make a new set."
            )
        view = clip.view
        is_same_view = view and (view.rotation, view.side) == (sample.view.rotation, sample.view.side)
        yield ReleasedClip(
            dataset=dataset,
            clip_id=clip_id,
            subject=sample.subject and sample.subject.removeprefix(f"{dataset}/"),
            label=clip.label,
            key_frames=clip.key_frames,
            has_neutral=clip.has_neutral,
            may_be_sideways=clip.clip_id in sideways,
            two_views=clip.two_views,
            box=view.box if view and is_same_view else None,
            files=[
                ReleasedFile(name=file.removeprefix(wrapping and f"{wrapping}/"), sha256=hashes[file])
                for file in clip.footage.files
            ],
        )
