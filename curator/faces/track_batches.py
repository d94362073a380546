"""The landmarks of many episodes, read once and in the order in which they are stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from curator.faces.geometry import Points
from curator.faces.tracks import points_from_arrow
from curator.project.database import query
from curator.project.files import groups_with, opened_parquet
from curator.project.folder import Project

Indices = NDArray[np.intp]

FRAMES_PER_BATCH = 32_768
_FILES = "SELECT DISTINCT file FROM folded.tracks WHERE dataset = ? ORDER BY file"


@dataclass(frozen=True)
class TrackBatch:
    """All the episodes of a clip are in one batch."""

    rows: Indices
    """Of the episodes' table, ascending."""
    starts: Indices
    """Where each one's clip begins in `points`."""
    sizes: Indices
    """(episodes, 2): the upright frame's width and height."""
    points: Points
    """(frames, 68, 2)"""


class _Piece(NamedTuple):
    """A batch from one file, as it is stored."""

    rows: Indices
    starts: Indices
    sizes: Indices
    frames: pa.ListArray


def track_batches(project: Project, dataset: str, episodes: pa.Table, rows: Indices) -> Iterator[TrackBatch]:
    """For these rows of `episodes`, which are of this dataset. It needs content_hash, correction and n_frames."""
    paths = query(project, _FILES, [dataset])["file"].to_pylist() if len(rows) else []
    pieces: list[_Piece] = []
    held = 0
    for piece in _stored_tracks(paths, episodes, rows):
        pieces.append(piece._replace(starts=held + piece.starts))
        held += len(piece.frames)
        if held >= FRAMES_PER_BATCH:
            yield _joined(pieces)
            pieces, held = [], 0
    if pieces:
        yield _joined(pieces)


def runs(starts: Indices, lengths: Indices) -> Indices:
    """`start`, `start + 1` and so on, for each start in turn."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def _stored_tracks(paths: list[str], episodes: pa.Table, rows: Indices) -> Iterator[_Piece]:
    hashes = _as_bytes(episodes["content_hash"].take(rows))
    order = np.argsort(hashes)
    hashes, rows = hashes[order], rows[order]
    corrections, n_frames = episodes["correction"].combine_chunks(), episodes["n_frames"].to_numpy()
    unread = np.ones(len(episodes), bool)
    for path in paths:
        with opened_parquet(Path(path)) as file:
            keys = file.read(["content_hash", "correction", "width", "height"], use_threads=False)
            stored = _as_bytes(keys["content_hash"])
            first = np.searchsorted(hashes, stored)
            counts = np.searchsorted(hashes, stored, "right") - first
            own, places = rows[runs(first, counts)], np.arange(len(stored)).repeat(counts)
            same = np.asarray(pc.equal(corrections.take(own), keys["correction"].take(places)))
            # While tracks are being replaced, a clip has one in each of two files.
            own, places = own[same & unread[own]], places[same & unread[own]]
            unread[own] = False
            if not len(own):
                continue
            sizes, start = np.c_[keys["width"], keys["height"]][places], 0
            groups, places = groups_with(file, places)
            size = max(1, FRAMES_PER_BATCH // int(n_frames[own].max()))
            for batch in file.iter_batches(size, groups, ["points"], use_threads=False):
                here = slice(*np.searchsorted(places, [start, start + len(batch)]))
                if len(own[here]):
                    wanted, clip_of = np.unique_inverse(places[here] - start)
                    clips = batch["points"] if len(wanted) == len(batch) else batch["points"].take(wanted)
                    yield _Piece(own[here], clips.offsets.to_numpy()[clip_of], sizes[here], clips.values)
                start += len(batch)


def _joined(pieces: list[_Piece]) -> TrackBatch:
    *by_episode, frames = zip(*pieces, strict=True)
    rows, starts, sizes = map(np.concatenate, by_episode)
    order = np.argsort(rows)
    return TrackBatch(rows[order], starts[order], sizes[order], points_from_arrow(pa.concat_arrays(frames)))


def _as_bytes(texts: pa.ChunkedArray) -> NDArray[np.bytes_]:
    """A chunk at a time, since a Python object for each takes twice the memory."""
    chunks = pa.table([texts], ["text"]).to_batches(FRAMES_PER_BATCH)
    return np.concatenate(
        [np.array(chunk["text"].to_pylist(), bytes) for chunk in chunks] or [np.array([], bytes)]
    )
