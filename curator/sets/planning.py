"""What a set would hold, worked out before anything is written."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from curator.datasets.copies import copy_groups
from curator.project.database import query_rows
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.project.labels import in_label_order
from curator.project.records import Detector
from curator.sets.counts import count_rows, fold_table
from curator.sets.folds import Indices, inseparable_groups
from curator.sets.notes import set_notes
from curator.sets.people import one_person, people_of, refuse_one_subject, refuse_without_subjects
from curator.sets.recipes import DEFAULT_FOLDS, Recipe
from curator.sets.samples import Sample
from curator.sets.selection import CONFLICTING, Selection, select_samples
from curator.sets.splitting import Splitter
from curator.sets.standard_folds import standard_folds

WAYS_OUT = {
    CONFLICTING: "`curator check` lists them; exclude or relabel the wrong ones",
    "the clip is not tracked": "run `curator track`",
    "no peak frame is marked": "mark them, or accept suggestions with --accept-suggestions",
    "there is no label": "label them on the Annotate page, or index with a pattern that has {label}",
}


@dataclass(frozen=True)
class Summary:
    labels: list[str]
    samples: dict[str, int]
    """By label."""
    people: int
    folds: int
    left_out: dict[str, int]
    notes: list[str]
    """What a reader of results on this set must know."""
    detector: Detector = "dlib"
    """Whose crop the samples have."""


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    samples: list[Sample]
    splits: pd.DataFrame
    """split, part, sample_id, variant"""
    summary: Summary
    counts: pd.DataFrame
    """split, part, label, originals, variants"""


def plan_set(project: Project, recipe: Recipe) -> Plan:
    for dataset in recipe.datasets:
        project.existing("dataset", dataset)
    refuse_one_subject(project, recipe.datasets)
    _refuse_untracked(project, recipe.datasets)
    selection = select_samples(project, recipe)
    samples = selection.samples
    labels = in_label_order(sample.label for sample in samples)
    if not samples:
        raise CuratorError(f"No clip of {', '.join(recipe.datasets)} gives a sample.{_why(selection)}")
    if not recipe.no_subjects:
        refuse_without_subjects(project, samples)
    groups = with_copies_joined(project, samples, people_of(project, samples))
    folds: int | Indices = _fold_count(recipe, int(groups.max()) + 1, selection)
    if absent := [label for label in recipe.labels if label not in labels]:
        raise CuratorError(f"No sample has the label {', '.join(absent)}.{_why(selection)}")
    if len(labels) < 2:
        raise CuratorError(f"Every sample is {labels[0]}, and a set needs two labels.{_why(selection)}")

    fold_notes: list[str] = []
    if recipe.folds == "standard":
        folds, fold_notes = standard_folds(project, samples, groups)

    splits = Splitter(recipe, samples, labels).splits(groups, folds)

    by_label = Counter(sample.label for sample in samples)
    sizes = {label: by_label[label] for label in labels}
    counts = count_rows(splits, {sample.sample_id: sample.label for sample in samples})
    notes = [*selection.notes, *fold_notes, *set_notes(recipe, samples, fold_table(counts, sizes))]
    people = len({group for group, sample in zip(groups, samples, strict=True) if sample.subject})
    n_folds, left_out = splits["split"].nunique(), dict(selection.left_out)
    summary = Summary(labels, sizes, people, n_folds, left_out, notes, selection.detector)
    return Plan(recipe, samples, splits, summary, counts)


def with_copies_joined(project: Project, samples: list[Sample], groups: Indices) -> Indices:
    """Near copies stay in one part, and so do the subjects that they are filed under."""
    owners = (
        [copy.subject or copy.clip_id for copy in group if copy.has_face] for group in copy_groups(project)
    )
    links = [pair for group in owners for pair in pairwise(group)]
    return inseparable_groups(
        [sample.subject or sample.clip_id for sample in samples], list(map(str, groups)), links
    )


def _refuse_untracked(project: Project, datasets: list[str]) -> None:
    sql = "SELECT dataset FROM clips WHERE dataset IN ? GROUP BY dataset HAVING count(n_found) = 0 ORDER BY dataset"
    for row in query_rows(project, sql, [datasets]):
        raise CuratorError(f"The dataset {row['dataset']} is not tracked. Run `curator track` first.")


def _fold_count(recipe: Recipe, people: int, selection: Selection) -> int:
    if people < 2:
        raise CuratorError(one_person(selection.samples[0].subject or "one clip") + _why(selection))
    if recipe.folds == "single":
        if people < 3:
            raise CuratorError(
                "A single split needs three people, to train, validate and test on, and there are 2. "
                "Ask for 2 folds, or add people."
            )
        return 1
    if recipe.folds is None or recipe.folds == "standard":
        return min(DEFAULT_FOLDS, people)
    if recipe.folds == "loso":
        return people
    if recipe.folds > people:
        raise CuratorError(
            f"{recipe.folds} folds need as many people, and there are {people}. Ask for fewer."
        )
    return recipe.folds


def _why(selection: Selection) -> str:
    reasons = (
        f" {count:,} left out because {reason}" + (f": {WAYS_OUT[reason]}." if reason in WAYS_OUT else ".")
        for reason, count in selection.left_out.most_common()
    )
    return "".join(reasons)
