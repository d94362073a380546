"""Names for clips that give nothing away. A clip's id can hold its label: `KA.AN1.39`."""

import hmac
from collections.abc import Sequence

from curator.marks.raters import project_secret
from curator.project.clips import footage_from_row, select_clips
from curator.project.database import query_rows, with_content
from curator.project.folder import Project
from curator.project.records import Clip, Footage

HANDLE = r"^[0-9a-f]{76}$"
"""The content hash, then a keyed hash of the id to tell copies apart."""


def handle_of(secret: bytes, clip_id: str, content_hash: str) -> str:
    return content_hash + hmac.new(secret, clip_id.encode(), "sha256").hexdigest()[:12]


def handle_of_clip(project: Project, clip: Clip) -> str:
    return handle_of(project_secret(project), clip.clip_id, clip.footage.content_hash)


def hash_in(handle: str) -> str:
    return handle[:64]


def ids_with_handles(project: Project, handles: Sequence[str]) -> dict[str, tuple[str, int]]:
    """The id and the length of each clip that still exists, also if its file was renamed."""
    secret, copies = project_secret(project), dict[str, list[tuple[str, int]]]()
    for row in query_rows(
        project,
        f"SELECT content_hash, clip_id, n_frames FROM folded.clips WHERE {with_content(map(hash_in, handles))}",
    ):
        copies.setdefault(row["content_hash"], []).append((row["clip_id"], row["n_frames"]))
    found = {}
    for handle in handles:
        same = copies.get(hash_in(handle), [])
        for clip_id, n_frames in same:
            if len(same) == 1 or handle_of(secret, clip_id, hash_in(handle)) == handle:
                found[handle] = clip_id, n_frames
    return found


def footage_with_handle(project: Project, handle: str) -> Footage | None:
    """Much quicker than finding the clip, whose view depends on the event log."""
    secret = project_secret(project)
    rows = query_rows(project, f"FROM folded.clips WHERE {with_content([hash_in(handle)])}")
    rows.sort(key=lambda row: handle_of(secret, row["clip_id"], row["content_hash"]) != handle)
    return footage_from_row(rows[0], project.dataset(rows[0]["dataset"]).root) if rows else None


def clips_with_handles(project: Project, handles: Sequence[str]) -> dict[str, Clip]:
    ids = {handle: clip_id for handle, (clip_id, _) in ids_with_handles(project, handles).items()}
    condition, parameters = f"{with_content(map(hash_in, ids))} AND clip_id IN ?", [list(ids.values())]
    clips = {clip.clip_id: clip for clip in select_clips(project, condition, parameters)} if ids else {}
    return {handle: clips[clip_id] for handle, clip_id in ids.items() if clip_id in clips}
