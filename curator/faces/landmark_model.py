"""Finding, or fetching, dlib's 68-point landmark model."""

import os
import sys
from pathlib import Path

import pooch

from curator.project.errors import CuratorError
from curator.project.files import written_whole

FILE_NAME = "shape_predictor_68_face_landmarks.dat"
SHA256 = "fbdc2cb80eb9aa7a758672cbfdda32ba6300efe9b6e6c7a299ff7e736b11b92f"
URL = f"https://dlib.net/files/{FILE_NAME}.bz2"
DEBIAN_FOLDER = Path("/usr/share/dlib")


def landmark_model_path() -> Path:
    """Looks in `$CURATOR_MODELS`, Debian's folder, the environment and the user's cache; else downloads."""
    cache = Path(pooch.os_cache("fer-curator"))
    folders = [DEBIAN_FOLDER, Path(sys.prefix) / "share" / "dlib", cache]
    if chosen := os.environ.get("CURATOR_MODELS"):
        folders.insert(0, Path(chosen))
    for folder in folders:
        if (folder / FILE_NAME).is_file():
            return folder / FILE_NAME
    return download_landmark_model(URL, cache)


def download_landmark_model(url: str, folder: Path) -> Path:
    print(f"Downloading the landmark model (64 MB, once) from {url}", file=sys.stderr)
    way_out = f"Put {FILE_NAME} in a folder, and name that folder in CURATOR_MODELS."
    with written_whole(folder / FILE_NAME) as partial:
        archive = partial.with_suffix(".bz2")
        try:
            pooch.retrieve(
                url, None, archive.name, folder, pooch.Decompress(name=partial.name), progressbar=True
            )
        except (OSError, EOFError) as error:
            raise CuratorError(f"The landmark model could not be fetched from {url}. {way_out}") from error
        finally:
            archive.unlink(missing_ok=True)
        if pooch.file_hash(str(partial)) != SHA256:
            raise CuratorError(f"{url} did not give the expected file: its SHA-256 differs. {way_out}")
    return folder / FILE_NAME


if __name__ == "__main__":
    print(landmark_model_path())
