"""A part of a set as `LABEL/NAME.png`, with a `metadata.csv` that has a row a picture."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from curator.exchange.examples import Contents, Example
from curator.exchange.sheets import as_csv
from curator.project.folder import WINDOWS_DEVICE

LONGEST_NAME = 60
POINT_COLUMNS = [f"{axis}{point}" for point in range(68) for axis in "xy"]


def write_imagefolder(examples: Iterable[Example], contents: Contents, folder: Path) -> None:
    rows, points = [], []
    for example in examples:
        sample = example.sample
        repeat = f"_{example.repeat}" if example.repeat else ""
        stem = f"{_file_name(sample.label)}/{_file_name(sample.sample_id)}_v{example.variant}{repeat}"
        (folder / stem).parent.mkdir(parents=True, exist_ok=True)
        for position, (frame, png) in enumerate(zip(example.frames, example.pictures, strict=True)):
            name = f"{stem}_t{position:02}.png" if contents.frames > 1 else f"{stem}.png"
            (folder / name).write_bytes(png)
            place = {"frame": frame, "position": position, "repeat": example.repeat}
            rows.append({"file_name": name, "label": sample.label, **example.ids(), **place})
        if contents.landmarks:
            points.append(example.points.reshape(-1, len(POINT_COLUMNS)))
    table = pd.DataFrame(rows)
    if contents.landmarks:
        table = table.join(pd.DataFrame(np.concatenate(points).astype(float).round(3), columns=POINT_COLUMNS))
    (folder / "metadata.csv").write_bytes(as_csv(table).encode())


def _file_name(text: str) -> str:
    """Safe on any file system, and different for different texts even where letter case is ignored."""
    # A leading minus would be escaped in the table, which would then name no file.
    plain = re.sub(r"^-|[^\w-]+", "_", text[-LONGEST_NAME:])
    is_safe = plain.lower() == text and not WINDOWS_DEVICE.fullmatch(text)
    return text if is_safe else f"{plain}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
