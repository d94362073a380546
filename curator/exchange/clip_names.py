"""Finding a clip by the name that another tool or a person gave it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from os.path import commonprefix

import pyarrow as pa

from curator.datasets.listing import folder_of, name_of, without_extension
from curator.datasets.locating import Locator, path_parts
from curator.project.database import query
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.tables import whole_number


@dataclass(frozen=True)
class KnownClip:
    place: int
    clip_id: str
    subject: str | None
    path: str
    kind: str
    n_frames: int
    content_hash: str


class ClipFinder:
    def __init__(self, project: Project, dataset: str | None) -> None:
        if dataset:
            project.dataset(dataset)
        self._project, self._dataset = project, dataset
        rows = self._select("clip_id, subject, path, kind, n_frames, content_hash").to_pylist()
        self._by_id = {row["clip_id"]: KnownClip(place, **row) for place, row in enumerate(rows)}

    def find(self, *names: str, person: str = "", content_hash: str = "") -> KnownClip:
        """By the first of the names that fits any clip: an id, a path, or the end of either."""
        found = next(filter(None, (self._named(name, person) for name in names)), set())
        if content_hash:
            same_content = self._by_content.get(content_hash.lower(), set())
            if found and not found & same_content:
                raise CuratorError(
                    f"{names[0]} is not the file that was marked: its content hash differs. Index that file, "
                    "or take this mark out."
                )
            found = found & same_content or same_content
        name = repr(names[0]) + (f" of the person {person!r}" if person else "")
        if not found:
            where = f"the dataset {self._dataset}" if self._dataset else "this project"
            raise CuratorError(f"{where} has no clip {name}. Give its id or its file's name.")
        if len(found) > 1:
            first, second, *_ = sorted(clip.clip_id for clip in found)
            raise CuratorError(
                f"{name} fits {len(found):,} clips, such as {first} and {second}. Give its id, its folder or "
                "its person, or add --dataset."
            )
        return next(iter(found))

    def times(self, clip: KnownClip) -> list[float]:
        return self._times[clip.place].as_py()

    def file_numbers(self, clip: KnownClip) -> list[int]:
        """The number in the name of each frame's file. Empty where there is none."""
        names = [without_extension(file) for file in self._files[clip.place].as_py()]
        shared = commonprefix(names).rstrip("0123456789")  # noqa: RUF071 (letters, not folders)
        numbers = [re.match(r"\d+", name[len(shared) :]) for name in names]
        return [int(number[0]) for number in numbers if number] if all(numbers) else []

    def _named(self, name: str, person: str) -> set[KnownClip]:
        if name in self._by_id:
            return {self._by_id[name]}
        found = self._by_path.find(name)
        if person and (own := self._by_person.get((_loose(person), _loose(name)))):
            return own & found or own
        return {c for c in found if not person or not c.subject or _loose(person) in _people(c)}

    @cached_property
    def _by_path(self) -> Locator[KnownClip]:
        return Locator((name, clip) for clip in self._by_id.values() for name in _whole_names(clip))

    @cached_property
    def _by_person(self) -> dict[tuple[str, str], set[KnownClip]]:
        clips = defaultdict(set)
        for clip in self._by_id.values():
            people = _people(clip)
            for name in {_loose(name_of(whole)) for whole in _whole_names(clip) if whole}:
                for person in people:
                    clips[person, name].add(clip)
                    clips[person, name.removeprefix(f"{_loose(clip.subject or person)} ")].add(clip)
        return clips

    @cached_property
    def _by_content(self) -> dict[str, set[KnownClip]]:
        clips = defaultdict(set)
        for clip in self._by_id.values():
            clips[clip.content_hash].add(clip)
        return clips

    @cached_property
    def _times(self) -> pa.ChunkedArray:
        return self._select("times")["times"]

    @cached_property
    def _files(self) -> pa.ChunkedArray:
        return self._select("files")["files"]

    def _select(self, columns: str) -> pa.Table:
        sql = f"SELECT {columns} FROM stored_clips WHERE dataset = coalesce(?, dataset) ORDER BY clip_id"
        return query(self._project, sql, [self._dataset or None])


def _whole_names(clip: KnownClip) -> list[str]:
    names = [clip.clip_id.partition("/")[2], clip.path, without_extension(clip.path)]
    return [*names, folder_of(clip.path)] if clip.kind == "images" and clip.n_frames > 1 else names


def _people(clip: KnownClip) -> set[str]:
    """A sheet may call `sub01` just `1`. Where the dataset names nobody, a folder may."""
    names = [_loose(name) for name in ([clip.subject] if clip.subject else path_parts(folder_of(clip.path)))]
    return {*names, *(re.sub(r"^\D+(?=\d+$)", "", name) for name in names)}


def _loose(name: str) -> str:
    """A spreadsheet turns `001` into `1`, or `1.0`."""
    if (number := whole_number(name)) is not None and "e" not in name.lower():
        return str(number)
    words = re.findall(r"\d+|[^\W\d_]+", "/".join(path_parts(name)))
    return " ".join(word.lstrip("0") or "0" for word in words)
