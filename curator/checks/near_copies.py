"""Searching a project for pictures that were re-encoded, resized or mirrored."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from scipy.cluster.hierarchy import DisjointSet

from curator.checks.appearance import Appearances
from curator.checks.similarity import candidate_pairs, same_pictures
from curator.datasets.copies import NEAR_COPIES, NEAR_COPIES_FILE
from curator.media.frames import read_frames
from curator.media.pictures import Picture, UnreadableMedia
from curator.project.clips import select_clips
from curator.project.files import write_parquet
from curator.project.folder import Project
from curator.project.progress import Progress
from curator.project.records import Footage, View

FRAMES_COMPARED = 5


def search_near_copies(
    project: Project, datasets: Sequence[str], appearances: Appearances, progress: Progress
) -> None:
    """Saves, for each of these datasets, the near copies that its clips have in any dataset."""
    progress("Searching for copies", 0, 0)
    pairs = [[appearances.hashes[row] for row in pair] for pair in candidate_pairs(appearances.signatures)]
    footage: dict[str, Footage] = {}
    held: dict[str, set[str]] = {dataset: set() for dataset in datasets}
    contents = sorted({content for pair in pairs for content in pair})
    for clip in select_clips(project, "content_hash IN (SELECT unnest(?::VARCHAR[]))", [contents]):
        footage.setdefault(clip.footage.content_hash, clip.footage)
        held.get(clip.dataset, set()).add(clip.footage.content_hash)

    joined, links = DisjointSet(contents), []
    for done, (first, second) in enumerate(pairs):
        progress("Comparing likely copies", done, len(pairs))
        if not joined.connected(first, second) and _are_copies(footage[first], footage[second]):
            joined.merge(first, second)
            links.append((first, second))
    for dataset, own in held.items():
        groups = {joined[content] for content in own}
        rows = [
            dict(zip(NEAR_COPIES.names, link, strict=True)) for link in links if joined[link[0]] in groups
        ]
        write_parquet(
            project.path("dataset", dataset) / NEAR_COPIES_FILE, pa.Table.from_pylist(rows, NEAR_COPIES)
        )


def _are_copies(first: Footage, second: Footage) -> bool:
    try:
        return first.n_frames == second.n_frames and same_pictures(_spread(first), _spread(second))
    except UnreadableMedia:
        return False  # The check for unreadable files reports it.


def _spread(footage: Footage) -> list[Picture]:
    """One person's clips all start alike, so frames are taken from all over."""
    numbers = np.unique(np.linspace(0, footage.n_frames - 1, FRAMES_COMPARED).astype(int)).tolist()
    return list(read_frames(footage, View(), numbers, grey=True))
