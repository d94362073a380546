"""Marks from a file into the project: all of them or none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from curator.exchange.clip_names import ClipFinder
from curator.exchange.mark_formats.table import READERS
from curator.exchange.reading import UNNAMED, Numbering, Problem, Reading, ReadMark
from curator.exchange.sheets import for_xml
from curator.marks.accounts import Account, Episode
from curator.marks.raters import known_spellings, refuse_odd_name
from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.events import Event, append_events
from curator.project.files import is_there
from curator.project.folder import Project
from curator.project.tables import MAX_BYTES

DEFAULT_RATER = "imported"


@dataclass(frozen=True)
class Change:
    clip_id: str
    rater: str
    before: str | None
    """None where the rater has not marked the clip."""
    after: str


@dataclass(frozen=True)
class Imported:
    """The counts are of one rater's accounts of one clip."""

    added: int
    replaced: int
    unchanged: int
    changes: list[Change]
    notes: list[str]
    saved: bool


class BadRows(CuratorError):
    def __init__(self, name: str, problems: Sequence[Problem]) -> None:
        lines = [f"{', '.join(filter(None, [name, p.place]))}: {p.message}" for p in problems]
        super().__init__("\n".join([*lines, "Nothing was imported."]))
        self.problems = problems


def import_marks(
    project: Project,
    path: Path,
    *,
    dataset: str | None = None,
    rater: str | None = None,
    numbering: Numbering | None = None,
    dry_run: bool = False,
) -> Imported:
    """A rater's marks of a clip take the place of their earlier ones, which stay in its history."""
    reading = _read(project, path, dataset, numbering)
    groups = _by_clip_and_rater(project, reading, (rater or "").strip())
    current = _current_accounts(project, sorted({clip_id for clip_id, _ in groups}))
    events, changes = [], []
    for (clip_id, name), marks in groups.items():
        with reading.at(", ".join(dict.fromkeys(mark.place for mark in marks))):
            refuse_odd_name(name)
            event_id, before = current.get((clip_id, name), (None, None))
            after = _account(marks, before or Account())
            if before is None or _essence(before) != _essence(after):
                changes.append(Change(clip_id, name, _in_words(before) if before else None, _in_words(after)))
                events.append(
                    Event("mark", name, clip_id, after.model_dump(), marks[0].clip.content_hash, event_id)
                )
    if reading.problems:
        raise BadRows(path.name, reading.problems)
    if not groups:
        raise CuratorError(" ".join([f"{path.name} holds no marks.", *reading.notes[:3]]))
    if events and not dry_run:
        append_events(project, events, all_or_none=True)
    added = sum(change.before is None for change in changes)
    return Imported(
        added, len(changes) - added, len(groups) - len(changes), changes, reading.notes, not dry_run
    )


def _read(project: Project, path: Path, dataset: str | None, numbering: Numbering | None) -> Reading:
    read = READERS.get("zip" if path.is_dir() else path.suffix.lower().removeprefix("."))
    if not is_there(path):
        raise CuratorError(f"There is no file {path}.")
    if not read:
        raise CuratorError(f"Marks cannot be read from {path.name}. The formats are {', '.join(READERS)}.")
    if path.stat().st_size > MAX_BYTES:
        raise CuratorError(f"{path.name} is past the limit of {MAX_BYTES:,} bytes.")
    reading = Reading(ClipFinder(project, dataset), numbering)
    read(path, reading)
    return reading


def _by_clip_and_rater(
    project: Project, reading: Reading, given: str
) -> dict[tuple[str, str], list[ReadMark]]:
    """The given rater stands for the file's only one. Among several, for the marks that name none."""
    spelled = known_spellings(project, [*(mark.rater for mark in reading.marks), given, DEFAULT_RATER])
    several = len({spelled[mark.rater] for mark in reading.marks if mark.rater}) > 1
    if several and given:
        reading.notes.append(
            f"The file names several raters, who are kept. {given} gets marks that name none."
        )
    groups = defaultdict(list)
    for mark in reading.marks:
        name = (mark.rater or given if several else given or mark.rater) or DEFAULT_RATER
        groups[mark.clip.clip_id, spelled[name]].append(mark)
    return groups


def _current_accounts(project: Project, clip_ids: list[str]) -> dict[tuple[str, str], tuple[str, Account]]:
    sql = "FROM clip_events WHERE kind = 'mark' AND clip_id IN (SELECT unnest(?::VARCHAR[]))"
    return {
        (row["clip_id"], row["author"]): (row["id"], Account.model_validate_json(row["payload"]))
        for row in query_rows(project, sql, [clip_ids])
    }


def _account(marks: Sequence[ReadMark], before: Account) -> Account:
    def stated(field: str) -> list[object]:
        return list(dict.fromkeys(mark.about_clip[field] for mark in marks if field in mark.about_clip))

    if len(statuses := stated("status")) > 1:
        raise CuratorError(f"one clip is both {statuses[0]} and {statuses[1]}. Give it one status.")
    return Account.model_validate(
        {
            "status": next(iter(statuses), "done"),
            "episodes": list(_named([mark.episode for mark in marks if mark.episode])),
            "note": "\n".join(map(str, stated("note"))) or ("" if statuses else before.note),
            "seconds": next(iter(stated("seconds")), before.seconds),
        }
    )


def _named(episodes: list[Episode]) -> Iterator[Episode]:
    """In order of time, and numbered as the player does. A row that is given twice counts once."""
    distinct = {episode.model_dump_json(): episode for episode in episodes}.values()
    if sum(episode.episode_id == UNNAMED and not episode.course for episode in distinct) > 1:
        raise CuratorError("one rater gives one clip two labels, and no frames to tell them apart. Keep one.")
    used = {episode.episode_id for episode in episodes}
    free = (f"e{number}" for number in range(1, len(episodes) + 1) if f"e{number}" not in used)
    for episode in sorted(distinct, key=lambda episode: list(episode.course.values())):
        yield (
            episode.model_copy(update={"episode_id": next(free)})
            if episode.episode_id == UNNAMED
            else episode
        )


def _essence(account: Account) -> object:
    """Without what a file does not hold, or may change: the order of rows, spaces, the last digits of a time."""
    episodes = sorted(episode.model_dump_json(exclude={"cleared"}) for episode in account.episodes)
    return account.status, episodes, for_xml(account.note).split(), round(account.seconds, 3)


def _in_words(account: Account) -> str:
    status = "" if account.status == "done" else account.status
    words = [
        status,
        *(episode.in_words() for episode in account.episodes),
        account.note and f"“{account.note}”",
    ]
    return "; ".join(filter(None, words)) or "no episode"
