"""One split of a set as `PART/LABEL/NAME.png`, with a `metadata.csv` in each part."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from curator.exchange.sheets import as_csv
from curator.sets.samples import Sample

LONGEST_NAME = 60


@dataclass(frozen=True)
class ExportedImage:
    part: str
    sample: Sample
    variant: int
    repeat: int
    """Balancing can use an original more than once."""
    png: bytes


def write_imagefolder(images: Iterable[ExportedImage], folder: Path) -> None:
    rows = []
    for image in images:
        sample = image.sample
        repeat = f"_{image.repeat}" if image.repeat else ""
        name = f"{_file_name(sample.label)}/{_file_name(sample.sample_id)}_v{image.variant}{repeat}.png"
        path = folder / image.part / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(image.png)
        rows.append(
            {"part": image.part, "file_name": name, "label": sample.label, "subject": sample.subject}
            | {"clip_id": sample.clip_id, "frame": sample.peak_frame}
            | {"sample_id": sample.sample_id, "variant": image.variant}
        )
    for part, table in pd.DataFrame(rows).sort_values("file_name").groupby("part"):
        (folder / part / "metadata.csv").write_bytes(as_csv(table.drop(columns="part")).encode())


def _file_name(text: str) -> str:
    """Safe on any file system, and different for different texts even where letter case is ignored."""
    # A leading minus would be escaped in the table, which would then name no file.
    plain = re.sub(r"^-|[^\w-]+", "_", text[-LONGEST_NAME:])
    return text if plain.lower() == text else f"{plain}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
