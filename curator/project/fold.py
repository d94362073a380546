"""The `folded` tables, kept up to date: a snapshot, and over it the contents that have changed since."""

from collections.abc import Iterable, Mapping

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from curator.project import snapshots
from curator.project.events import events_from
from curator.project.folder import Project
from curator.project.snapshots import FOLDED, SOURCES, script
from curator.project.stored_files import Stamps

MOST_CHANGES = 30_000
"""Events or tracks since the snapshot. Past that, a new one is taken."""

UNLESS_NARROWED = (
    "getvariable('narrowed_to') IS NULL OR list_contains(getvariable('narrowed_to')::BIGINT[], key)"
)


def with_keys(keys: Iterable[int]) -> str:
    """Written out, so that DuckDB can skip the row groups that hold none of them."""
    return f"key IN ({', '.join(map(str, keys)) or 'NULL'})"


class Fold:
    """For one thread at a time. Queries on other cursors see each change whole."""

    def __init__(self, project: Project, connection: Connection) -> None:
        self._project, self._connection = project, connection
        self._snapshots: list[str] = []
        self._newest = ""
        self._outdated: set[str] = set()
        self._basis: tuple[Stamps, int] | None = None
        self._track_files: Stamps = {}
        self._changes = 0
        self.last_event = (0, "")

    def has_clips_of(self, files: Mapping[str, Stamps]) -> bool:
        """Any thread may ask."""
        return (basis := self._basis) is not None and basis[0] == files["stored_clips"]

    def catch_up(self, files: Mapping[str, Stamps]) -> None:
        clips, tracks = files["stored_clips"], files["stored_tracks"]
        try:
            if not (self._basis and self._basis[0] == clips and self._took_changes(self._basis[1], tracks)):
                self._start_again(clips, tracks)
        except BaseException:
            self._basis = None
            raise

    def blames_snapshot(self, message: str) -> bool:
        """Whether a query's error says that the snapshot is damaged. If so, the next query takes a new one."""
        if not (self._newest and (f"{self._newest}.duckdb" in message or "Corrupt database file" in message)):
            return False
        self._outdated.add(self._newest)
        self._basis = None
        return True

    def _start_again(self, clips: Stamps, tracks: Stamps) -> None:
        while True:
            raters = snapshots.raters_per_clip(self._project)
            self._newest = snapshots.attach_snapshot(
                self._connection, self._project, clips, tracks, raters, self._outdated
            )
            self._lay_over(self._newest)
            if self._took_changes(raters, tracks) and raters == snapshots.raters_per_clip(self._project):
                self._basis = clips, raters
                return
            self._outdated.add(self._newest)

    def _lay_over(self, snapshot: str) -> None:
        run = self._connection.execute
        sql = ["BEGIN", "CREATE SCHEMA IF NOT EXISTS folded", "CREATE SCHEMA IF NOT EXISTS recent"]
        sql += [
            "CREATE OR REPLACE TABLE recent.keys (key BIGINT)",
            "CREATE OR REPLACE TABLE recent.files (file TEXT)",
        ]
        outdated = {"events": "", "clips": "", "tracks": "ANTI JOIN memory.recent.files USING (file)"}
        for table in [*SOURCES, *FOLDED]:
            kept = f"{snapshot}.{table} {outdated.get(table, 'ANTI JOIN memory.recent.keys USING (key)')}"
            sql += [f"CREATE OR REPLACE TABLE recent.{table} AS FROM {snapshot}.{table} LIMIT 0"]
            rows = f"(FROM {kept} UNION ALL FROM memory.recent.{table})"
            shown = UNLESS_NARROWED if table in ("clip_states", "tracks") else "true"
            sql += [f"CREATE OR REPLACE VIEW folded.{table} AS FROM {rows} WHERE {shown}"]
        with self._connection.cursor() as cursor:
            cursor.execute(";".join([*sql, "" if self._snapshots else script("views"), "COMMIT"]))
        # A query that is just starting may still name the one before.
        self._snapshots = [*(name for name in self._snapshots if name != snapshot), snapshot]
        if len(self._snapshots) > 2:
            run(f"DETACH {self._snapshots.pop(0)}")
        self._track_files = dict(run(f"FROM {snapshot}.track_files").fetchall())
        newest = run(f"SELECT seq, id FROM {snapshot}.events ORDER BY seq DESC LIMIT 1").fetchall()
        self.last_event = newest[0] if newest else (0, "")
        self._changes = 0

    def _took_changes(self, raters: int, tracks: Stamps) -> bool:
        """False if only a new snapshot will do."""
        seq, event_id = self.last_event
        events = events_from(self._project, seq, MOST_CHANGES + 2)
        if seq:
            if events["id"][:1].to_pylist() != [event_id]:
                return False  # The log was restored from a backup.
            events = events[1:]
        if not events and tracks == self._track_files:
            return True
        if "setting" in events["kind"].to_pylist() and snapshots.raters_per_clip(self._project) != raters:
            return False
        keys = self._add_events(events) | self._replace_tracks(tracks)
        self._changes += max(len(events), len(keys))
        if self._changes > MOST_CHANGES:
            return False
        with snapshots.folding(self._connection, "folded", with_keys(keys), raters) as cursor:
            cursor.execute("CREATE TEMP TABLE changed AS SELECT unnest(?::BIGINT[]) AS key", [list(keys)])
            cursor.execute("INSERT INTO recent.keys FROM changed")
            for table in FOLDED:
                cursor.execute(f"DELETE FROM recent.{table} WHERE key IN (FROM changed)")
                cursor.execute(f"INSERT INTO recent.{table} FROM temp.{table}")
        return True

    def _add_events(self, events: pa.Table) -> set[int]:
        if not events:
            return set()
        self._connection.register("arrived", events)
        self.last_event = events["seq"][-1].as_py(), events["id"][-1].as_py()
        return self._keys(
            "INSERT INTO recent.events SELECT key_of(content_hash), * FROM arrived RETURNING key"
        )

    def _replace_tracks(self, tracks: Stamps) -> set[int]:
        changed = sorted({file for file, _ in tracks.items() ^ self._track_files.items()})
        if not changed:
            return set()
        self._track_files = tracks
        keys = self._keys("SELECT key FROM folded.tracks WHERE file IN ?", changed)
        with self._connection.cursor() as cursor:
            cursor.begin()
            cursor.execute("INSERT INTO recent.files SELECT unnest(?)", [changed])
            cursor.execute("DELETE FROM recent.tracks WHERE file IN ?", [changed])
            cursor.execute(f"INSERT INTO recent.tracks {snapshots.track_summaries(tracks.keys() & changed)}")
            cursor.commit()
        return keys | self._keys("SELECT key FROM recent.tracks WHERE file IN ?", changed)

    def _keys(self, sql: str, *parameters: object) -> set[int]:
        return {key for (key,) in self._connection.execute(sql, parameters).fetchall()}
