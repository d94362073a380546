"""The files below a raw folder."""

import os
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from curator.project.records import Finding

IMAGE_EXTENSIONS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".gif", ".webp")
VIDEO_EXTENSIONS = (
    *(".avi", ".mp4", ".mov", ".mkv", ".webm", ".flv", ".mpg", ".mpeg"),
    *(".m4v", ".wmv", ".ogv", ".3gp", ".mts", ".m2ts", ".ts", ".dv", ".mxf"),
)
LITTER = {".ds_store", "__macosx", "thumbs.db", "desktop.ini", ".git"}


@dataclass(frozen=True)
class Listing:
    root: Path
    stamps: dict[str, str] = field(default_factory=dict)
    """For each file's relative path, its size and times: these change when its content does."""
    findings: list[Finding] = field(default_factory=list)

    @cached_property
    def files(self) -> list[str]:
        return sorted(self.stamps)

    @cached_property
    def media(self) -> list[str]:
        return [file for file in self.files if file.lower().endswith(IMAGE_EXTENSIONS + VIDEO_EXTENSIONS)]


def list_files(root: Path) -> Listing:
    listing = Listing(root)
    # A link to a folder above the root would bring in everything beside the dataset.
    folders, visited = deque([""]), set(root.resolve().parents)
    while folders:
        folder = folders.pop()
        # Links are followed, so a folder can be met twice, or lead to itself.
        if (real := (root / folder).resolve()) not in visited:
            visited.add(real)
            for inner in sorted(_list_folder(listing, folder), reverse=True):
                # Links come last, so that a folder is listed under its own name.
                (folders.appendleft if (root / inner).is_symlink() else folders.append)(inner)
    return listing


def folder_of(file: str) -> str:
    return file.rpartition("/")[0]


def name_of(file: str) -> str:
    return file.rpartition("/")[2]


def without_extension(file: str) -> str:
    return file.rpartition(".")[0] if "." in name_of(file)[1:] else file


def _list_folder(listing: Listing, folder: str) -> Iterator[str]:
    """Adds the folder's files to the listing, and yields its folders."""
    try:
        entries = list(os.scandir(listing.root / folder))
    except OSError as error:
        listing.findings.append(_unreadable(folder, str(error.strerror)))
        return
    for entry in entries:
        if entry.name.lower() in LITTER or entry.name.startswith("._"):
            continue
        path = folder + entry.name
        try:
            path.encode()
            if entry.is_dir():
                yield path + "/"
            elif entry.is_file():
                status = entry.stat()
                listing.stamps[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            elif entry.is_symlink():
                listing.findings.append(_unreadable(path, "it is a link to nothing"))
        except UnicodeEncodeError:
            listing.findings.append(
                _unreadable(path.encode(errors="replace").decode(), "its name is not UTF-8")
            )
        except OSError as error:
            listing.findings.append(_unreadable(path, str(error.strerror)))


def _unreadable(path: str, cause: str) -> Finding:
    return Finding("unreadable", "error", f"{path} cannot be read: {cause}.", path)
