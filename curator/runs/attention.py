"""Where CCRAN looks, drawn over the face."""

from functools import cache

import cv2
import numpy as np

from curator.media.pictures import Picture
from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.runs.saved import load_model
from curator.runs.store import Run
from curator.sets.rendering import render
from curator.sets.store import open_set
from curator.sets.variants import Variant
from fer_models.fusion import Fused
from fer_models.inputs import Window

SIDE = 160


def has_attention(run: Run) -> bool:
    return run.config.options.get("attention") is True


def attention_pictures(project: Project, run: Run, sample_ids: list[str]) -> list[Picture]:
    """Each by the fold that tested it. The colours run from that face's weakest gate to its strongest."""
    from fer_models.ccran import attention_maps  # Torch takes seconds to import.
    from fer_models.fitting import NetworkClassifier

    if not has_attention(run):
        raise CuratorError(f"The run {run.name} has no attention. Train ccran or ccran-tgfdn to see it.")
    sql = "SELECT sample_id, split FROM predictions WHERE run = ? AND sample_id IN ?"
    split_of = {row["sample_id"]: row["split"] for row in query_rows(project, sql, [run.name, sample_ids])}
    samples = {
        sample.sample_id: sample for sample in open_set(project, run.config.set_name).samples(sample_ids)
    }

    @cache
    def network(split: int) -> NetworkClassifier:
        model = load_model(run.weights_file(split)).classifier
        ccran = model.branches["ccran"] if isinstance(model, Fused) else model
        assert isinstance(ccran, NetworkClassifier)
        return ccran

    pictures = []
    for sample_id in sample_ids:
        sample, model = samples[sample_id], network(split_of[sample_id])
        [gates] = attention_maps(model, model.features(render(sample, [Variant()], model.window)))
        pictures.append(_drawn_over(render(sample, [Variant()], Window(SIDE)).images[0, 0], gates))
    return pictures


def _drawn_over(face: Picture, gates: np.ndarray) -> Picture:
    smooth = cv2.GaussianBlur(cv2.resize(gates, (SIDE, SIDE)), (0, 0), SIDE / 32)
    levels = 255 * (smooth - smooth.min()) / max(float(np.ptp(smooth)), 1e-6)
    colours = cv2.applyColorMap(levels.astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    return (0.5 * colours + 0.5 * face[..., None]).astype(np.uint8)
