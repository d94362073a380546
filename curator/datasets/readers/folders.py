"""Stills or videos in folders that are named after their labels. The names say nothing of people."""

from collections.abc import Iterator

from curator.datasets.listing import Listing, folder_of, name_of, without_extension
from curator.datasets.named import NamedClip
from curator.project.labels import LABELS, canonical_label


def read_folders(listing: Listing) -> Iterator[NamedClip]:
    for file in listing.media:
        if label := _label(file):
            yield NamedClip(without_extension(file), [file], label=label)


def is_in_a_label_folder(file: str) -> bool:
    return _label(file) in LABELS


def _label(file: str) -> str | None:
    return canonical_label(name_of(folder_of(file)))
