"""Finding the clip that someone else's path or id means."""

import re
import unicodedata
from collections import defaultdict

from curator.project.database import query_batches
from curator.project.folder import Project

Parts = tuple[str, ...]


class ClipNames:
    """A path is matched by its end, since it was written on another machine or from another folder."""

    def __init__(self, project: Project, dataset: str) -> None:
        self._exact: dict[str, str] = {}
        self._by_ending: dict[Parts, set[str]] = defaultdict(set)
        self._whole: dict[Parts, set[str]] = defaultdict(set)
        self._folders: set[str] = set()
        sql = "SELECT clip_id, files FROM stored_clips WHERE dataset = ?"
        for batch in query_batches(project, sql, [dataset]):
            for row in batch.to_pylist():
                self._add(row["clip_id"], row["files"])

    def clips_named(self, text: str) -> set[str]:
        """Several, if the text does not say which."""
        if text in self._exact:
            return {self._exact[text]}
        parts = _parts(text)
        # People convert a dataset's files, and keep their lists.
        return self._ending_like(parts) or self._ending_like(_without_extension(parts))

    def _add(self, clip_id: str, files: list[str]) -> None:
        self._exact |= dict.fromkeys([clip_id, *files], clip_id)
        paths = list(map(_parts, files))
        self._folders.update(paths[0][:-1])
        names = {*paths, *map(_without_extension, paths), _parts(clip_id)[1:]}
        if len(files) > 1 and paths[0][:-1]:
            names.add(paths[0][:-1])
        for name in names:
            self._whole[name].add(clip_id)
            for start in range(len(name)):
                self._by_ending[name[start:]].add(clip_id)

    def _ending_like(self, parts: Parts) -> set[str]:
        for start in range(len(parts)):
            if clips := self._whole.get(parts[start:]):
                return clips
            if clips := self._by_ending.get(parts[start:]):
                # In `sad/1.jpg`, where the dataset has a `sad`, the folder rules out `happy/1.jpg`.
                return set() if start and parts[start - 1] in self._folders else clips
        return set()


def _parts(text: str) -> Parts:
    parts = re.split(r"[\\/]+", unicodedata.normalize("NFC", text).casefold())
    return tuple(part for part in parts if part not in ("", "."))


def _without_extension(parts: Parts) -> Parts:
    return (*parts[:-1], re.sub(r"\.[a-z]\w{1,3}$", "", parts[-1])) if parts else parts
