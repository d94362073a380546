"""From a raw folder to a dataset's manifests."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from unicodedata import normalize

import pyarrow as pa

from curator.datasets.collector import collecting
from curator.datasets.layouts import READERS, read_layout
from curator.datasets.listing import Listing, list_files
from curator.datasets.manifest import Manifest
from curator.datasets.named import Reading
from curator.datasets.probing import Probed, probe_files
from curator.datasets.published import compare_with_published
from curator.datasets.sheets import Sheet, read_sheet
from curator.datasets.unchanged import Indexed, recall, remember
from curator.project.errors import CuratorError
from curator.project.files import is_there, lies_in, write_parquet
from curator.project.findings import save_findings
from curator.project.folder import MAX_NAME_LENGTH, DatasetSettings, Project, TableKind
from curator.project.labels import canonical_label
from curator.project.progress import Progress, silent
from curator.project.records import Finding
from curator.project.schemas import SUBJECTS


@collecting(False)
def index_dataset(
    project: Project,
    path: Path | str,
    name: str | None = None,
    *,
    layout: str | None = None,
    pattern: str | None = None,
    labels: Mapping[str, str] | None = None,
    tables: Sequence[Path | str] | None = None,
    forget_tables: bool = False,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Indexed:
    """Writes the manifests of the folder at `path`. What is not given is kept from the last run.

    A table takes the place of the last one of its kind: of clips, or of subjects.
    """
    root = raw_folder(project, path)
    name = name or _default_name(project, root)
    folder = project.path("dataset", name)
    before = project.settings().datasets.get(name)
    if before and not (layout or pattern):
        layout, pattern = (before.layout if before.layout in READERS else None), before.pattern
    label_map = _label_map(labels) if labels else before.labels if before else {}
    sheets = _sheets(root, tables or [], before.tables if before and not forget_tables else {})
    files_of_tables = {kind: _from_root(root, sheet.file) for kind, sheet in sheets.items()}
    settings_as = partial(
        DatasetSettings, root=root, pattern=pattern, labels=label_map, tables=files_of_tables
    )

    with project.working_on("dataset", name):
        progress("Listing files", 0, 0)
        listing = list_files(root)
        last = before and recall(folder, before, listing, sheets.values())
        if last and before == settings_as(layout=layout or last.layout):
            return replace(last, files_read=0)
        reading = read_layout(listing, layout, pattern, list(sheets.values()))
        files = [file for clip in reading.clips for file in clip.files]
        probed = probe_files(listing, files, folder / "files.parquet", progress, scheduler)

        manifest = _manifest(name, label_map, pattern, listing, reading, probed)
        clips = manifest.table()
        if not clips:
            cause = next(finding for finding in manifest.findings if finding.clip_id)
            raise CuratorError(f"No clip in {root} can be read. {cause.message}")

        n_subjects = len(clips["subject"].unique().drop_null())
        manifest.findings += compare_with_published(reading.layout, len(clips), n_subjects)

        project.set_dataset(name, settings := settings_as(layout=reading.layout))
        described = [
            {"dataset": name, "subject": normalize("NFC", subject), "details": list(details.items())}
            for subject, details in reading.subjects.items()
        ]
        write_parquet(folder / "subjects.parquet", pa.Table.from_pylist(described, SUBJECTS))
        save_findings(project, name, "index", manifest.findings)
        write_parquet(folder / "clips.parquet", clips)
        result = Indexed(
            dataset=name,
            layout=reading.layout,
            clips=len(clips),
            subjects=n_subjects,
            frames=sum(clips["n_frames"].to_pylist()),
            labelled=len(clips) - clips["label"].null_count,
            files_read=probed.n_read,
            findings=manifest.findings,
        )
        remember(folder, settings, listing, sheets.values(), result)
    return result


def preview_dataset(project: Project, path: Path | str, pattern: str | None = None) -> Reading:
    """What indexing would find, from the names alone."""
    return read_layout(list_files(raw_folder(project, path)), None, pattern)


def raw_folder(project: Project, path: Path | str) -> Path:
    root = Path(path).expanduser().resolve()
    if not root.is_dir():
        cause = "is a file" if is_there(root) else "does not exist"
        raise CuratorError(f"{root} {cause}. Give the folder that holds the dataset.")
    if lies_in(project.folder, root):
        raise CuratorError(
            f"The project {project.folder} would be inside {root}, and a raw folder is never written. "
            "Put the project elsewhere with --project DIR."
        )
    return root


def _manifest(
    name: str,
    label_map: Mapping[str, str],
    pattern: str | None,
    listing: Listing,
    reading: Reading,
    probed: Probed,
) -> Manifest:
    manifest = Manifest(name, label_map, findings=listing.findings + reading.findings)
    for clip in reading.clips:
        manifest.add(clip, probed)
    misfit = f"its name does not fit {pattern or f'the {reading.layout} layout'}"
    misfit = "the table has no row for it" if reading.layout == "table" else misfit
    for file in reading.unmatched(listing):
        message = f"{file} is left out: {misfit}."
        manifest.findings.append(Finding("left-out", "warning", message, file))
    for old in sorted(set(label_map) - {clip.label for clip in reading.clips}):
        message = f"No clip has the label {old}, so none is renamed to {label_map[old]}."
        manifest.findings.append(Finding("unused-label", "warning", message))
    return manifest


def _sheets(
    root: Path, given: Sequence[Path | str], remembered: Mapping[TableKind, Path]
) -> dict[TableKind, Sheet]:
    sheets: dict[TableKind, Sheet] = {}
    for file in given:
        sheet = read_sheet(Path(file).expanduser().resolve())
        kind: TableKind = "clips" if sheet.of_clips else "subjects"
        if sheets.setdefault(kind, sheet) is not sheet:
            raise CuratorError(
                f"{sheets[kind].file.name} and {sheet.file.name} both describe {kind}. Join them into one table."
            )
    for kind, file in remembered.items():
        if kind not in sheets:
            if not is_there(root / file):
                raise CuratorError(
                    f"The dataset's table {root / file} is missing. Give its new place with --table, "
                    "or index without it with --forget-tables."
                )
            sheets[kind] = read_sheet(root / file)
    return sheets


def _from_root(root: Path, file: Path) -> Path:
    return file.relative_to(root) if file.is_relative_to(root) else file


def _default_name(project: Project, root: Path) -> str:
    datasets = project.settings().datasets
    for name, dataset in datasets.items():
        if dataset.root == root:
            return name
    name = re.sub(r"[^\w.+-]+", "-", root.name).lstrip(".+-")[:MAX_NAME_LENGTH].rstrip(".-") or "dataset"
    if name in datasets and is_there(datasets[name].root):
        raise CuratorError(
            f"The dataset {name} is the folder {datasets[name].root}. Give this folder another --name, "
            f"or give --name {name} if it is to take that one's place."
        )
    return name


def _label_map(labels: Mapping[str, str]) -> dict[str, str]:
    renamed = {}
    for old, new in labels.items():
        old_label, new_label = canonical_label(old), canonical_label(new)
        if not (old_label and new_label):
            raise CuratorError(f"The renaming {old}={new} lacks a label. Write it as OLD=NEW.")
        renamed[old_label] = new_label
    return renamed
