"""The project folder: its format, its settings, and where everything in it lives."""

import os
import re
import tomllib
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import tomli_w
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from curator.project.damage import set_damage_aside
from curator.project.errors import CuratorError, first_problem
from curator.project.files import is_there, lies_in, write_bytes, write_text
from curator.project.leftovers import clear_leftovers

FORMAT = 1
MAX_NAME_LENGTH = 80

Entry = Literal["dataset", "set", "run", "study"]
FOLDERS = {"dataset": "datasets", "set": "sets", "run": "runs", "study": "studies"}
TableKind = Literal["clips", "subjects"]
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³])(\..*)?", re.IGNORECASE)
"""Names that no file may have on Windows."""


class DatasetSettings(BaseModel, frozen=True):
    root: Path
    layout: str
    pattern: str | None = None
    labels: dict[str, str] = {}
    tables: dict[TableKind, Path] = {}
    """Relative to the root where they lie inside it, so that they move with it."""


class Settings(BaseModel, frozen=True):
    format: int
    id: str
    datasets: dict[str, DatasetSettings] = {}


@dataclass(frozen=True)
class Project:
    """A project folder. It is created when it is first used."""

    folder: Path

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        object.__setattr__(self, "folder", Path(folder).expanduser().resolve())

    @cached_property
    def id(self) -> str:
        return self.settings().id

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def _settings_file(self) -> Path:
        return self.folder / "project.toml"

    @property
    def _settings_copy(self) -> Path:
        return self.folder / "backups" / self._settings_file.name

    def settings(self) -> Settings:
        if not self._settings_file.exists():
            self._create()
        try:
            stored = tomllib.loads(self._settings_file.read_text(encoding="utf-8-sig"))
            if stored.get("format", FORMAT) != FORMAT:
                raise CuratorError(
                    f"{self.folder} is in format {stored['format']}, and this version of FER Curator "
                    f"reads format {FORMAT}. Upgrade FER Curator. Nothing was changed."
                )
            return Settings.model_validate(stored)
        except (tomllib.TOMLDecodeError, UnicodeDecodeError, ValidationError) as error:
            cause = first_problem(error) if isinstance(error, ValidationError) else error
            raise self.unusable_settings(f"is damaged: {cause}") from error

    def unusable_settings(self, fault: str) -> CuratorError:
        has_copy = self._settings_copy.exists()
        mend = f"Copy {self._settings_copy} into its place" if has_copy else "Put back a copy"
        return CuratorError(f"{self._settings_file} {fault}. {mend}. No mark is lost.")

    def dataset(self, name: str) -> DatasetSettings:
        self.existing("dataset", name)
        return self.settings().datasets[name]

    def set_dataset(self, name: str, dataset: DatasetSettings | None) -> None:
        """Adds, replaces or (with None) drops a dataset's settings."""
        self.settings()
        with self._lock("settings"):
            settings = self.settings()
            datasets = {key: kept for key, kept in {**settings.datasets, name: dataset}.items() if kept}
            self._save(settings.model_copy(update={"datasets": datasets}))

    def path(self, entry: Entry, name: str) -> Path:
        """The folder of a dataset, set, run or study, whether or not it exists."""
        if not re.fullmatch(r"\w([\w.+-]*[\w+-])?", name) or len(name) > MAX_NAME_LENGTH:
            raise CuratorError(
                f"{name!r} cannot name a {entry}. Use up to {MAX_NAME_LENGTH} letters, digits "
                "and . _ + -, starting with a letter or digit."
            )
        return self.folder / FOLDERS[entry] / name

    def names(self, entry: Entry) -> list[str]:
        datasets = self.settings().datasets
        if entry == "dataset":
            return sorted(datasets)
        return sorted(path.name for path in self.folder.glob(f"{FOLDERS[entry]}/[!.]*") if path.is_dir())

    def existing(self, entry: Entry, name: str) -> Path:
        names = self.names(entry)
        if name not in names:
            known = f"It has: {', '.join(names)}." if names else f"It has no {entry} yet."
            raise CuratorError(f"There is no {entry} called {name!r} in {self.folder}. {known}")
        return self.path(entry, name)

    def private_file(self, name: str, make: Callable[[], bytes]) -> bytes:
        """The content of a file that only this user can read. It is made once."""
        path = self.folder / name
        if not path.exists():
            self.settings()
            with self._lock("settings"):
                if not path.exists():
                    write_bytes(path, make(), mode=0o600)
        return path.read_bytes()

    def refuse_inside_raw_folder(self, target: Path) -> None:
        for name, dataset in self.settings().datasets.items():
            if lies_in(target, dataset.root):
                raise CuratorError(
                    f"{target} is inside the raw folder of {name}, which is never written. "
                    "Choose a place outside it."
                )

    @contextmanager
    def working_on(self, entry: Entry, name: str) -> Iterator[None]:
        """Keeps two commands from writing one dataset, set or run at once."""
        self._refuse_unportable(entry, name)
        try:
            held = self._lock(f"{entry}-{self.path(entry, name).name}").acquire(timeout=1)
        except Timeout:
            raise CuratorError(
                f"Another command is working on the {entry} {name}. Wait for it to end, then try again."
            ) from None
        with held:
            clear_leftovers(self.folder / FOLDERS[entry])
            set_damage_aside(self.path(entry, name))
            yield

    def lacking_from(self, datasets: Iterable[str]) -> list[str]:
        """The indexed datasets that these leave out. Settings that are cut short may still read as sound."""
        indexed = {file.parent.name for file in self.folder.glob("datasets/[!.]*/clips.parquet")}
        return sorted(indexed.difference(datasets))

    def turn_for(self, work: str) -> FileLock:
        """Waits while another command does the same work."""
        return self._lock(work)

    def _refuse_unportable(self, entry: Entry, name: str) -> None:
        """On Windows and macOS, a new name that differs only in case would be written into the old folder."""
        if name in (names := self.names(entry)):
            return
        if twin := next((other for other in names if other.casefold() == name.casefold()), None):
            raise CuratorError(
                f"The {entry} {twin} exists, and {name} differs only in letter case. Choose another name."
            )
        if WINDOWS_DEVICE.fullmatch(name):
            raise CuratorError(f"{name!r} cannot name a {entry}: Windows reserves it. Choose another name.")

    def _create(self) -> None:
        with self._lock("settings"):
            if is_there(self._settings_file):
                return
            if (self.folder / "events.sqlite").exists() or self._settings_copy.exists():
                raise self.unusable_settings("is missing")
            self._save(Settings(format=FORMAT, id=str(uuid.uuid4())))

    def _save(self, settings: Settings) -> None:
        text = tomli_w.dumps(settings.model_dump(mode="json", exclude_none=True))
        write_text(self._settings_file, text)
        if not self.lacking_from(settings.datasets):
            write_text(self._settings_copy, text)

    def _lock(self, name: str) -> FileLock:
        return FileLock(self.folder / ".locks" / name)
