"""Clips in which tracking found no face at all."""

from collections.abc import Iterator

from curator.checks.survey import Survey
from curator.project.records import Finding


def find(survey: Survey) -> Iterator[Finding]:
    for clip in survey.rows("SELECT clip_id, path FROM kept WHERE n_found = 0"):
        yield Finding("no-face", "error", f"No face was found in {clip['path']}.", **clip)
