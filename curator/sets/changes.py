"""What has changed since a set was made: how a new one from its recipe would differ."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from curator.project.errors import CuratorError
from curator.project.files import read_parquet
from curator.sets.planning import plan_set
from curator.sets.samples import Sample
from curator.sets.store import SampleSet

EXAMPLES = 3
RELEASED_FILE = "provenance.json"
"""In a rebuilt set, whose marks were made in another project."""

ASPECTS: dict[str, Callable[[Sample], object]] = {
    "other content": lambda s: s.footage.content_hash,
    "another label": lambda s: s.label,
    "another subject": lambda s: s.subject,
    "another view": lambda s: (s.view.rotation, s.view.side),
    "other frames": lambda s: (s.neutral_frame, s.first_frame, s.peak_frame, s.last_frame),
}


@dataclass(frozen=True)
class Changes:
    """All empty while a new set would be the same."""

    samples: dict[str, list[str]]
    """Sample ids, by how they would differ."""
    other: list[str]
    rebuilt: bool = False
    """Then its marks are not the project's, and only its raw files are compared."""

    def verdict(self) -> str:
        """The sentence above `in_words`."""
        if self.rebuilt:
            return "This set was rebuilt from a release. It has its maker's marks, not this project's."
        if self.samples or self.other:
            return "Marks or data have changed since. A new set would differ:"
        return "A new set from its recipe would be the same."

    def in_words(self) -> list[str]:
        return [f"Samples {kind}: {_some(ids)}" for kind, ids in self.samples.items()] + self.other


def changes_since(sample_set: SampleSet) -> Changes:
    frozen = sample_set.samples()
    other = []
    if files := list(_changed_files(sample_set, frozen)):
        other.append(f"Raw files changed or gone since they were indexed: {_some(files)} Index them again.")
    if (sample_set.folder / RELEASED_FILE).exists():
        return Changes({}, other, rebuilt=True)
    try:
        plan = plan_set(sample_set.project, sample_set.recipe)
    except CuratorError as error:
        return Changes({}, [*other, f"Its recipe no longer gives a set. {error}"])

    then, now = ({sample.sample_id: sample for sample in samples} for samples in (frozen, plan.samples))
    differing = defaultdict(list)
    for sample_id in sorted(then.keys() | now.keys()):
        for kind in _differences(then.get(sample_id), now.get(sample_id)):
            differing[kind].append(sample_id)
    before, after = sample_set.summary, plan.summary
    counts = [
        (label, before.samples.get(label, 0), after.samples.get(label, 0))
        for label in before.samples | after.samples
    ]
    counts += [("people", before.people, after.people), ("folds", before.folds, after.folds)]
    if moved := [f"{name} from {old:,} to {new:,}" for name, old, new in counts if old != new]:
        other.append(f"Counts would go: {', '.join(moved)}.")
    if before.detector != after.detector:
        other.append(f"The crop would be {after.detector}'s, not {before.detector}'s.")
    if not np.array_equal(sample_set.splits()[plan.splits.columns], plan.splits):
        other.append("The splits would differ.")
    return Changes(dict(differing), other)


def _differences(then: Sample | None, now: Sample | None) -> list[str]:
    if then is None or now is None:
        return ["added" if now else "dropped"]
    if kinds := [f"with {kind}" for kind, aspect in ASPECTS.items() if aspect(then) != aspect(now)]:
        return kinds
    return [] if np.allclose(then.points, now.points, atol=0.01) else ["with other landmarks"]


def _changed_files(sample_set: SampleSet, samples: Sequence[Sample]) -> Iterator[str]:
    """By size and time alone, since hashing every file would take as long as indexing."""
    project = sample_set.project
    for dataset in sample_set.recipe.datasets:
        root, listed = project.dataset(dataset).root, project.path("dataset", dataset) / "files.parquet"
        used = {file for sample in samples if sample.dataset == dataset for file in sample.footage.files}
        for row in read_parquet(listed).to_pylist() if listed.exists() else []:
            if row["path"] in used:
                stat = (root / row["path"]).stat() if (root / row["path"]).is_file() else None
                if not stat or not row["stamp"].startswith(f"{stat.st_size} {stat.st_mtime_ns} "):
                    yield row["path"]


def _some(names: Sequence[str]) -> str:
    return f"{len(names):,} ({', '.join(names[:EXAMPLES])}{', …' * (len(names) > EXAMPLES)})."
