"""Where exports and releases go. Each appears whole or not at all, and nothing is overwritten."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curator.project.errors import CuratorError
from curator.project.files import written_whole
from curator.project.folder import Project
from curator.project.leftovers import clear_leftovers, hidden_in, moved_into


def unused_place(project: Project, out: Path | str) -> Path:
    out = Path(out).expanduser().resolve()
    project.refuse_inside_raw_folder(out)
    clear_leftovers(out.parent)
    clear_leftovers(out)
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise CuratorError(f"{out} exists, and is left as it is. Choose a new name, or an empty folder.")
    return out


@contextmanager
def folder_for(out: Path) -> Iterator[Path]:
    """A hidden folder that becomes `out` on success, as an archive if that ends in `.zip`."""
    if out.is_dir():
        # The folder itself must stay: it may be a mount, or where the user's shell stands.
        with moved_into(out) as folder:
            yield folder
    elif out.suffix.lower() == ".zip":
        with written_whole(out) as packed, hidden_in(out.parent) as folder:
            folder.mkdir()
            yield folder
            with zipfile.ZipFile(packed, "w") as archive:
                for path in sorted(folder.rglob("*")):
                    archive.write(path, out.stem / path.relative_to(folder))
    else:
        with written_whole(out) as unfinished:
            unfinished.mkdir()
            yield unfinished
