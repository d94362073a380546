"""A released set again, from one's own copies of its datasets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import to_json

from curator.datasets.indexing import raw_folder
from curator.datasets.manifest import Manifest
from curator.datasets.named import NamedClip
from curator.datasets.probing import probe_files
from curator.exchange.own_copy import OwnCopy, find_copy
from curator.exchange.release_format import Release, ReleasedClip, ReleasedSample, read_release
from curator.exchange.retracking import Viewed, tracks_in_views
from curator.faces.geometry import Points, aligned, face_crop, is_found
from curator.faces.tracks import points_to_arrow
from curator.project.clips import footage_from_row
from curator.project.errors import CuratorError
from curator.project.files import write_bytes, write_parquet, write_text, written_whole
from curator.project.folder import DatasetSettings, Project
from curator.project.leftovers import hidden_in
from curator.project.progress import Progress, silent
from curator.project.records import View
from curator.project.schemas import CLIPS, SAMPLES
from curator.sets.changes import RELEASED_FILE

ClipRows = dict[str, dict[str, Any]]
"""A manifest's rows, by clip id."""


@dataclass(frozen=True)
class Rebuilt:
    name: str
    samples: int
    files: int
    other_landmarks: int
    """Samples whose landmarks here would not give the released crop. Their pixels are the same all the same."""

    def in_words(self) -> str:
        done = f"Rebuilt the set {self.name}: {self.samples:,} samples, from {self.files:,} identical files."
        differ = f"The landmarks of {self.other_landmarks:,} samples differ from the maker's. Their pictures do not."
        return f"{done} {differ}" if self.other_landmarks else done


def rebuild_set(
    project: Project, release: Path | str, roots: Mapping[str, Path | str], *, progress: Progress = silent
) -> Rebuilt:
    """Makes the set under its released name. A dataset that the project has needs no root."""
    released = read_release(Path(release).expanduser())
    name, folders = released.name, _folders(project, released, roots)
    with project.working_on("set", name):
        if project.path("set", name).exists():
            raise CuratorError(f"The set {name} exists. Remove it, or rebuild in a new --project.")
        clips = {dataset: [c for c in released.clips if c.dataset == dataset] for dataset in folders}
        copies = {dataset: find_copy(folders[dataset], clips[dataset], progress) for dataset in folders}
        _refuse([problem for copy in copies.values() for problem in copy.problems])

        rows: ClipRows = {}
        with hidden_in(project.cache) as scratch:
            for dataset, copy in copies.items():
                rows |= _read_clips(dataset, clips[dataset], copy, scratch / dataset, progress)
            wanted = _views(released, rows, folders)
            for dataset in set(folders) - set(project.names("dataset")):
                settings = DatasetSettings(
                    root=folders[dataset], layout=released.provenance.sources[dataset].layout
                )
                _add_dataset(project, dataset, settings, rows, scratch / dataset)

        tracks = tracks_in_views(project, list(wanted.values()), progress)
        _refuse(
            [f"No face was found in {id!r}." for id, points in tracks.items() if not is_found(points).any()]
        )
        points = [_filled(tracks[sample.clip_id]) for sample in released.samples]
        references = [_reference(sample, tracks[sample.clip_id]) for sample in released.samples]
        _write_set(project, released, rows, points, references)

    pairs = zip(released.samples, points, strict=True)
    moved = sum(not np.allclose(face_crop(p[s.peak_frame]).ravel(), s.crop, atol=1e-5) for s, p in pairs)
    if released.summary.detector != "dlib":
        moved = 0  # Its crops were not taken from landmarks.
    return Rebuilt(name, len(released.samples), sum(len(clip.files) for clip in released.clips), moved)


def _folders(project: Project, release: Release, roots: Mapping[str, Path | str]) -> dict[str, Path]:
    datasets, known = release.recipe.datasets, project.settings().datasets
    for dataset in datasets:
        project.path("dataset", dataset)
    if unknown := sorted(set(roots) - set(datasets)):
        raise CuratorError(
            f"The release has no dataset {unknown[0]}. Its datasets are {', '.join(datasets)}."
        )
    if lacking := [f"--root {name}=FOLDER" for name in datasets if name not in roots and name not in known]:
        raise CuratorError(f"Say where your copy of each dataset is: add {' '.join(lacking)}.")
    folders = {
        name: raw_folder(project, roots[name] if name in roots else known[name].root) for name in datasets
    }
    for name, folder in folders.items():
        if name in known and known[name].root != folder:
            raise CuratorError(
                f"The dataset {name} of this project is the folder {known[name].root}, not {folder}. "
                f"Rebuild in a new --project, or first index the new place with --name {name}."
            )
    return folders


