"""Finding what a cell of a table names, however its path was written."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from curator.datasets.listing import without_extension
from curator.datasets.sheets import loose_key

_ABSOLUTE = re.compile(r"[/\\~]|\.\.|\w:")


class Locator:
    """Things by their paths below a root. One thing may have several paths."""

    def __init__(self, root: Path, paths: Iterable[tuple[str, int]]) -> None:
        self._root_name = loose_key(root.name)
        self._exact: dict[str, set[int]] = defaultdict(set)
        for path, thing in paths:
            self._exact[path].add(thing)

    def find(self, cell: str) -> set[int]:
        if cell in self._exact:
            return self._exact[cell]
        parts = _parts(cell)
        # A path from above the root, perhaps on another machine, ends in one from the root.
        if _ABSOLUTE.match(cell):
            starts = range(len(parts))
        else:
            starts = range(parts.index(self._root_name) + 2 if self._root_name in parts else 1)
        for start in starts:
            if parts[start:] in self._whole:
                return self._whole[parts[start:]]
        return self._endings.get(parts, set())

    @cached_property
    def _whole(self) -> dict[tuple[str, ...], set[int]]:
        whole: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for path, things in self._exact.items():
            for spelling in (path, without_extension(path)):
                whole[_parts(spelling)] |= things
        return whole

    @cached_property
    def _endings(self) -> dict[tuple[str, ...], set[int]]:
        endings: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for parts, things in self._whole.items():
            for start in range(1, len(parts)):
                endings[parts[start:]] |= things
        return endings


def _parts(path: str) -> tuple[str, ...]:
    return tuple(loose_key(part) for part in re.split(r"[/\\]", path) if part not in ("", "."))
