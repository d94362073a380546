"""Finding the clip that someone else's path or id means."""

from collections.abc import Iterator

from curator.datasets.listing import folder_of
from curator.datasets.locating import Locator
from curator.project.database import query_batches
from curator.project.folder import Project


class ClipNames:
    def __init__(self, project: Project, dataset: str) -> None:
        self._locator = Locator(_names(project, dataset))

    def clips_named(self, text: str) -> set[str]:
        """Several, if the text does not say which. Splits are often copies in `train/` and `test/`."""
        return self._locator.find(text, in_any_folder=True)


def _names(project: Project, dataset: str) -> Iterator[tuple[str, str]]:
    for batch in query_batches(
        project, "SELECT clip_id, files FROM stored_clips WHERE dataset = ?", [dataset]
    ):
        for clip_id, files in zip(*batch.to_pydict().values(), strict=True):
            sequence_folder = [folder_of(files[0])] if len(files) > 1 else []
            for name in (clip_id.partition("/")[2], *files, *sequence_folder):
                yield name, clip_id
