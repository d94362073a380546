"""Writing tracks. Each batch of finished clips is a new file, so tracking can stop at any moment."""

import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow as pa

from curator.faces.clip_tracking import TrackedClip
from curator.faces.geometry import is_found
from curator.faces.tracks import points_to_arrow
from curator.project.files import read_parquet, write_parquet, written_whole
from curator.project.folder import Project
from curator.project.schemas import TRACKS

SAVE_EVERY_S = 3
CLIPS_PER_ROW_GROUP = 64


def replace_tracks(project: Project, dataset: str, clips: Sequence[TrackedClip]) -> None:
    """Stores these tracks in place of their clips' old ones. The caller holds the dataset's lock.

    Their boxes are dropped, since the new landmarks may be another face's.
    """
    folder = project.path("dataset", dataset)
    by_key = {(clip.content_hash, clip.correction): clip for clip in clips}
    emptied = []
    # Everything is written before anything is renamed, and the new file last: a clip never has two tracks.
    with ExitStack() as renames:
        new = renames.enter_context(written_whole(_new_file(folder / "tracks")))
        write_parquet(new, tracks_to_arrow(folder, list(by_key.values())), CLIPS_PER_ROW_GROUP)
        for path in [*folder.glob("tracks/[!.]*.parquet"), *folder.glob("boxes/[!.]*.parquet")]:
            old = read_parquet(path)
            keys = zip(old["content_hash"].to_pylist(), old["correction"].to_pylist(), strict=True)
            kept = [key not in by_key for key in keys]
            if not all(kept):
                write_parquet(
                    renames.enter_context(written_whole(path)), old.filter(kept), CLIPS_PER_ROW_GROUP
                )
            if not any(kept):
                emptied.append(path)
    for path in emptied:
        path.unlink()


@contextmanager
def saving[Done](
    folder: Path, to_table: Callable[[list[Done]], pa.Table]
) -> Iterator[Callable[[Done], None]]:
    """Saves finished clips every few seconds, each time to a new file."""
    unsaved: list[Done] = []
    saved_at = time.monotonic()

    def flush() -> None:
        nonlocal unsaved, saved_at
        clips, unsaved, saved_at = unsaved, [], time.monotonic()
        if clips:
            write_parquet(_new_file(folder), to_table(clips), CLIPS_PER_ROW_GROUP)

    def save(clip: Done) -> None:
        unsaved.append(clip)
        if time.monotonic() - saved_at > SAVE_EVERY_S:
            flush()

    try:
        yield save
    finally:
        flush()


def _new_file(folder: Path) -> Path:
    return folder / f"{uuid.uuid4().hex}.parquet"


def tracks_to_arrow(dataset_folder: Path, clips: Sequence[TrackedClip]) -> pa.Table:
    columns = {
        "dataset": [dataset_folder.name] * len(clips),
        "content_hash": [clip.content_hash for clip in clips],
        "correction": [clip.correction for clip in clips],
        "detector": [clip.detector for clip in clips],
        "rotation": [clip.view.rotation for clip in clips],
        "side": [clip.view.side for clip in clips],
        "width": [clip.width for clip in clips],
        "height": [clip.height for clip in clips],
        "n_found": [int(is_found(clip.points).sum()) for clip in clips],
        "most_faces": [clip.most_faces for clip in clips],
        "points": points_to_arrow([clip.points for clip in clips]),
        "movement": [pa.array(clip.proposal.movement, pa.float32(), from_pandas=True) for clip in clips],
        "suggestions": [[vars(episode) for episode in clip.proposal.episodes] for clip in clips],
    }
    return pa.table(columns, schema=TRACKS)