def _refuse(problems: Sequence[str]) -> None:
    if problems:
        raise CuratorError(
            "The release does not fit your copy, so no set was written:\n"
            + "".join(f"  {problem}\n" for problem in problems)
            + "It needs the very files that it was made from: a converted or resized copy will not do."
        )


def _read_clips(
    dataset: str, clips: Sequence[ReleasedClip], copy: OwnCopy, memory: Path, progress: Progress
) -> ClipRows:
    """The release says which files make a clip, so the copy need not be in a known layout."""
    files = sorted({file for files in copy.files.values() for file in files})
    probed, manifest = probe_files(copy.listing, files, memory, progress), Manifest(dataset, {})
    for clip in clips:
        told = {
            name: getattr(clip, name)
            for name in ("key_frames", "has_neutral", "may_be_sideways", "two_views")
        }
        name = clip.clip_id.removeprefix(f"{dataset}/")
        manifest.add(NamedClip(name, copy.files[clip.clip_id], clip.subject, clip.label, **told), probed)
    _refuse([finding.message for finding in manifest.findings if finding.severity == "error"])
    return manifest.rows


def _views(release: Release, rows: ClipRows, folders: Mapping[str, Path]) -> dict[str, Viewed]:
    boxes, views, problems = {clip.clip_id: clip.box for clip in release.clips}, {}, []
    for sample in release.samples:
        row, box = rows[sample.clip_id], boxes[sample.clip_id]
        frames = [sample.last_frame, sample.neutral_frame or 0, box.frame if box else 0]
        size = (row["height"], row["width"]) if sample.rotation % 180 else (row["width"], row["height"])
        is_inside = all(0 <= frame < row["n_frames"] for frame in frames)
        if not is_inside or (row["content_hash"], *size) != (
            sample.content_hash,
            sample.width,
            sample.height,
        ):
            problems.append(f"The frames of {row['path']} are not those that {sample.sample_id!r} describes.")
        footage = footage_from_row(row, folders[sample.dataset])
        view = View(sample.rotation, sample.side, box)
        views[sample.clip_id] = Viewed(sample.dataset, sample.clip_id, footage, view)
    _refuse(problems)
    return views


def _add_dataset(
    project: Project, name: str, settings: DatasetSettings, rows: ClipRows, memory: Path
) -> None:
    folder = project.path("dataset", name)
    own = [rows[clip_id] for clip_id in sorted(rows) if rows[clip_id]["dataset"] == name]
    with project.working_on("dataset", name):
        if memory.exists():
            write_bytes(folder / "files.parquet", memory.read_bytes())
        write_parquet(folder / "clips.parquet", pa.Table.from_pylist(own, CLIPS))
        project.set_dataset(name, settings)


def _filled(points: Points) -> Points:
    """The maker's landmarks may have come from another tracker, which found a face in more frames."""
    found = np.flatnonzero(is_found(points))
    return points[found[np.searchsorted(found, np.arange(len(points))).clip(max=len(found) - 1)]]


def _reference(sample: ReleasedSample, points: Points) -> Points:
    if sample.reference == "median":
        return np.median(aligned(points[is_found(points)]), axis=0)
    return _filled(points)[sample.neutral_frame or 0]


def _write_set(
    project: Project, release: Release, rows: ClipRows, points: Sequence[Points], references: Sequence[Points]
) -> None:
    samples, table = release.samples, release.samples_table()
    spans = [clip[s.first_frame : s.last_frame + 1] for s, clip in zip(samples, points, strict=True)]
    columns = {
        **{name: table[name] for name in table.column_names},
        **{
            name: [rows[s.clip_id][name] for s in samples] for name in ("kind", "files", "times", "checksums")
        },
        "set_name": [release.name] * len(samples),
        "points": points_to_arrow(spans),
        "reference_points": [reference.astype(np.float32).ravel() for reference in references],
    }
    with written_whole(project.path("set", release.name)) as folder:
        write_text(folder / "recipe.toml", release.recipe.as_toml())
        write_bytes(folder / "summary.json", to_json(release.summary, indent=2))
        write_text(folder / RELEASED_FILE, release.provenance.model_dump_json())
        write_parquet(folder / "samples.parquet", pa.table(columns, schema=SAMPLES))
        write_parquet(folder / "splits.parquet", release.splits_table())
        write_parquet(folder / "variants.parquet", release.variants_table())
