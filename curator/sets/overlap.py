"""The people and the pictures that two sets have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

from curator.checks.appearance import measure_clips
from curator.checks.near_copies import search_near_copies
from curator.datasets.copies import copy_groups
from curator.project.folder import Project
from curator.project.progress import Progress
from curator.sets.folds import inseparable_groups
from curator.sets.people import people_of
from curator.sets.samples import Sample, roster_of


@dataclass(frozen=True)
class Overlap:
    """Each is named as in the second set, and as in the first where that differs."""

    people: list[str]
    clips: list[str]


def overlap_of(
    project: Project, first: Sequence[Sample], second: Sequence[Sample], progress: Progress
) -> Overlap:
    """People are told apart as for folds, so merged subjects are one, and so are those who share a picture."""
    samples = [*first, *second]
    datasets = sorted({sample.dataset for sample in samples})
    search_near_copies(project, datasets, measure_clips(project, progress), progress)

    by_folds = people_of(project, roster_of(samples), copy_groups(project))
    people = inseparable_groups(_by_raw_folder(project, samples), list(map(str, by_folds))).tolist()
    # A set keeps a clip that was excluded after it was made.
    groups = copy_groups(project, with_excluded=True)
    original = {copy.content_hash: group[0].content_hash for group in groups for copy in group}
    contents = [original.get(s.footage.content_hash, s.footage.content_hash) for s in samples]
    return Overlap(
        _shared(people, [sample.subject or sample.clip_id for sample in samples], len(first)),
        _shared(contents, [sample.clip_id for sample in samples], len(first)),
    )


def _by_raw_folder(project: Project, samples: Sequence[Sample]) -> list[str | None]:
    """Two parts of one raw folder may be indexed under two names, and share people without sharing a file."""
    roots = {name: project.dataset(name).root for name in {sample.dataset for sample in samples}}
    outermost = {name: min(filter(root.is_relative_to, roots.values())) for name, root in roots.items()}
    return [s.subject and f"{outermost[s.dataset]}{s.subject.removeprefix(s.dataset)}" for s in samples]


def _shared(keys: Sequence[object], names: Sequence[str], n_first: int) -> list[str]:
    firsts, pairs = set(names[:n_first]), list(zip(keys, names, strict=True))
    known = dict(pairs[:n_first])
    shared = {(name, known[key]) for key, name in pairs[n_first:] if key in known}
    return sorted({name if name in firsts else f"{name}, which is {other}" for name, other in shared})
