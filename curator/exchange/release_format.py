"""What a release holds. It comes from a stranger, so all of it is checked as it is read."""

import re
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pyarrow as pa
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError, model_validator

from curator.exchange.provenance import Provenance
from curator.project.errors import CuratorError, first_problem
from curator.project.packed import refuse_bomb
from curator.project.records import DrawnBox, KeyFrames, Side
from curator.project.schemas import SAMPLES, SPLITS
from curator.sets.planning import Summary
from curator.sets.recipes import Recipe
from curator.sets.samples import Reference
from curator.sets.variants import Variant

RELEASE_FILE = "release.json"
MAX_BYTES = 200_000_000
WITHHELD = ("set_name", "points", "reference_points", "kind", "files", "times", "checksums")
"""The columns of a set's samples that a rebuild makes from its own copy."""
RELEASED_SAMPLES = pa.schema([field for field in SAMPLES if field.name not in WITHHELD])
VARIANT_RANGES = {
    **{"degrees": (-360, 360), "scale": (0.1, 10), "contrast": (0, 10), "noise_seed": (0, 2**32 - 1)},
    **dict.fromkeys(["shift_x", "shift_y", "brightness"], (-1, 1)),
    **dict.fromkeys(["blur", "noise", "occlusion", "occlusion_x", "occlusion_y"], (0, 1)),
}
"""Wider than any recipe draws, and narrow enough to render."""

Count = Annotated[int, Field(ge=0, lt=2**31)]
Hash = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class ReleasedFile(BaseModel, frozen=True, extra="forbid"):
    name: str
    """Its place in the dataset. Only ever compared and shown, never opened."""
    sha256: Hash


class ReleasedClip(BaseModel, frozen=True, extra="forbid"):
    dataset: str
    clip_id: str
    subject: str | None
    label: str | None
    key_frames: KeyFrames
    """With `label`, the dataset's own annotation."""
    has_neutral: bool
    may_be_sideways: bool
    two_views: bool
    box: DrawnBox | None
    files: list[ReleasedFile] = Field(min_length=1, fail_fast=True)


class ReleasedSample(BaseModel, frozen=True, extra="allow"):
    """The columns that a rebuild depends on. The set's other columns pass through."""

    sample_id: str
    dataset: str
    clip_id: str
    label: str
    content_hash: Hash
    first_frame: Count
    peak_frame: Count
    last_frame: Count
    neutral_frame: Count | None
    reference: Reference
    rotation: Literal[0, 90, 180, 270]
    side: Side
    width: Count
    height: Count
    crop: list[FiniteFloat] = Field(min_length=6, max_length=6)

    @model_validator(mode="after")
    def _refuse_nonsense(self) -> Self:
        if not self.first_frame <= self.peak_frame <= self.last_frame:
            raise ValueError(f"the peak of {self.sample_id!r} is outside its span")
        if not 1e-12 < abs(self.crop[0] * self.crop[4] - self.crop[1] * self.crop[3]) < 1:
            raise ValueError(f"the crop of {self.sample_id!r} holds no picture")
        if self.reference == "neutral" and self.neutral_frame is None:
            raise ValueError(f"{self.sample_id!r} lacks its neutral frame")
        return self


class ReleasedUse(BaseModel, frozen=True, extra="allow"):
    split: Count
    part: Literal["train", "val", "test"]
    sample_id: str
    variant: Count


class ReleasedVariant(BaseModel, frozen=True, extra="allow"):
    """Its other columns are those of a `Variant`."""

    sample_id: str
    variant: Count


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

    def samples_table(self) -> pa.Table:
        return _table([sample.model_dump() for sample in self.samples], RELEASED_SAMPLES)

    def splits_table(self) -> pa.Table:
        return _table([{**use.model_dump(), "set_name": self.name} for use in self.splits], SPLITS)

    def variants_table(self) -> pa.Table:
        adapter, known = TypeAdapter(Variant), {field.name for field in fields(Variant)}
        rows = []
        for row in self.variants:
            changes = row.model_extra or {}
            _refuse_any(set(changes) - known, "a variant has the unknown column")
            variant = adapter.validate_python(changes)
            for name, (least, most) in VARIANT_RANGES.items():
                if not least <= getattr(variant, name) <= most:
                    raise ValueError(
                        f"variant {row.variant} of {row.sample_id!r} has its {name} out of range"
                    )
            rows.append({"sample_id": row.sample_id, "variant": row.variant, **vars(variant)})
        return _table(rows, None)

    @model_validator(mode="after")
    def _refuse_loose_ends(self) -> Self:
        clips = {(clip.dataset, clip.clip_id) for clip in self.clips}
        samples = {sample.sample_id for sample in self.samples}
        if len(clips) < len(self.clips) or len(samples) < len(self.samples):
            raise ValueError("a clip or a sample is listed twice")
        datasets, variants = set(self.recipe.datasets), {(v.sample_id, v.variant) for v in self.variants}
        _refuse_any({dataset for dataset, _ in clips} - datasets, "the recipe lacks the dataset")
        _refuse_any(datasets ^ set(self.provenance.sources), "the sources and the recipe differ in")
        _refuse_any({id for name, id in clips if not id.startswith(f"{name}/")}, "no dataset has the clip")
        # A clip's id names its file in an archive of marks.
        _refuse_any({id for _, id in clips if ".." in re.split(r"[/\\]", id)}, "a path leads out of the clip")
        _refuse_any({(s.dataset, s.clip_id) for s in self.samples} - clips, "no files are given for")
        _refuse_any({s.label for s in self.samples} - set(self.summary.labels), "the summary lacks the label")
        _refuse_any({use.sample_id for use in self.splits} - samples, "a split names the unknown sample")
        _refuse_any(
            {(u.sample_id, u.variant) for u in self.splits} - variants, "nothing describes the variant"
        )
        numbers = {use.split for use in self.splits}
        if not len(numbers) == max(numbers) + 1 == self.summary.folds:
            raise ValueError(f"the splits are not the {self.summary.folds} that the summary states")
        for clip in self.clips:
            if (box := clip.box) and not (0 <= box.x <= 1 and 0 <= box.y <= 1 and 0 < box.side <= 1):
                raise ValueError(f"the box of {clip.clip_id!r} is outside its frame")
        for table in (self.samples_table, self.splits_table, self.variants_table):
            table()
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
    if not path.is_file():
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


def _table(rows: list[dict[str, Any]], schema: pa.Schema | None) -> pa.Table:
    if schema:
        for names in {frozenset(row) for row in rows}:
            _refuse_any(set(names) ^ set(schema.names), "a table differs from this version's in the column")
    try:
        return pa.Table.from_pylist(rows, schema)
    except (pa.ArrowException, OverflowError) as error:
        raise ValueError(f"a table has a value of the wrong type ({error})") from error
