"""A set as a torch `Dataset`, read straight from the raw frames."""

import os

import pandas as pd
import pyarrow as pa
import torch
from torch.utils.data import Dataset

from curator.exchange.examples import refuse_odd_window, rows_of
from curator.exchange.exporting import FACE_SIZE
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.sets.random_access import USE, SamplesByPlace, VariantsByRow
from curator.sets.rendering import render
from curator.sets.store import open_set
from fer_models.inputs import Window

COLOUR_FACE = Window(size=FACE_SIZE, grey=False)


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
        rows = rows.loc[rows["part"] == part, USE].sort_values(USE)
        ids = pa.concat_tables(sample_set.tables("samples", ["sample_id"])).to_pandas()["sample_id"]
        self._places = pd.Index(ids).get_indexer(rows["sample_id"])
        self._samples, self._variants = SamplesByPlace(sample_set), VariantsByRow(sample_set, rows)
        self._window, self._landmarks = window, landmarks

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, ...]:
        sample = self._samples[int(self._places[index])]
        faces = render(sample, [self._variants[index]], self._window)
        pixels = torch.from_numpy(faces.images[0])
        image = (pixels[:, None] if pixels.ndim == 3 else pixels.permute(0, 3, 1, 2)).squeeze(0) / 255
        points = [torch.from_numpy(faces.points[0]).squeeze(0)] if self._landmarks else []
        return image, *points, torch.tensor(self.labels.index(sample.label))
