"""The samples behind the scores: those of one cell of the confusion matrix, and those whose label is in doubt."""

import numpy as np
import pandas as pd

from curator.project.errors import CuratorError
from curator.project.labels import canonical_label
from curator.runs.results import Results
from curator.runs.tested import Tested

MOST_SUSPECTS = 40


def in_cell(
    tested: Tested, label: str, predicted: str, most: int | None = None, skip: int = 0
) -> pd.DataFrame:
    """The surest predictions come first."""
    cell = {"label": _known(tested, label), "predicted": _known(tested, predicted)}
    return _samples(tested, "label = $label AND predicted = $predicted", most, skip, **cell)


def likely_mislabelled(tested: Tested, most: int = MOST_SUSPECTS) -> pd.DataFrame:
    """Errors, by how far the model preferred its answer to the label. It never saw these people or their labels."""
    return _samples(tested, "label != predicted", most)


def typical_samples(tested: Tested, each: int) -> pd.DataFrame:
    """Some of each label, of different people where possible, and chosen without regard to the prediction."""
    drawn = tested.select(
        """SELECT sample_id, label, predicted FROM (
            SELECT label, arg_min(sample_id, hash(sample_id)) AS sample_id,
                   arg_min(predicted, hash(sample_id)) AS predicted
            FROM tested GROUP BY label, coalesce(subject, sample_id))
        QUALIFY row_number() OVER (PARTITION BY label ORDER BY hash(sample_id)) <= $each ORDER BY sample_id""",
        each=each,
    )
    return drawn.sort_values("label", key=lambda labels: labels.map(tested.labels.index), kind="stable")


def commonest_confusion(results: Results) -> tuple[str, str]:
    """The true and the predicted label of the fullest cell off the diagonal, or on it if all is right."""
    cells = np.array(results.confusion)
    errors = cells - np.diag(cells.diagonal())
    true, predicted = divmod(int((errors if errors.any() else cells).argmax()), len(cells))
    return results.labels[true], results.labels[predicted]


def _samples(tested: Tested, condition: str, most: int | None, skip: int = 0, **values: str) -> pd.DataFrame:
    order = 'ORDER BY "p(label)" - "p(predicted)", "p(predicted)" DESC, "p(label)", sample_id'
    return tested.select(
        f"""SELECT sample_id, clip_id, peak_frame, chosen.* EXCLUDE (sample_id) FROM (
            SELECT sample_id, label, predicted,
                   probabilities[list_position($labels, label)]::DOUBLE AS "p(label)",
                   probabilities[list_position($labels, predicted)]::DOUBLE AS "p(predicted)"
            FROM tested WHERE {condition} {order} LIMIT $most OFFSET $skip
        ) chosen JOIN (SELECT sample_id, clip_id, peak_frame FROM own_samples) USING (sample_id) {order}""",
        labels=tested.labels,
        most=most,
        skip=skip,
        **values,
    )


def _known(tested: Tested, text: str) -> str:
    label = text if text in tested.labels else canonical_label(text)
    if label is None or label not in tested.labels:
        raise CuratorError(
            f"The run {tested.run.name} has no label {text!r}. Its labels are {', '.join(tested.labels)}."
        )
    return label
