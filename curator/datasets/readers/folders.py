"""Stills or videos in folders that are named after their labels. The names say nothing of people."""

from collections.abc import Iterator
from functools import lru_cache

from curator.datasets.listing import Listing, folder_of, name_of, without_extension
from curator.datasets.named import NamedClip
from curator.project.labels import LABELS, canonical_label


def read_folders(listing: Listing) -> Iterator[NamedClip]:
    for file in listing.media:
        if label := _label(folder_of(file)):
            yield NamedClip(without_extension(file), [file], label=label)


def known_folder_label(file: str) -> str | None:
    """The name of the file's folder, if that is one of the usual labels."""
    return label if (label := _label(folder_of(file))) in LABELS else None


@lru_cache
def _label(folder: str) -> str | None:
    return canonical_label(name_of(folder))
