"""A part of a set as Parquet, with the metadata by which Hugging Face `datasets` knows pictures and labels."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from curator.exchange.examples import Contents, Example
from curator.project.schemas import FLOAT, INT, TEXT

GROUP_BYTES = 16_000_000
IMAGE = pa.struct({"bytes": pa.binary(), "path": TEXT})


def write_parquet_export(examples: Iterable[Example], contents: Contents, path: Path) -> None:
    schema = _schema(contents)
    # PNG is compressed already.
    with pq.ParquetWriter(path, schema, compression="none", write_statistics=False) as writer:
        for group in _groups(examples):
            writer.write_table(pa.Table.from_pylist([_row(example, contents) for example in group], schema))


def _schema(contents: Contents) -> pa.Schema:
    points, image = pa.list_(pa.list_(FLOAT)), {"_type": "Image"}
    features: dict[str, object] = {"label": {"_type": "ClassLabel", "names": list(contents.labels)}}
    if contents.frames == 1:
        columns = {"image": IMAGE, "frame": INT}
        features["image"] = image
    else:
        columns, points = {"images": pa.list_(IMAGE), "frames": pa.list_(INT)}, pa.list_(points)
        features["images"] = [image]
    columns |= {"label": pa.int64(), "variant": INT}
    columns |= dict.fromkeys(["label_name", "subject", "clip_id", "sample_id", "part"], TEXT)
    columns |= {"landmarks": points} if contents.landmarks else {}
    return pa.schema(columns, {"huggingface": json.dumps({"info": {"features": features}})})


def _row(example: Example, contents: Contents) -> dict[str, object]:
    """The schema picks the columns that it has."""
    images, label = [{"bytes": png} for png in example.pictures], example.sample.label
    row = {**example.ids(), "label": contents.labels.index(label), "label_name": label}
    points = example.points.tolist() if contents.landmarks else [None]
    if contents.frames == 1:
        return {**row, "image": images[0], "frame": example.frames[0], "landmarks": points[0]}
    return {**row, "images": images, "frames": example.frames, "landmarks": points}


def _groups(examples: Iterable[Example]) -> Iterator[list[Example]]:
    group, size = [], 0
    for example in examples:
        group.append(example)
        size += sum(map(len, example.pictures))
        if size >= GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
