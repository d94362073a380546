"""Writing a set's pictures out of the project."""

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from curator.exchange.imagefolder import ExportedImage, write_imagefolder
from curator.media.pictures import encoded
from curator.project.errors import CuratorError
from curator.project.executor import in_threads
from curator.project.files import written_whole
from curator.project.folder import Project
from curator.project.progress import Progress, silent
from curator.sets.rendering import render
from curator.sets.samples import Sample
from curator.sets.store import SampleSet, open_set
from fer_models.inputs import Crop, Window

WRITERS = {"imagefolder": write_imagefolder}
FACE_SIZE = 224
SIZES = range(16, 2049)


@dataclass(frozen=True)
class Exported:
    path: Path
    images: int
    split: int


def export_set(
    project: Project,
    name: str,
    out: Path | str,
    *,
    format: str = "imagefolder",
    split: int = 0,
    crop: Crop = "face",
    size: int | None = None,
    progress: Progress = silent,
) -> Exported:
    """Writes one split's peak frames to a new folder, or to an archive if `out` ends in `.zip`."""
    sample_set, out = open_set(project, name), Path(out).expanduser().resolve()
    if format not in WRITERS:
        raise CuratorError(f"There is no format called {format!r}. The formats are {', '.join(WRITERS)}.")
    if split not in range(sample_set.summary.folds):
        raise CuratorError(f"The set {name} has splits 0 to {sample_set.summary.folds - 1}, not {split}.")
    if size is not None and size not in SIZES:
        raise CuratorError(f"The size must be from {SIZES[0]} to {SIZES[-1]} pixels, not {size}.")
    project.refuse_inside_raw_folder(out)
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise CuratorError(f"{out} exists, and is left as it is. Export to a new or empty folder.")

    window = Window(size=size or (FACE_SIZE if crop == "face" else None), crop=crop, grey=False)
    images = _images(sample_set, split, window, progress)
    _write_whole(partial(WRITERS[format], images), out)
    return Exported(out, int((sample_set.splits()["split"] == split).sum()), split)


def _images(sample_set: SampleSet, split: int, window: Window, progress: Progress) -> Iterator[ExportedImage]:
    rows, variants = sample_set.splits().query("split == @split"), sample_set.variants()
    uses: dict[str, list[tuple[str, int, int]]] = {}
    repeats = rows.groupby(["sample_id", "variant"]).cumcount()
    for sample_id, part, variant, repeat in zip(
        rows["sample_id"], rows["part"], rows["variant"], repeats, strict=True
    ):
        uses.setdefault(sample_id, []).append((part, variant, repeat))

    def images_of(sample: Sample) -> list[ExportedImage]:
        numbers = sorted({variant for _, variant, _ in uses[sample.sample_id]})
        faces = render(sample, [variants[sample.sample_id, number] for number in numbers], window)
        pngs = {
            number: encoded(frames[0], ".png") for number, frames in zip(numbers, faces.images, strict=True)
        }
        return [ExportedImage(part, sample, n, repeat, pngs[n]) for part, n, repeat in uses[sample.sample_id]]

    done = 0
    for images in in_threads(images_of, (s for s in sample_set.samples() if s.sample_id in uses)):
        yield from images
        done += len(images)
        progress("Exporting", done, len(rows))


def _write_whole(write: Callable[[Path], None], out: Path) -> None:
    if out.is_dir():
        # The folder itself must stay: it may be a mount, or where the user's shell stands.
        with TemporaryDirectory(dir=out, prefix=".") as folder:
            write(Path(folder))
            for entry in list(Path(folder).iterdir()):
                entry.rename(out / entry.name)
    elif out.suffix.lower() == ".zip":
        with written_whole(out) as archive, TemporaryDirectory(dir=out.parent, prefix=".") as folder:
            write(Path(folder))
            _zip(Path(folder), archive, out.stem)
    else:
        with written_whole(out) as unfinished:
            write(unfinished)


def _zip(folder: Path, archive_path: Path, top: str) -> None:
    with zipfile.ZipFile(archive_path, "w") as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, top / path.relative_to(folder))
