"""The ten folds that papers on CK+ and Oulu-CASIA use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.sets.folds import Indices

FOLDS = 10


@dataclass(frozen=True)
class Protocol:
    people: int
    fold: Callable[[int, int], int]
    """From a person's place among the sorted labelled people, and their number."""


PROTOCOLS = {
    "ckplus": Protocol(118, lambda place, people: place % FOLDS),
    "oulu": Protocol(80, lambda place, people: place * FOLDS // max(people, FOLDS) % FOLDS),
}

# By the dataset's own labels, so that neither a filter nor a mark moves anybody to another fold.
_PEOPLE = """SELECT dataset || '/' || subject AS subject, count(label) > 0 AS labelled FROM stored_clips
             WHERE dataset = ? AND subject IS NOT NULL GROUP BY ALL ORDER BY labelled DESC, subject"""


def standard_folds(project: Project, roster: pd.DataFrame, groups: Indices) -> tuple[Indices, list[str]]:
    """Each group's fold, and how these folds depart from the published ones."""
    fold_of_subject: dict[str, int] = {}
    notes = []
    for dataset in sorted(roster["dataset"].unique()):
        if not (protocol := PROTOCOLS.get(project.dataset(dataset).layout)):
            raise CuratorError(
                f"Only CK+ and Oulu-CASIA have standard folds, and {dataset} was not indexed as either. "
                "Choose other folds, as with --folds 10."
            )
        people = query_rows(project, _PEOPLE, [dataset])
        labelled = sum(person["labelled"] for person in people)
        fold_of_subject |= {p["subject"]: protocol.fold(place, labelled) for place, p in enumerate(people)}
        if labelled != protocol.people:
            notes.append(
                f"The dataset {dataset} has {labelled} labelled people, not {protocol.people}, so its folds "
                "follow the standard rule but are not the published ones."
            )

    standard = roster["subject"].map(fold_of_subject).fillna(0).to_numpy(int)
    fold_of = np.full(groups.max() + 1, FOLDS)
    np.minimum.at(fold_of, groups, standard)
    if moved := int((fold_of[groups] != standard).sum()):
        notes.append(
            f"Samples that left their standard fold, to stay with the same person or content: {moved}."
        )
    used, fold_of = np.unique(fold_of, return_inverse=True)
    if len(used) < 2:
        raise CuratorError("Everybody is in one standard fold. Choose more people, or other folds.")
    if len(used) < FOLDS:
        notes.append(
            f"Only {len(used)} of the {FOLDS} standard folds have samples. They are numbered from 0."
        )
    return fold_of, notes
