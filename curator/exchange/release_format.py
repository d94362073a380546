"""A release as a whole. It comes from a stranger, so its lists must agree before any is used."""

import zipfile
import zlib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from curator.exchange.provenance import Provenance
from curator.exchange.releases.rows import ReleasedClip, ReleasedSample, ReleasedUse, ReleasedVariant
from curator.project.errors import CuratorError, first_problem
from curator.project.files import is_there
from curator.project.packed import refuse_bomb
from curator.sets.planning import Summary
from curator.sets.recipes import Recipe

RELEASE_FILE = "release.json"
MAX_BYTES = 200_000_000


class Release(BaseModel, frozen=True, extra="forbid"):
    fer_curator_release: Literal[1]
    name: str
    recipe: Recipe
    summary: Summary
    provenance: Provenance
    clips: list[ReleasedClip] = Field(fail_fast=True)
    samples: list[ReleasedSample] = Field(min_length=1, fail_fast=True)
    splits: list[ReleasedUse] = Field(min_length=1, fail_fast=True)
    variants: list[ReleasedVariant] = Field(fail_fast=True)

    @model_validator(mode="after")
    def _refuse_loose_ends(self) -> Self:
        clips = {(clip.dataset, clip.clip_id) for clip in self.clips}
        samples = {sample.sample_id for sample in self.samples}
        variants = {(variant.sample_id, variant.variant) for variant in self.variants}
        if (
            len(clips) < len(self.clips)
            or len(samples) < len(self.samples)
            or len(variants) < len(self.variants)
        ):
            raise ValueError("a clip, a sample or a variant is listed twice")
        datasets = set(self.recipe.datasets)
        _refuse_any({dataset for dataset, _ in clips} - datasets, "the recipe lacks the dataset")
        _refuse_any(datasets ^ set(self.provenance.sources), "the sources and the recipe differ in")
        _refuse_any({(s.dataset, s.clip_id) for s in self.samples} - clips, "no files are given for")
        _refuse_any({s.label for s in self.samples} - set(self.summary.labels), "the summary lacks the label")
        _refuse_any({use.sample_id for use in self.splits} - samples, "a split names the unknown sample")
        _refuse_any(
            {(use.sample_id, use.variant) for use in self.splits} - variants, "nothing describes the variant"
        )
        numbers = {use.split for use in self.splits}
        if not len(numbers) == max(numbers) + 1 == self.summary.folds:
            raise ValueError(f"the splits are not the {self.summary.folds} that the summary states")
        return self

    @model_validator(mode="after")
    def _refuse_leaks(self) -> Self:
        """Results on a rebuilt set are shown as those of any other: with people kept apart."""
        person_in = {sample.sample_id: sample.subject or sample.clip_id for sample in self.samples}
        is_tested: dict[tuple[int, str], bool] = {}
        for use in self.splits:
            person, in_test = person_in[use.sample_id], use.part == "test"
            if is_tested.setdefault((use.split, person), in_test) != in_test:
                raise ValueError(f"{person!r} is on both sides of split {use.split}")
        return self


def read_release(path: Path) -> Release:
    """From its JSON file, or from the folder or archive that holds it."""
    way_out = "Ask its maker for the file that `curator release` wrote, made with this version. Nothing was written."
    try:
        content = _content(path / RELEASE_FILE if path.is_dir() else path)
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise CuratorError(f"{path} cannot be read as a release: {cause}. {way_out}") from error
    try:
        return Release.model_validate_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise CuratorError(f"{path} is not a sound release: {first_problem(error)}. {way_out}") from error


def _content(path: Path) -> bytes:
    if not (is_there(path) and path.is_file()):
        raise ValueError(f"there is no file {path.name}")
    if not zipfile.is_zipfile(path):
        _refuse_past_limit(path.stat().st_size)
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.filename.rpartition("/")[2] == RELEASE_FILE:
                _refuse_past_limit(member.file_size)
                refuse_bomb(path.name, [member], MAX_BYTES)
                with archive.open(member) as file:
                    return file.read(member.file_size)
    raise ValueError(f"it holds no {RELEASE_FILE}")


def _refuse_past_limit(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it is past the limit of {MAX_BYTES // 1_000_000} MB")


def _refuse_any(strays: set[Any], problem: str) -> None:
    if strays:
        raise ValueError(f"{problem} {min(strays)!r}")
