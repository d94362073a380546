"""A release's clips, read from one's own files. The release says which files make a clip, so any layout will do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from curator.datasets.manifest import Manifest
from curator.datasets.named import NamedClip
from curator.datasets.probing import probe_files
from curator.exchange.release_format import Release
from curator.exchange.releases.own_copy import OwnCopy, find_copy
from curator.exchange.releases.rows import ReleasedClip, ReleasedSample
from curator.project.clips import footage_from_row
from curator.project.errors import CuratorError
from curator.project.files import write_bytes, write_parquet
from curator.project.folder import DatasetSettings, Project
from curator.project.leftovers import hidden_in
from curator.project.progress import Progress
from curator.project.records import Footage, View
from curator.project.schemas import CLIPS

ClipRow = dict[str, Any]
"""As a manifest has it."""


@dataclass(frozen=True)
class Viewed:
    """One's own files, seen as the release's maker saw theirs."""

    dataset: str
    clip_id: str
    footage: Footage
    view: View


def adopt_clips(
    project: Project, release: Release, folders: Mapping[str, Path], progress: Progress
) -> dict[str, Viewed]:
    """By clip id. If all is as released, the datasets that the project lacks are added to it."""
    clips = {dataset: [clip for clip in release.clips if clip.dataset == dataset] for dataset in folders}
    copies = {dataset: find_copy(folders[dataset], clips[dataset], progress) for dataset in folders}
    refuse_misfits([problem for copy in copies.values() for problem in copy.problems])
    with hidden_in(project.cache) as scratch:
        rows = {
            dataset: _read_clips(dataset, clips[dataset], copy, scratch / dataset, progress)
            for dataset, copy in copies.items()
        }
        viewed = _viewed(release, rows, folders)
        for dataset in sorted(folders):
            layout = release.provenance.sources[dataset].layout
            settings = DatasetSettings(root=folders[dataset], layout=layout)
            _add_dataset(project, dataset, settings, rows[dataset], scratch / dataset)
    return viewed


def refuse_misfits(problems: Sequence[str]) -> None:
    if problems:
        raise CuratorError(
            "The release does not fit your copy, so no set was written:\n"
            + "".join(f"  {problem}\n" for problem in problems)
            + "It needs the very files that it was made from: a converted or resized copy will not do."
        )


def _read_clips(
    dataset: str, clips: Sequence[ReleasedClip], copy: OwnCopy, probes_file: Path, progress: Progress
) -> dict[str, ClipRow]:
    files = sorted({file for files in copy.files.values() for file in files})
    probed, manifest = probe_files(copy.listing, files, probes_file, progress), Manifest(dataset, {})
    for clip in clips:
        named = NamedClip(
            clip.clip_id.removeprefix(f"{dataset}/"),
            copy.files[clip.clip_id],
            clip.subject,
            clip.label,
            key_frames=clip.key_frames,
            has_neutral=clip.has_neutral,
            may_be_sideways=clip.may_be_sideways,
            two_views=clip.two_views,
        )
        manifest.add(named, probed)
    misfits = (f for f in manifest.findings if f.severity == "error" or f.check_name == "left-out")
    refuse_misfits([finding.message for finding in misfits])
    return manifest.rows()


def _viewed(
    release: Release, rows: Mapping[str, Mapping[str, ClipRow]], folders: Mapping[str, Path]
) -> dict[str, Viewed]:
    boxes, viewed, problems = {clip.clip_id: clip.box for clip in release.clips}, dict[str, Viewed](), []
    for sample in release.samples:
        row = rows[sample.dataset][sample.clip_id]
        view = View(sample.rotation, sample.side, boxes[sample.clip_id])
        clip = Viewed(sample.dataset, sample.clip_id, footage_from_row(row, folders[sample.dataset]), view)
        if viewed.setdefault(sample.clip_id, clip).view != view or not _describes(sample, view, row):
            problems.append(f"The frames of {row['path']} are not those that {sample.sample_id!r} describes.")
    refuse_misfits(problems)
    return viewed


def _describes(sample: ReleasedSample, view: View, row: ClipRow) -> bool:
    frames = [sample.last_frame, sample.neutral_frame or 0, view.box.frame if view.box else 0]
    size = (row["height"], row["width"]) if view.rotation % 180 else (row["width"], row["height"])
    return (
        row["content_hash"] == sample.content_hash
        and size == (sample.width, sample.height)
        and all(0 <= frame < row["n_frames"] for frame in frames)
    )


def _add_dataset(
    project: Project, name: str, settings: DatasetSettings, rows: Mapping[str, ClipRow], probes_file: Path
) -> None:
    """Unless the project has its clips, even damaged."""
    folder = project.path("dataset", name)
    if any(folder.glob("clips.parquet*")) and name in project.names("dataset"):
        return
    with project.working_on("dataset", name):
        # First, since clips without settings are taken for a sign that the settings are damaged.
        if name not in project.names("dataset"):
            project.set_dataset(name, settings)
        if probes_file.exists():
            write_bytes(folder / "files.parquet", probes_file.read_bytes())
        write_parquet(folder / "clips.parquet", pa.Table.from_pylist(list(rows.values()), CLIPS))
