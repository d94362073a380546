"""Who is who, once subjects have been merged."""

from scipy.cluster.hierarchy import DisjointSet

from curator.marks.corrections import merged_subjects
from curator.project.folder import Project


class People:
    """Subjects are given as DATASET/ID."""

    def __init__(self, project: Project) -> None:
        merges = merged_subjects(project)
        self._joined = DisjointSet(subject for pair in merges for subject in pair)
        for pair in merges:
            self._joined.merge(*pair)

    def person(self, subject: str | None) -> str | None:
        """One subject stands for all that were merged with it."""
        self._joined.add(subject)
        return self._joined[subject]

    def same(self, first: str | None, second: str | None) -> bool:
        return self.person(first) == self.person(second)
