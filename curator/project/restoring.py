"""Bringing back a damaged or missing event log."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from curator.project.backups import backups_of
from curator.project.errors import CuratorError
from curator.project.events import LOG_NAME
from curator.project.files import is_there, written_whole
from curator.project.folder import Project


@dataclass(frozen=True)
class Restored:
    backup: Path
    events: int
    salvaged: int
    """Events newer than the backup that could still be read from the old log."""
    old_log: Path | None


def restore_log(project: Project, backup: Path | None = None, *, adopt: bool = False) -> Restored:
    """From the newest backup, or this one. The old log is kept beside the new one.

    `adopt` takes another project's backup, as when a lost project is made anew. Marks find their clips by
    content hash.
    """
    if not (backup := backup or next(reversed(backups_of(project)), None)):
        raise CuratorError(f"{project.folder / 'backups'} holds no backup. Name one: curator restore FILE.")
    log, old_log = project.folder / LOG_NAME, None
    with written_whole(log) as partial:
        try:
            with closing(sqlite3.connect(partial)) as restored:
                events = _copy(project, backup, restored, adopt)
                salvaged = 0 if adopt else _salvage(log, restored)
        except sqlite3.OperationalError as error:
            raise CuratorError(
                f"{log} cannot be restored: {error}. If the disk is full, make room. Nothing was changed."
            ) from error
        if log.exists():
            old_log = log.with_name(f"events-before-restore-{time.time_ns()}.sqlite")
            try:
                # The log stays in place, or a restore that is killed here would salvage nothing the next time.
                old_log.hardlink_to(log)
            except OSError:
                log.rename(old_log)
        # A journal left by the old log would be rolled back into the new one.
        log.with_name(f"{LOG_NAME}-journal").unlink(missing_ok=True)
    return Restored(backup, events + salvaged, salvaged, old_log)


def _copy(project: Project, backup: Path, restored: sqlite3.Connection, adopt: bool) -> int:
    if not (is_there(backup) and backup.is_file()):
        raise CuratorError(f"{backup} is no file. Name another backup. Nothing was changed.")
    try:
        with closing(sqlite3.connect(backup)) as source:
            source.backup(restored)
        (verdict,) = restored.execute("PRAGMA integrity_check(1)").fetchone()
        projects = dict(restored.execute("SELECT project, count(*) FROM events GROUP BY 1"))
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE"):
            raise  # The backup is not to blame.
        verdict = str(error)
    if verdict != "ok":
        raise CuratorError(f"{backup} cannot be used ({verdict}). Name another backup. Nothing was changed.")
    if project.id not in projects and not adopt:
        raise CuratorError(
            f"{backup} belongs to another project, so nothing was changed. If that project was lost and this "
            "one takes its place, add --adopt."
        )
    return sum(projects.values())


def _salvage(log: Path, restored: sqlite3.Connection) -> int:
    (last_seq,) = restored.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()
    salvaged = 0
    with restored:
        for row in _readable_events(log, last_seq) if log.exists() else ():
            insert = f"INSERT OR IGNORE INTO events VALUES ({', '.join('?' * len(row))})"
            salvaged += restored.execute(insert, row).rowcount
    return salvaged


def _readable_events(log: Path, after_seq: int) -> Iterator[tuple[object, ...]]:
    """Up to where the log is damaged."""
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(log, timeout=30)) as old:
        yield from old.execute("SELECT * FROM events WHERE seq > ? ORDER BY seq", [after_seq])
