"""Finding what a cell of a table or a line of a list names, however its path was written."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property

from curator.datasets.listing import IMAGE_EXTENSIONS, VIDEO_EXTENSIONS, without_extension
from curator.datasets.sheets import loose_key

Parts = tuple[str, ...]


class Locator[Thing: Hashable]:
    """Things by their paths below a root. One thing may have several paths, and one path several things."""

    def __init__(self, paths: Iterable[tuple[str, Thing]]) -> None:
        self._exact: dict[str, set[Thing]] = defaultdict(set)
        for path, thing in paths:
            self._exact[path].add(thing)

    def find(self, cell: str, *, in_any_folder: bool = False) -> set[Thing]:
        """By a path, the end of one, or one from above the root, perhaps on another machine.

        With `in_any_folder`, a file may also have been moved to a folder that is not known here.
        """
        if cell in self._exact:
            return self._exact[cell]
        # People convert a dataset's files, and keep their lists.
        for parts in map(path_parts, [cell, _without_media_extension(cell)]):
            for start in range(len(parts)):
                ending = parts[start:]
                found = self._whole.get(ending) or (
                    self._endings.get(ending) if in_any_folder or not start else None
                )
                if found:
                    # In `sad/1.jpg`, where the dataset has a `sad`, the folder rules out any other `1.jpg`.
                    # An archive is often unpacked into a folder of its own name, which rules nothing out.
                    above = parts[start - 1] if start else None
                    return set() if above in self._folders and above != ending[0] else found
        return set()

    @cached_property
    def _whole(self) -> dict[Parts, set[Thing]]:
        whole: dict[Parts, set[Thing]] = defaultdict(set)
        for path, things in self._exact.items():
            for spelling in (path, _without_media_extension(path)):
                whole[path_parts(spelling)] |= things
        return whole

    @cached_property
    def _endings(self) -> dict[Parts, set[Thing]]:
        endings: dict[Parts, set[Thing]] = defaultdict(set)
        for parts, things in self._whole.items():
            for start in range(1, len(parts)):
                endings[parts[start:]] |= things
        return endings

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for parts in self._whole for folder in parts[:-1]}


def path_parts(path: str) -> Parts:
    return tuple(loose_key(part) for part in re.split(r"[/\\]", path) if part not in ("", "."))


def _without_media_extension(path: str) -> str:
    return without_extension(path) if path.lower().endswith(IMAGE_EXTENSIONS + VIDEO_EXTENSIONS) else path
