"""A wall of clips' pictures, each a link to the player."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import urlencode

import streamlit as st


@dataclass(frozen=True)
class Tile:
    clip_id: str
    caption: str
    frame: int | None = None
    """None shows the clip's peak."""


def thumbnail_wall(tiles: Sequence[Tile]) -> None:
    """The browser fetches the pictures, so the page does not wait for them."""
    st.html(f'<div class="wall">{"".join(map(_as_html, tiles))}</div>')


def _as_html(tile: Tile) -> str:
    clip = {"clip": tile.clip_id}
    picture = urlencode(clip if tile.frame is None else {**clip, "frame": tile.frame})
    return (
        f'<a href="/annotate?{urlencode(clip)}" title="{escape(tile.clip_id)}">'
        f'<img src="/api/thumbnail?{escape(picture)}" alt="" loading="lazy"><span>{escape(tile.caption)}</span></a>'
    )
