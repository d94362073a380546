"""A set's samples and variants as a network's features: computed once, and kept on disk for all folds and runs."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from curator.project.executor import in_threads
from curator.project.files import written_whole
from curator.project.progress import Progress
from curator.sets.rendering import render
from curator.sets.samples import Sample
from curator.sets.store import SampleSet, Use
from curator.sets.variants import draw_variant
from fer_models.classifier import Classifier
from fer_models.inputs import Features


def write_inputs(
    folder: Path,
    sample_set: SampleSet,
    samples: list[Sample],
    uses: list[Use],
    model: Classifier,
    progress: Progress,
) -> None:
    """A file for each feature, with a row for each use."""
    frozen, recipe = sample_set.variants(), sample_set.recipe
    rows_of = defaultdict(list)
    for row, (sample_id, _) in enumerate(uses):
        rows_of[sample_id].append(row)

    def features_of(sample: Sample) -> tuple[list[int], Features]:
        rows = rows_of[sample.sample_id]
        variants = [
            frozen.get(uses[row]) or draw_variant(recipe.seed, *uses[row], recipe.augmentation)
            for row in rows
        ]
        return rows, model.features(render(sample, variants, model.window))

    used = [sample for sample in samples if sample.sample_id in rows_of]
    with written_whole(folder) as partial:
        partial.mkdir()
        files: dict[str, np.memmap] = {}
        for done, (rows, features) in enumerate(in_threads(features_of, used), 1):
            for name, values in features.items():
                if name not in files:
                    shape = (len(uses), *values.shape[1:])
                    files[name] = np.lib.format.open_memmap(
                        partial / f"{name}.npy", "w+", values.dtype, shape
                    )
                files[name][rows] = values
            progress("Preparing inputs", done, len(used))
        while files:  # Windows cannot rename a folder while a file in it is mapped.
            files.popitem()[1].flush()


def read_inputs(folder: Path) -> Features:
    """Mapped, not loaded, so a set may be larger than memory."""
    return {file.stem: np.asarray(np.load(file, "r")) for file in sorted(folder.glob("*.npy"))}
