"""A set's samples and variants as a model's features, computed once for all folds."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from curator.project.executor import in_threads
from curator.project.progress import Progress
from curator.sets.rendering import render
from curator.sets.samples import Sample
from curator.sets.store import SampleSet, Use
from fer_models.classifier import Classifier
from fer_models.inputs import Examples, Features


@dataclass(frozen=True)
class Inputs:
    features: Features
    row_of: dict[Use, int]
    samples: dict[str, Sample]
    labels: list[str]
    weigh_classes: bool

    def examples(self, rows: pd.DataFrame) -> Examples:
        """For rows of a set's splits."""
        uses = list(zip(rows["sample_id"], rows["variant"], strict=True))
        classes = [self.labels.index(self.samples[sample_id].label) for sample_id, _ in uses]
        return Examples(
            self.features,
            np.array([self.row_of[use] for use in uses], np.intp),
            np.array(classes, np.intp),
            self.weigh_classes,
        )


def prepare_inputs(sample_set: SampleSet, model: Classifier, progress: Progress) -> Inputs:
    samples, variants = sample_set.samples(), sample_set.variants()
    row_of = {use: row for row, use in enumerate(variants)}
    uses_of = defaultdict(list)
    for use in variants:
        uses_of[use[0]].append(use)

    def features_of(sample: Sample) -> tuple[list[int], Features]:
        uses = uses_of[sample.sample_id]
        faces = render(sample, [variants[use] for use in uses], model.window)
        return [row_of[use] for use in uses], model.features(faces)

    table: Features = {}
    for done, (rows, features) in enumerate(in_threads(features_of, samples), 1):
        for name, values in features.items():
            if name not in table:
                table[name] = np.empty((len(row_of), *values.shape[1:]), values.dtype)
            table[name][rows] = values
        progress("Preparing inputs", done, len(samples))
    return Inputs(
        table,
        row_of,
        {sample.sample_id: sample for sample in samples},
        sample_set.summary.labels,
        sample_set.recipe.balance == "weights",
    )
