"""A dataset, marks, a set and a run in which every name, label and note tries to be more than text."""

import csv
import shutil

from curator.datasets.indexing import index_dataset
from curator.exchange.importing import import_marks
from curator.faces.tracking import track_datasets
from curator.project.database import query_rows
from curator.runs.training import train_run
from curator.sets.recipes import Recipe
from curator.sets.store import create_set

ODD = "=1+![](planted)<b id=planted>';--$\\x$"
"""Short enough for a label. Taken as markup, it makes a picture from `planted`, or an element with that id."""
LABELS = {"HA": ODD, "SU": "../../planted", "NE": "neutral"}


def add_odd_work(project, jaffe, raw):
    """The dataset, the set and the run are all called `a`."""
    raw.mkdir()
    rows = [["path", "subject", "label", f"{ODD} column"]]
    for still in sorted(jaffe.glob("*.??1.*.tiff")):
        person, code = still.name[:2], still.name[3:5]
        if code in LABELS:
            copy = shutil.copy(still, raw / f"{person}{code}..\\{ODD}.tiff")
            rows.append([copy.name, f"{ODD}{person}", LABELS[code], f"{ODD}{person < 'KM'}"])
    index_dataset(project, raw, "a", tables=[_sheet(raw.with_name("clips.csv"), rows)])
    track_datasets(project, "a", workers=1)
    clips = query_rows(project, "FROM clips WHERE dataset = 'a' ORDER BY clip_id")
    marks = [[clip["clip_id"], rater, clip["label"], ODD] for clip in clips for rater in (ODD, "../ben")]
    marks[0][2] = "anger"
    import_marks(project, _sheet(raw.with_name("marks.csv"), [["clip_id", "rater", "label", "note"], *marks]))
    create_set(project, "a", Recipe(datasets=["a"], folds=2))
    return train_run(project, "a", name="a")


def _sheet(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path
