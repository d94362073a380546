"""A run's final model on another set: other people, and often another camera and other light."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.files import opened_parquet, write_parquet
from curator.project.folder import Project
from curator.project.progress import Progress, silent
from curator.project.schemas import PREDICTIONS
from curator.runs.merged_people import as_people, merged_people
from curator.runs.outcomes import read_outcomes
from curator.runs.prediction import AT_ONCE, needs_sequences, probabilities_for
from curator.runs.saved import SavedModel, final_model
from curator.runs.scores import Scores, confusion_matrix, scores
from curator.runs.store import Run, open_run
from curator.sets.overlap import overlap_of
from curator.sets.samples import Sample
from curator.sets.store import SampleSet, open_set
from fer_models.models import Model

FOLDER = "tested-on"
TESTED = pa.schema([field for field in PREDICTIONS if field.name not in ("run", "split")])
EXAMPLES = 3

_STILLS = "SELECT count(*) AS stills FROM stored_samples WHERE set_name = ? AND label IN ? AND len(times) = 1"


@dataclass(frozen=True)
class TestedOn:
    __test__ = False  # Its name would have pytest collect it.

    run: str
    set_name: str
    """The set that was tested, which may have been removed since."""
    scores: Scores
    labels: list[str]
    """The model's."""
    confusion: list[list[int]]
    """A row for each true label, a column for each predicted one."""
    notes: list[str]


def score_on(
    project: Project,
    run_name: str,
    set_name: str,
    *,
    own: Model | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> TestedOn:
    """Scores the final model once. Asked again, it gives the stored result."""
    run, other = open_run(project, run_name), open_set(project, set_name)
    file = run.folder / FOLDER / f"{other.name}.parquet"
    if not file.exists() or _about(file)["stamp"] != other.stamp:
        model, trained = final_model(run, own, device), open_set(project, run.config.set_name)
        refuse_shared(project, trained, other, progress=progress)
        tested = predictions_on(model, other, progress=progress)
        about = {"stamp": other.stamp, "labels": model.about.labels, "notes": notes_across(trained, other)}
        table = pa.Table.from_pandas(tested, TESTED, preserve_index=False)
        project.existing("run", run_name)  # Writing must not bring back half of a run that was just removed.
        if file.parent.is_symlink():  # A run that someone else sent could lead the writing anywhere.
            raise CuratorError(f"{file.parent} is a link, so nothing is written there. Delete it.")
        write_parquet(file, table.replace_schema_metadata({"about": json.dumps(about)}))
    return _result(project, run, file)


def tested_on(project: Project, run_name: str) -> list[TestedOn]:
    run = open_run(project, run_name)
    return [_result(project, run, file) for file in sorted(run.folder.glob(f"{FOLDER}/[!.]*.parquet"))]


def predictions_on(model: SavedModel, sample_set: SampleSet, *, progress: Progress = silent) -> pd.DataFrame:
    """sample_id, subject, label, predicted and probabilities, for each original whose label the model knows.

    It does not know whom the model was trained on: call `refuse_shared` first.
    """
    labels = model.about.labels
    samples = usable_samples(sample_set, labels, model.about.detector, needs_sequences(model))
    total, done, tables = sum(sample_set.summary.samples.get(label, 0) for label in labels), 0, []
    for some in batched(samples, AT_ONCE, strict=False):
        probabilities = probabilities_for(model, some)
        columns = {name: [getattr(s, name) for s in some] for name in ("sample_id", "subject", "label")}
        columns |= {
            "predicted": np.take(labels, probabilities.argmax(1)).tolist(),
            "probabilities": list(probabilities),
        }
        tables.append(pa.table(columns, TESTED))
        progress("Predicting", done := done + len(some), total)
    return pa.concat_tables(tables).to_pandas()


def usable_samples(
    sample_set: SampleSet, labels: list[str], detector: str, sequences_only: bool
) -> Iterator[Sample]:
    """Those that such a model can be tested on. It refuses at once, and without weights, so before training."""
    name, summary = sample_set.name, sample_set.summary
    if summary.detector != detector:
        raise CuratorError(
            f"The model takes {detector}'s crop, and the set {name} has {summary.detector}'s. "
            f"Track its datasets with --detector {detector}, and make a new set."
        )
    if not set(labels) & set(summary.labels):
        raise CuratorError(
            f"The set {name} has {', '.join(summary.labels)}, and the model knows only {', '.join(labels)}. "
            "Choose a set that has some of those."
        )
    if sequences_only and (stills := query_rows(sample_set.project, _STILLS, [name, labels])[0]["stills"]):
        raise CuratorError(
            f"The model needs sequences, and the set {name} has {stills:,} stills. "
            "Make a set of videos or sequences alone, or choose another model."
        )
    return (sample for sample in sample_set.each_sample() if sample.label in labels)


def refuse_shared(
    project: Project, trained_set: SampleSet, other_set: SampleSet, *, progress: Progress = silent
) -> None:
    """A model is never scored on a person or a picture that it has learnt from."""
    if trained_set.name == other_set.name:
        raise CuratorError(
            f"The final model learns from all of {other_set.name}, so it cannot be tested on it. "
            "The run's results are that set's scores. Choose a set of other people."
        )
    overlap = overlap_of(project, trained_set.roster(), other_set.roster(), progress)
    shared = [
        f"{kind}: {len(names):,} ({'; '.join(names[:EXAMPLES])}{'; …' * (len(names) > EXAMPLES)})"
        for kind, names in (("People", overlap.people), ("Clips", overlap.clips))
        if names
    ]
    if shared:
        raise CuratorError(
            f"The set {other_set.name} shares people or content with {trained_set.name}, so a score on it "
            f"would be too high. {'. '.join(shared)}. Make a set without them."
        )


def notes_across(trained: SampleSet, other: SampleSet) -> list[str]:
    known, counts, notes = trained.summary.labels, other.summary.samples, []
    if unknown := [f"{label} ({count:,})" for label, count in counts.items() if label not in known]:
        notes.append(f"Samples left out, since the model does not know their label: {', '.join(unknown)}.")
    if absent := [label for label in known if label not in counts]:
        notes.append(f"{other.name} has no {' or '.join(absent)}, though the model may answer so.")
    if any(each.roster()["subject"].hasnans for each in (trained, other)):
        notes.append("Some clips name no subject, so the two sets may share people unseen.")
    return notes


def _about(file: Path) -> dict[str, Any]:
    with opened_parquet(file) as opened:
        return dict(json.loads(opened.schema_arrow.metadata[b"about"]))


def _result(project: Project, run: Run, file: Path) -> TestedOn:
    about, tested = _about(file), as_people(read_outcomes([file]), merged_people(project))
    labels = about["labels"]
    confusion = confusion_matrix(tested, labels).tolist()
    return TestedOn(run.name, file.stem, scores(tested, labels), labels, confusion, about["notes"])
