"""One clip's variants as pictures: its window with landmarks, beside what a model receives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import cv2
import numpy as np

from curator.faces.geometry import Points
from curator.media.pictures import Picture
from curator.project.folder import Project
from curator.sets.augmentation import Augmentation
from curator.sets.preview_samples import clips_with_faces, preview_sample
from curator.sets.rendering import read_window, render
from curator.sets.samples import Sample
from curator.sets.variants import Variant, draw_variant
from fer_models.inputs import Faces, Window
from fer_models.preprocessing import MODEL_INPUTS, ModelInput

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
        return list(map(PreviewedVariant, variants, frames, _received(given, self.model), strict=True))


class Previews:
    """Keeps the last few lists of clips and previews, for one visit to the page."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.clips, self.of = (
            lru_cache(KEPT)(partial(clips_with_faces, project)),
            lru_cache(KEPT)(self._preview),
        )

    def _preview(self, clip_id: str, model: str) -> Preview:
        return Preview(preview_sample(self._project, clip_id), MODEL_INPUTS[model])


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
