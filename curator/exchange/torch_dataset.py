"""A set as a torch `Dataset`, read straight from the raw frames."""

import os

import numpy as np
import pandas as pd
import pyarrow as pa
import torch
from torch.utils.data import Dataset

from curator.exchange.examples import refuse_odd_window, rows_of
from curator.exchange.exporting import FACE_SIZE
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.sets.random_access import SamplesByPlace
from curator.sets.rendering import render
from curator.sets.store import SampleSet, open_set
from curator.sets.variants import Variant
from fer_models.inputs import Window

COLOUR_FACE = Window(size=FACE_SIZE, grey=False)
USE = ["sample_id", "variant"]


class SetDataset(Dataset[tuple[torch.Tensor, ...]]):
    """One part of one split. An item is `(image, label)`, or `(image, landmarks, label)`.

    An image is (channels, height, width), from 0 to 1, and a label is an index into `labels`. A window of
    several frames puts an axis of frames first.
    """

    def __init__(
        self,
        project: Project | str | os.PathLike[str],
        name: str,
        part: str = "train",
        *,
        split: int = 0,
        window: Window = COLOUR_FACE,
        landmarks: bool = False,
    ) -> None:
        sample_set = open_set(project if isinstance(project, Project) else Project(project), name)
        refuse_odd_window(window)
        rows = rows_of(sample_set, split)
        if part not in (parts := sorted(set(rows["part"]))):
            raise CuratorError(f"Split {split} of {name} has the parts {', '.join(parts)}, not {part!r}.")
        self.labels = sample_set.summary.labels
        self._rows = _with_places_and_variants(rows.loc[rows["part"] == part, USE], sample_set)
        self._samples = SamplesByPlace(sample_set)
        self._window, self._landmarks = window, landmarks

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, ...]:
        place, *variant = self._rows[index].item()
        sample = self._samples[place]
        faces = render(sample, [Variant(*variant)], self._window)
        pixels = torch.from_numpy(faces.images[0])
        image = (pixels[:, None] if pixels.ndim == 3 else pixels.permute(0, 3, 1, 2)).squeeze(0) / 255
        points = [torch.from_numpy(faces.points[0]).squeeze(0)] if self._landmarks else []
        return image, *points, torch.tensor(self.labels.index(sample.label))


def _with_places_and_variants(rows: pd.DataFrame, sample_set: SampleSet) -> np.recarray:
    """For each row, in the order of ids: its sample's place in the set, and then the fields of its variant."""
    ids = pa.concat_tables(sample_set.tables("samples", ["sample_id"])).to_pandas().reset_index(names="place")
    own = pa.concat_tables(sample_set.tables("variants")).to_pandas().merge(rows, "right", USE)
    return (
        own.merge(ids, on="sample_id").sort_values(USE)[["place", *vars(Variant())]].to_records(index=False)
    )
