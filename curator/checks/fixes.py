"""What can be done about a finding, and how each thing that was done is undone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from curator.checks.standing import OpenFinding, exclude_file, excluded_clips, excluded_files
from curator.checks.table import check_named
from curator.marks.corrections import exclude_clips, merge_subjects, merged_subjects
from curator.project.folder import Project


@dataclass(frozen=True)
class Fix:
    label: str
    apply: Callable[[], None]
    command: tuple[str, ...]
    needs_recheck: bool = False
    """It can bring findings back, or change those of other clips."""


@dataclass(frozen=True)
class Fixes:
    project: Project
    author: str

    def offered_for(self, finding: OpenFinding) -> Iterator[Fix]:
        kinds, clips = check_named(finding.check_name).fixes, finding.clips
        if "exclude" in kinds:
            for clip in clips:
                apply = partial(exclude_clips, self.project, [clip], self.author, note=finding.check_name)
                fix = Fix("Exclude", apply, ("exclude", clip))
                yield replace(fix, label=f"Exclude {clip}", needs_recheck=True) if len(clips) > 1 else fix
            if finding.path and not clips:
                file = f"{finding.dataset}/{finding.path}"
                yield Fix(
                    "Exclude", partial(exclude_file, self.project, file, self.author), ("exclude-file", file)
                )
        a, b = finding.subject, finding.other_subject
        if "merge" in kinds and a and b and a != b and sorted([a, b]) not in self._merges:
            apply = partial(merge_subjects, self.project, a, b, self.author)
            yield Fix("Merge the two people", apply, ("merge-subjects", a, b), needs_recheck=True)

    def undoings(self, datasets: Sequence[str]) -> Iterator[Fix]:
        """Each is labelled with what it undoes."""
        for a, b in self._merges:
            undo = partial(merge_subjects, self.project, a, b, self.author, merged=False)
            yield _undoing(f"Merged {a} and {b}", undo, "merge-subjects", a, b)
        for file in excluded_files(self.project):
            undo = partial(exclude_file, self.project, file, self.author, excluded=False)
            yield _undoing(f"Excluded {file}", undo, "exclude-file", file)
        for clip in excluded_clips(self.project, datasets):
            undo = partial(exclude_clips, self.project, [clip], self.author, excluded=False)
            yield _undoing(f"Excluded {clip}", undo, "exclude", clip)

    @cached_property
    def _merges(self) -> list[list[str]]:
        return merged_subjects(self.project)


def _undoing(label: str, undo: Callable[[], None], *command: str) -> Fix:
    return Fix(label, undo, (*command, "--undo"), needs_recheck=True)
