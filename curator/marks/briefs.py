"""What a rater is told about a clip. Whatever they must not see is left out here, not in the browser."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from curator.faces.geometry import is_found
from curator.faces.orientation import view_of
from curator.faces.tracks import Track, load_tracks
from curator.faces.usable_episodes import surest
from curator.marks.handles import clips_with_handles, hash_in
from curator.marks.protocol import current_protocol
from curator.marks.saving import AccountKind, SavedAccount, own_account, saved_accounts
from curator.marks.verdicts import agreed_parts
from curator.media.pictures import UnreadableMedia
from curator.project.database import narrowed_to
from curator.project.folder import Project
from curator.project.records import Clip, Coding, View

SURE_ENOUGH = 0.3


@dataclass(frozen=True)
class Brief:
    handle: str
    name: str
    label: str | None
    times: Sequence[float]
    view: View
    size: tuple[int, int] | None
    """Width and height of the upright frame. None until the clip is tracked."""
    face: list[float] | None
    """Left, top, right and bottom of where the face usually is."""
    movement: list[float | None]
    proposals: list[dict[str, float | None]]
    proposed_by: str
    coding: Coding
    own: SavedAccount | None
    others: list[SavedAccount]


def briefs_for(project: Project, rater: str, kind: AccountKind, handles: Sequence[str]) -> list[Brief]:
    """For an adjudication nothing is hidden. For a mark, other people's marks always are."""
    protocol, reviewing = current_protocol(project), kind == "adjudication"
    named = reviewing or protocol.show_labels
    clips = clips_with_handles(project, handles)
    accounts = saved_accounts(project, clips.values())
    with narrowed_to(project, map(hash_in, clips)):
        tracks = load_tracks(project, clips.values())
    agreed = agreed_parts(project, [clip.clip_id for clip in clips.values()]) if reviewing else {}
    briefs = []
    for handle, clip in clips.items():
        track, said = tracks.get(clip.clip_id), accounts[clip.clip_id]
        proposed_by, proposals = _proposals(clip, track) if protocol.suggests else ("", [])
        if reviewing:
            proposed_by, proposals = "raters", agreed[clip.clip_id]
        briefs.append(
            Brief(
                handle=handle,
                name=clip.clip_id if named else f"Clip {handle[-6:]}",
                label=clip.label if named else None,
                times=np.round(clip.footage.times, 4).tolist(),
                view=_view(clip),
                size=(track.width, track.height) if track else None,
                face=_face(track) if track else None,
                movement=[None if np.isnan(m) else round(m, 4) for m in track.movement.tolist()]
                if track
                else [],
                proposals=proposals,
                proposed_by=proposed_by,
                coding=_coding(clip, named, timed=reviewing or protocol.suggests),
                own=own_account(said, rater, kind),
                others=[account for account in said if reviewing and account.kind == "mark"],
            )
        )
    return briefs


def _proposals(clip: Clip, track: Track | None) -> tuple[str, list[dict[str, float | None]]]:
    if clip.footage.n_frames == 1:
        return "", []
    if clip.key_frames.peak_frame is not None:
        return "dataset", [vars(clip.key_frames)]
    if not track or not track.suggestions:
        return "", []
    # Enter accepts every proposal, so doubtful extras are not made. Without a neutral, the extras are speech.
    sure = [
        each for each in track.suggestions if clip.has_neutral and (each["confidence"] or 0) >= SURE_ENOUGH
    ]
    return "landmarks", sure or [surest(track.suggestions)]


def _coding(clip: Clip, named: bool, timed: bool) -> Coding:
    """Action units and ratings give the label away, and phases the frames too."""
    if not named:
        return Coding()
    return clip.coding if timed else replace(clip.coding, phases=())


def _view(clip: Clip) -> View:
    try:
        return view_of(clip)
    except UnreadableMedia:
        return View()  # Asking for its frames will tell why.


def _face(track: Track) -> list[float] | None:
    points = track.points[is_found(track.points)]
    return np.median(np.hstack([points.min(1), points.max(1)]), axis=0).tolist() if len(points) else None
