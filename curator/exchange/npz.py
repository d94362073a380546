"""A part of a set as NumPy arrays. None holds objects, so loading needs no pickle."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from curator.exchange.examples import Contents, Example


def write_npz(examples: Iterable[Example], contents: Contents, path: Path) -> None:
    window = (contents.frames,) if contents.frames > 1 else ()
    rows: list[dict[str, object]] = []
    with zipfile.ZipFile(path, "w") as archive:
        # `np.savez` would need every picture in memory at once.
        with archive.open("images.npy", "w", force_zip64=True) as file:
            for example in examples:
                if not rows:
                    shape = (contents.count, *window, *example.shape)
                    npy.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})
                file.writelines(example.pictures)
                rows.append(_row(example, contents, window))
        arrays = {name: [row[name] for row in rows] for name in rows[0]}
        for name, values in {**arrays, "label_names": list(contents.labels)}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, np.array(values), allow_pickle=False)


def _row(example: Example, contents: Contents, window: tuple[int, ...]) -> dict[str, object]:
    return {
        **{f"{name}s": "" if value is None else value for name, value in example.ids().items()},
        "labels": contents.labels.index(example.sample.label),
        "frames": np.reshape(example.frames, window),
        **({"landmarks": example.points.reshape(*window, 68, 2)} if contents.landmarks else {}),
    }
