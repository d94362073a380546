"""What each clip looks like, measured once for each content and kept in the cache."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from curator.media.frames import read_frame
from curator.media.pictures import Picture, UnreadableMedia, resized, shrunk
from curator.project.cache import in_use
from curator.project.clips import select_clips
from curator.project.database import query
from curator.project.executor import in_threads
from curator.project.files import read_parquet, write_parquet
from curator.project.folder import Project
from curator.project.progress import Progress
from curator.project.records import Clip, View
from curator.project.schemas import FLOAT, TEXT

SIDE = 32
MEASURED_SIDE = 128
SAVE_EVERY = 4096
CACHED = pa.schema(
    {"content_hash": TEXT, "signature": pa.binary(SIDE * SIDE), "brightness": FLOAT, "sharpness": FLOAT}
)


@dataclass(frozen=True)
class Appearances:
    """Of each content's middle frame."""

    hashes: list[str]
    signatures: NDArray[np.uint8]
    """(contents, SIDE, SIDE): the picture in grey. A face can be made out, so it stays in the cache."""
    brightness: NDArray[np.floating]
    """The grey level, to 255, of the brightest spots near the centre."""
    sharpness: NDArray[np.floating]
    """Fine detail near the centre, as a share of coarse detail."""
    failures: dict[str, str]
    """Why a clip could not be measured, by its id. A copy of it elsewhere may be sound."""


def measure_clips(project: Project, progress: Progress) -> Appearances:
    """Every clip of the project. Stopped early, it keeps most of what it measured."""
    folder = project.cache / "appearances"
    with in_use(project, folder):
        tables = [CACHED.empty_table(), *map(read_parquet, sorted(folder.glob("[!.]*.parquet")))]
    known = set(pa.concat_tables(tables)["content_hash"].to_pylist())
    sql = "SELECT content_hash, min(clip_id) AS clip_id FROM stored_clips GROUP BY ALL ORDER BY clip_id"
    contents = query(project, sql).to_pydict()
    clip_of = dict(zip(contents["content_hash"], contents["clip_id"], strict=True))
    todo = [clip_id for content, clip_id in clip_of.items() if content not in known]
    failures: dict[str, str] = {}

    def measured() -> Iterator[dict[str, object]]:
        clips = select_clips(project, "clip_id IN (SELECT unnest(?::VARCHAR[]))", [todo])
        for done, (content, result) in enumerate(in_threads(_measure, clips), 1):
            progress("Looking at pictures", done, len(todo))
            if isinstance(result, str):
                failures[clip_of[content]] = result
            else:
                yield {"content_hash": content, **result}

    for batch in batched(measured(), SAVE_EVERY, strict=False):
        tables.append(pa.Table.from_pylist(batch, CACHED))
        write_parquet(folder / f"{uuid.uuid4().hex}.parquet", tables[-1])

    table = pa.concat_tables(tables)
    row_of = {content: row for row, content in enumerate(table["content_hash"].to_pylist())}
    table = table.take(np.array([row_of[content] for content in clip_of if content in row_of], int))
    signatures = np.frombuffer(b"".join(table["signature"].to_pylist()), np.uint8).reshape(-1, SIDE, SIDE)
    brightness, sharpness = table["brightness"].to_numpy(), table["sharpness"].to_numpy()
    return Appearances(table["content_hash"].to_pylist(), signatures, brightness, sharpness, failures)


def signature_of(picture: Picture) -> Picture:
    return resized(picture, SIDE, SIDE)


def _measure(clip: Clip) -> tuple[str, dict[str, object] | str]:
    footage = clip.footage
    try:
        picture = read_frame(footage, View(), footage.n_frames // 2, grey=True)
    except UnreadableMedia as error:
        return footage.content_hash, str(error)
    top, left = (length // 5 for length in picture.shape)
    centre = shrunk(picture[top : -top or None, left : -left or None], MEASURED_SIDE).astype(np.float32)
    soft, softer = (cv2.GaussianBlur(centre, (0, 0), sigma) for sigma in (1, 3))
    return footage.content_hash, {
        "signature": signature_of(picture).tobytes(),
        "brightness": float(np.percentile(centre, 99)),
        "sharpness": float(np.std(centre - soft) / (np.std(soft - softer) + 1e-3)),
    }
