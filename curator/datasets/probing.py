"""Opening a dataset's files, and remembering them so that the next run opens only those that changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from curator.datasets.listing import VIDEO_EXTENSIONS, Listing
from curator.media.pictures import UnreadableMedia
from curator.media.probe import Probe, probe_file
from curator.project.executor import in_threads
from curator.project.files import read_parquet, write_parquet
from curator.project.progress import Progress
from curator.project.schemas import CLIPS, INT, TEXT

IMAGES_PER_TASK = 64
REMEMBERED = pa.schema(
    [("path", TEXT), ("stamp", TEXT), ("sha256", TEXT), ("stated_frames", INT)]
    + [CLIPS.field(name) for name in ("kind", "width", "height", "times", "checksums")]
)


@dataclass(frozen=True)
class Probed:
    probes: dict[str, Probe]
    failures: dict[str, str]
    """The cause, for each file that cannot be read."""
    n_read: int


def probe_files(listing: Listing, files: Sequence[str], memory: Path, progress: Progress) -> Probed:
    probes = {}
    for row in read_parquet(memory).to_pylist() if memory.exists() else []:
        file, stamp = row.pop("path"), row.pop("stamp")
        if listing.stamps.get(file) == stamp:
            probes[file] = Probe(**row)

    changed = [file for file in files if file not in probes]
    failures: dict[str, str] = {}
    n_read = 0
    try:
        for results in in_threads(partial(_probe_each, listing.root), _tasks(changed)):
            probes |= {file: result for file, result in results.items() if isinstance(result, Probe)}
            failures |= {file: result for file, result in results.items() if isinstance(result, str)}
            n_read += len(results)
            progress("Reading files", n_read, len(changed))
    finally:
        if n_read > len(failures):
            rows = [{"path": file, "stamp": listing.stamps[file], **vars(probes[file])} for file in probes]
            write_parquet(memory, pa.Table.from_pylist(rows, REMEMBERED))
    return Probed(probes, failures, n_read)


def _tasks(files: list[str]) -> list[list[str]]:
    videos = [[file] for file in files if file.lower().endswith(VIDEO_EXTENSIONS)]
    images = [file for file in files if not file.lower().endswith(VIDEO_EXTENSIONS)]
    return videos + [
        images[start : start + IMAGES_PER_TASK] for start in range(0, len(images), IMAGES_PER_TASK)
    ]


def _probe_each(root: Path, files: list[str]) -> dict[str, Probe | str]:
    results: dict[str, Probe | str] = {}
    for file in files:
        try:
            results[file] = probe_file(root / file)
        except UnreadableMedia as error:
            results[file] = str(error)
    return results
