"""Datasets of tiny files with drawn landmarks, for tests that are about who goes where."""

from types import SimpleNamespace

import numpy as np
import pyarrow as pa

from curator.datasets.indexing import index_dataset
from curator.demo.people import invent_person
from curator.demo.portrait import Portrait
from curator.faces.tracks import points_to_arrow
from curator.project.database import query_rows
from curator.project.files import write_parquet
from curator.project.schemas import TRACKS
from curator.sets.planning import plan_set
from curator.sets.samples import samples_from_arrow
from tests.datasets.trees import tiny_image, write_tree

PORTRAIT = Portrait(invent_person(1), (320, 240))
AT_REST, SMILING = (PORTRAIT.points("happiness", strength) for strength in (0, 1))
PICTURE = tiny_image("any")


def take_in(project, root, contents, others=None, **options):
    """`contents` gives each picture's name a text: the same text makes the same file."""
    pictures = {name: PICTURE + text.encode() for name, text in contents.items()}
    index_dataset(project, write_tree(root, others=pictures | (others or {})), **options)
    sql = "SELECT DISTINCT dataset, content_hash, correction, n_frames FROM corrected_clips WHERE dataset = ?"
    clips = query_rows(project, sql, [root.name])
    view = {"rotation": 0, "side": "both", "width": 320, "height": 240}
    table = pa.Table.from_pylist([clip | view | {"n_found": clip["n_frames"]} for clip in clips], TRACKS)
    points = points_to_arrow([np.linspace(AT_REST, SMILING, clip["n_frames"]) for clip in clips])
    table = table.set_column(
        TRACKS.get_field_index("points"), "points", points.cast(TRACKS.field("points").type)
    )
    write_parquet(project.path("dataset", root.name) / "tracks/drawn.parquet", table)


def planned(project, recipe):
    """A plan with the samples and splits that passed by."""
    samples, rows = [], []
    keeper = SimpleNamespace(samples=samples.append, rows=rows.append, variants=lambda *_: None)
    summary = plan_set(project, recipe, keeper).summary
    roots = {name: project.dataset(name).root for name in recipe.datasets}
    whole = list(samples_from_arrow(pa.concat_tables(samples), roots))
    return SimpleNamespace(summary=summary, samples=whole, splits=pa.concat_tables(rows).to_pandas())
