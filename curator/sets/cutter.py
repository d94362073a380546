"""Cutting a table of episodes into a table of samples, a batch of tracks at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from curator.faces.geometry import Boxes
from curator.faces.track_batches import FRAMES_PER_BATCH, TrackBatch, runs
from curator.project.errors import CuratorError
from curator.project.files import opened_parquet
from curator.project.schemas import SAMPLES, TEXT
from curator.sets.cutting import MARKED, NEUTRAL_CUT, NO_FRAME, Cuts, Episodes, neutral_cuts, peak_cuts
from curator.sets.folds import Indices, Mask

UNNAMED_SAMPLES = SAMPLES.remove(SAMPLES.get_field_index("set_name"))
FOOTAGE = ["kind", "files", "times", "checksums"]


@dataclass(frozen=True)
class Cut:
    """The samples of a batch."""

    rows: Indices
    """Each one's episode."""
    is_neutral: Mask
    cuts: Cuts


class Footages:
    """Where the pictures of a dataset's episodes are."""

    def __init__(self, dataset_folder: Path, episodes: pa.Table, rows: Indices) -> None:
        with opened_parquet(dataset_folder / "clips.parquet") as file:
            places = pc.index_in(episodes["clip_id"].take(rows), file.read(["clip_id"])["clip_id"])
            self._chunks = list(file.iter_batches(FRAMES_PER_BATCH, columns=FOOTAGE, use_threads=False))
        if places.null_count:
            raise CuratorError(f"The dataset {dataset_folder.name} was indexed again meanwhile. Try again.")
        self._rows, self._places = rows, places.to_numpy()
        self._starts = np.cumsum([0, *map(len, self._chunks)])

    def of(self, rows: Indices) -> pa.Table:
        # Taking from a table would join its chunks each time.
        places = self._places[np.searchsorted(self._rows, rows)]
        chunk_of = np.searchsorted(self._starts, places, "right") - 1
        taken = [self._chunks[n].take(places[chunk_of == n] - self._starts[n]) for n in np.unique(chunk_of)]
        return pa.Table.from_batches(taken).take(np.argsort(np.argsort(chunk_of, kind="stable")))


class Cutter:
    """`for_peak` and `for_neutral` say which samples are asked of each episode. A clip gives one neutral at most.

    `episodes` should be in one chunk, since taking rows would join its chunks each time.
    """

    def __init__(
        self,
        episodes: pa.Table,
        for_peak: Mask,
        for_neutral: Mask,
        neutral_label: str,
        boxes: Mapping[str, Boxes] | None,
    ) -> None:
        self.episodes = episodes
        self._neutral_label, self._boxes = neutral_label, boxes
        # A row an episode: its neutral sample, then its peak sample.
        self._asked = np.c_[for_neutral, for_peak]
        self._given = np.zeros_like(self._asked)
        self._marked = np.stack([episodes[name].fill_null(NO_FRAME).to_numpy() for name in MARKED], 1)
        self._lengths = self.episodes["n_frames"].to_numpy()
        ends = pc.run_end_encode(episodes["clip_id"].combine_chunks()).run_ends.to_numpy()
        sizes = np.diff(ends, prepend=0)
        self._first_of_clip = np.repeat(ends - sizes, sizes)

    def cut(self, batch: TrackBatch, reasons: NDArray[np.object_]) -> Cut:
        """Notes in `reasons` why an episode gave no peak sample."""
        parts, lengths = [], self._lengths[batch.rows]
        for length, (kind, rule) in product(np.unique(lengths), enumerate([neutral_cuts, peak_cuts])):
            chosen = (lengths == length) & self._asked[batch.rows, kind]
            if len(rows := batch.rows[chosen]):
                cuts = rule(self._episodes(rows, batch, batch.starts[chosen], length))
                parts.append({"rows": rows, "is_neutral": np.full(len(rows), kind == 0), **vars(cuts)})
        joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        rows, is_neutral, gives = joined["rows"], joined["is_neutral"], joined["left_out"] == ""
        reasons[rows[~is_neutral]] = joined["left_out"][~is_neutral]

        neutrals = np.flatnonzero(gives & is_neutral)
        firsts = neutrals[np.unique(self._first_of_clip[rows[neutrals]], return_index=True)[1]]
        kept = np.r_[firsts, np.flatnonzero(gives & ~is_neutral)]
        kept = kept[np.argsort(rows[kept], kind="stable")]
        self._given[rows[kept], (~is_neutral[kept]).astype(int)] = True
        return Cut(rows[kept], is_neutral[kept], Cuts(*(joined[field.name][kept] for field in fields(Cuts))))

    def count_uncut(self, rows: Mask) -> None:
        """Peak samples that are sure to be given."""
        self._given[rows, 1] = True

    def given(self) -> tuple[Indices, Mask]:
        """Every sample so far: its episode, and whether it is a neutral one."""
        rows, kinds = np.nonzero(self._given)
        return rows, kinds == 0

    def described(self, rows: Indices, is_neutral: Mask, columns: Sequence[str]) -> pa.Table:
        """What samples take from their episodes."""
        table = self.episodes.select([name for name in columns if name != "sample_id"]).take(rows)
        number = pc.if_else(is_neutral, "neutral", pa.array(1 + rows - self._first_of_clip[rows]).cast(TEXT))
        own = {"sample_id": pc.binary_join_element_wise(table["clip_id"], number, "#")}
        for name, value in (("label", self._neutral_label), ("label_source", NEUTRAL_CUT)):
            if name in columns:
                own[name] = pc.if_else(is_neutral, value, table[name])
        return pa.table({name: own[name] if name in own else table[name] for name in columns})

    def whole(self, cut: Cut, batch: TrackBatch, footage: pa.Table) -> pa.Table:
        """As a set stores them, but for its name. `footage` has a row for each."""
        cuts = cut.cuts
        spans = cuts.last_frame - cuts.first_frame + 1
        places = np.searchsorted(batch.rows, cut.rows)
        frames = runs(batch.starts[places] + cuts.first_frame, spans)
        columns = (
            {name: getattr(cuts, name) for name in ("peak_frame", "first_frame", "last_frame", "reference")}
            | {name: _as_lists(getattr(cuts, name)) for name in ("crop", "reference_points")}
            | {"neutral_frame": pa.array(cuts.neutral_frame, mask=cuts.neutral_frame == NO_FRAME)}
            | {"points": pa.ListArray.from_arrays(np.r_[0, spans.cumsum()], _as_lists(batch.points[frames]))}
            | {"width": batch.sizes[places, 0], "height": batch.sizes[places, 1]}
            | {name: footage[name] for name in FOOTAGE}
        )
        others = [name for name in UNNAMED_SAMPLES.names if name not in columns]
        described = self.described(cut.rows, cut.is_neutral, others)
        return pa.table(columns | {name: described[name] for name in others}, UNNAMED_SAMPLES)

    def _episodes(self, rows: Indices, batch: TrackBatch, starts: Indices, length: int) -> Episodes:
        boxes = None
        if self._boxes is not None:
            boxes = np.array([self._boxes[clip] for clip in self.episodes["clip_id"].take(rows).to_pylist()])
        return Episodes(batch.points[starts[:, None] + np.arange(length)], boxes, self._marked[rows])


def _as_lists(rows: NDArray[Any]) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.arange(len(rows) + 1) * rows[0].size, rows.ravel())
