"""One clip's variants as pictures: its window with landmarks, beside what a model receives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from curator.faces.boxes import load_boxes
from curator.faces.geometry import Points, is_found
from curator.faces.tracks import points_from_arrow
from curator.faces.usable_episodes import Row, surest
from curator.media.pictures import Picture
from curator.project.clips import footage_from_row
from curator.project.database import narrowed_to, query, query_rows
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.labels import NEUTRAL
from curator.project.records import KeyFrames, View
from curator.project.schemas import FRAME_COLUMNS
from curator.sets.augmentation import Augmentation
from curator.sets.cutting import LeftOut, TrackedEpisode, peak_sample
from curator.sets.rendering import read_window, render
from curator.sets.samples import Sample
from curator.sets.variants import Variant, draw_variant
from fer_models.inputs import Faces, Window
from fer_models.preprocessing import MODEL_INPUTS, ModelInput

MOST_LISTED = 200
KEPT = 4
RANDOM_SHOWN = 8
TILE = 128
PAPER, INK, LANDMARK, MOVEMENT = (240, 242, 241), (15, 118, 110), (90, 255, 220), (213, 94, 0)
SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class PreviewedVariant:
    variant: Variant
    frames: Picture
    """The window's frames side by side, with their landmarks."""
    received: Picture
    """The model's pictures, then its landmarks at the window's last frame."""


class Preview:
    """Holds the decoded frames, so that a new augmentation costs only its rendering."""

    def __init__(self, sample: Sample, model: ModelInput) -> None:
        self.sample, self.model = sample, model
        windows = (replace(model.window, size=TILE, grey=False), model.window)
        self._decoded: dict[Window, dict[int, Picture]] = {w: read_window(sample, w) for w in windows}

    def variants(self, augmentation: Augmentation, seed: int = 0) -> list[PreviewedVariant]:
        numbers = range(augmentation.n_variants or RANDOM_SHOWN)
        variants = [draw_variant(seed, self.sample.sample_id, number, augmentation) for number in numbers]
        shown, given = (render(self.sample, variants, *decoded) for decoded in self._decoded.items())
        frames = [
            np.hstack([_dotted(*frame, LANDMARK) for frame in zip(images, points, strict=True)])
            for images, points in zip(shown.images, shown.points, strict=True)
        ]
        return list(map(PreviewedVariant, variants, frames, _received(given, self.model)))


