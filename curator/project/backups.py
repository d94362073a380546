"""Copies of the event log, made with SQLite's backup call so that each is whole."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from curator.project.files import written_whole
from curator.project.folder import Project

EVERY_S = 600
RECENT_KEPT, DAYS_KEPT = 12, 30


def backups_of(project: Project) -> list[Path]:
    """Oldest first."""
    return sorted(project.folder.glob("backups/events-*.sqlite"))


def back_up(project: Project, log: sqlite3.Connection, *, at_least_s_apart: float = EVERY_S) -> None:
    """Unless the newest backup is recent, or already holds every event."""
    (last_seq,) = log.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()
    for newest in backups_of(project)[-1:]:
        if (
            newest.stem.endswith(f"-{last_seq:09}")
            or abs(time.time() - newest.stat().st_mtime) < at_least_s_apart
        ):
            return
    name = f"events-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{last_seq:09}.sqlite"
    with (
        written_whole(project.folder / "backups" / name) as partial,
        closing(sqlite3.connect(partial)) as copy,
    ):
        log.backup(copy)
        # A damaged log copies without complaint, and must not push the good backups out.
        if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it is damaged")
    _thin_out(backups_of(project))


def _thin_out(backups: list[Path]) -> None:
    last_of_each_day = list({path.name.split("-")[1]: path for path in backups}.values())
    for path in set(backups) - {*backups[-RECENT_KEPT:], *last_of_each_day[-DAYS_KEPT:]}:
        path.unlink(missing_ok=True)