class Previews:
    """For one visit to the page. Decisions are slow to ask for, so those of all listed clips come at once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._episodes: dict[str, Row] = {}
        self.clips, self.of = lru_cache(KEPT)(self._clips), lru_cache(KEPT)(self._preview)

    def _clips(self, dataset: str, containing: str) -> list[str]:
        clip_ids = clips_with_faces(self._project, dataset, containing)
        self._episodes |= _first_episodes(self._project, clip_ids)
        return clip_ids

    def _preview(self, clip_id: str, model: str) -> Preview:
        return Preview(
            preview_sample(self._project, clip_id, self._episodes.get(clip_id)), MODEL_INPUTS[model]
        )


def clips_with_faces(project: Project, dataset: str, containing: str = "") -> list[str]:
    """The first that have this text in their id."""
    sql = """SELECT clip_id FROM clips WHERE dataset = ? AND n_found > 0 AND NOT excluded
             AND contains(lower(clip_id), lower(?)) ORDER BY clip_id LIMIT ?"""
    return [row["clip_id"] for row in query_rows(project, sql, [dataset, containing, MOST_LISTED])]


def _first_episodes(project: Project, clip_ids: list[str]) -> dict[str, Row]:
    """Of each clip, with the key of its track."""
    sql = """SELECT DISTINCT ON (clip_id) clip_id, c.dataset, c.content_hash, c.correction, o.* EXCLUDE (clip_id)
             FROM corrected_clips c LEFT JOIN episode_outcomes o USING (clip_id)
             WHERE clip_id IN ? ORDER BY clip_id, o.peak_frame, o.episode_id"""
    return {row["clip_id"]: row for row in query_rows(project, sql, [clip_ids])}


def preview_sample(project: Project, clip_id: str, first_episode: Row | None = None) -> Sample:
    """At the clip's first decided peak, else its surest suggestion, else its middle. It needs no label."""
    row = first_episode or _first_episodes(project, [clip_id]).get(clip_id, {})
    sql = """SELECT t.*, c.kind, c.files, c.times, c.checksums
             FROM stored_tracks t JOIN stored_clips c USING (dataset, content_hash)
             WHERE clip_id = ? AND content_hash = ? AND correction = ?"""
    with narrowed_to(project, [row.get("content_hash", "")]):
        found = query(project, sql, [clip_id, row.get("content_hash"), row.get("correction")])
    if not found:
        raise CuratorError(f"{clip_id} is not tracked. Track its dataset first.")
    row = row | found.drop_columns(["points"]).to_pylist()[0]
    points = points_from_arrow(found["points"][0].values)

    if row["peak_frame"] is not None:
        source, frames = row["frames_source"], row
    elif row["suggestions"] and row["label"] != NEUTRAL and len(points) > 1:
        source, frames = "suggestion", surest(row["suggestions"])
    else:
        with_face = np.flatnonzero(is_found(points)).tolist() or [0]
        source, frames = "middle", {"peak_frame": with_face[len(with_face) // 2]}
    episode = TrackedEpisode(
        **{name: row[name] for name in ("dataset", "clip_id", "width", "height")},
        subject=None,
        label=row["label"] or "",
        label_source=row["label_source"] or "",
        frames_source=source,
        key_frames=KeyFrames(*map(frames.get, FRAME_COLUMNS)),
        points=points,
        view=View(row["rotation"], row["side"]),
        footage=footage_from_row(row, project.dataset(row["dataset"]).root),
        boxes=load_boxes(project, [row["dataset"]]).get(clip_id),
    )
    try:
        return peak_sample(episode, f"{clip_id}#1")
    except LeftOut as reason:
        raise CuratorError(f"{clip_id} gives no sample: {reason}. Mark another peak for it.") from reason


def _received(faces: Faces, model: ModelInput) -> list[Picture]:
    rows = [[_enlarged(image) for image in images] for images in model.pixels(faces)]
    if model.points:
        for tiles, points, at_rest in zip(rows, model.points(faces), faces.reference, strict=True):
            tiles.append(_plotted(points[-1], at_rest if model.movement else points[-1]))
    return [np.hstack(tiles) for tiles in rows]


def _enlarged(grey: Picture) -> Picture:
    """Without smoothing, so that a small input looks as coarse as it is."""
    tile = cv2.resize(grey, (TILE, TILE), interpolation=cv2.INTER_NEAREST_EXACT)
    return np.asarray(cv2.cvtColor(tile, cv2.COLOR_GRAY2RGB), np.uint8)


def _plotted(points: Points, origins: Points) -> Picture:
    """Each point, with a line from where it came."""
    lines = np.stack([origins, points], 1)
    low, high = lines.min((0, 1)), lines.max((0, 1))
    lines = TILE * (0.5 + 0.85 * (lines - (low + high) / 2) / (high - low).max())
    tile = np.full((TILE, TILE, 3), PAPER, np.uint8)
    for start, end in _subpixels(lines):
        cv2.line(tile, start, end, MOVEMENT, 1, cv2.LINE_AA, SUBPIXEL_BITS)
    return _dotted(tile, lines[:, 1], INK)


def _dotted(picture: Picture, points: Points, colour: Sequence[int]) -> Picture:
    for point in _subpixels(points):
        cv2.circle(picture, point, 2**SUBPIXEL_BITS, colour, cv2.FILLED, cv2.LINE_AA, SUBPIXEL_BITS)
    return picture


def _subpixels(points: Points) -> list[Any]:
    return (points * 2**SUBPIXEL_BITS).round().astype(int).tolist()
