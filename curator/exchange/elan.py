"""Marks as ELAN's `.eaf`. An episode has three tiers: `RATER: expression`, `RATER: peak` and `RATER: neutral`."""

import math
import mimetypes
import re
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from pydantic import BaseModel, TypeAdapter
from pympi.Elan import Eaf

from curator.datasets.listing import name_of
from curator.datasets.manifest import SEQUENCE_RATE
from curator.exchange.clip_names import KnownClip
from curator.exchange.reading import Reading, key_frame_called
from curator.exchange.sheets import for_xml
from curator.exchange.spans import EXPRESSION, Span, episodes_of
from curator.project.clips import select_clips
from curator.project.errors import CuratorError
from curator.project.files import written_whole
from curator.project.folder import Project
from curator.project.labels import LABELS, canonical_label
from curator.project.packed import refuse_bomb, refuse_odd_xml
from curator.project.records import Clip
from curator.project.schemas import FRAME_COLUMNS
from curator.project.tables import MAX_BYTES

PROPERTY = "fer-curator"
TIERS = {EXPRESSION: "expression", "peak_frame": "peak", "neutral_frame": "neutral"}
_TIER_NAME = re.compile(
    r"(?:(.*?)[\s:_.@-]+)??(expression|emotion|label|phase|neutral|onset|peak[ _]end|peak|apex|offset)s?"
    r"(?:[\s:_.@-]+(\w+))?",
    re.IGNORECASE,
)

MarkRow = dict[str, Any]


class _Exported(BaseModel):
    """What tiers cannot show of one exported row. It travels in the file's header."""

    clip_id: str
    content_hash: str
    rater: str
    about_clip: dict[str, Any]
    episode: dict[str, Any]
    drawn: dict[str, Any]
    """What the tiers said when written. Where they still do, `episode` counts, with its empty frames."""


_EXPORTED = TypeAdapter(dict[str, _Exported])


class _Clock:
    """Between frames and whole milliseconds. An annotation ends where the frame after its last begins."""

    def __init__(self, times: Sequence[float]) -> None:
        step = times[-1] - times[-2] if len(times) > 1 else 1 / SEQUENCE_RATE
        edges = [round(1000 * time, 4) for time in [*times, times[-1] + step]]
        self._down, self._up = list(map(math.floor, edges)), list(map(math.ceil, edges))

    def milliseconds(self, span: Span) -> tuple[int, int]:
        # Rounded down, a start would show the frame before.
        ends = self._up[span.first], self._up[span.last + 1]
        if ends[0] == ends[1] or self.frames(*ends) != (span.first, span.last):
            raise CuratorError("Whole milliseconds cannot tell these frames apart. Export a spreadsheet.")
        return ends

    def frames(self, start: int, end: int) -> tuple[int, int]:
        """Tools round a frame's edge either way, so within a millisecond of it is on it."""
        first, n_frames = bisect_right(self._down, start) - 1, len(self._up) - 1
        # A player's idea of where the last frame ends can be a frame later than ours.
        if not 0 <= first < n_frames or end > 2 * self._up[-1] - self._down[-2]:
            raise CuratorError(f"{start} to {end} ms is not in the clip, which lasts {self._up[-1]} ms.")
        return first, min(max(first, bisect_left(self._up, end) - 1), n_frames - 1)


def write_eaf(project: Project, path: Path, marks: pa.Table) -> None:
    """One file. Only that of a single clip can be linked to its video."""
    with written_whole(path) as partial:
        _document(list(_by_clip(project, marks))).to_file(partial)


def write_eaf_archive(project: Project, path: Path, marks: pa.Table) -> None:
    """A file for each clip."""
    with (
        written_whole(path) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive,
        TemporaryDirectory() as folder,
    ):
        for clip, rows in _by_clip(project, marks):
            _document([(clip, rows)]).to_file(file := Path(folder, "clip.eaf"))
            # Windows would read a backslash in a clip's name as a folder, and `..\` as the way out.
            archive.write(file, f"{clip.clip_id}.eaf".replace("\\", "_"))


def _by_clip(project: Project, marks: pa.Table) -> Iterator[tuple[Clip, list[MarkRow]]]:
    rows = {key: list(group) for key, group in groupby(marks.to_pylist(), lambda row: row["clip_id"])}
    for clip in select_clips(project, "clip_id IN (SELECT unnest(?::VARCHAR[]))", [list(rows)]):
        yield clip, rows[clip.clip_id]


def _document(clips: Sequence[tuple[Clip, list[MarkRow]]]) -> Eaf:
    eaf, exported = Eaf(author="FER Curator"), {}
    eaf.remove_tier("default")
    for clip, rows in clips:
        footage, clock, episodes = clip.footage, _Clock(clip.footage.times), Counter[str]()
        if len(clips) == 1 and footage.kind == "video":
            video = footage.root / footage.files[0]
            eaf.add_linked_file(video.as_uri(), mimetype=mimetypes.guess_type(video)[0] or "video/*")
        for row in rows:
            rater = row.get("rater", "decision")
            # Episodes may touch or share a neutral frame, and one tier's annotations may not overlap.
            episodes[rater] += 1
            name = rater + (f" #{episodes[rater]}" if episodes[rater] > 1 else "")
            name = for_xml(f"{clip.clip_id} {name}" if len(clips) > 1 else name)
            spans = list(_spans(row, footage.n_frames))
            for tier in TIERS.values():
                eaf.add_tier(f"{name}: {tier}", ann=for_xml(rater))
            for span in spans:
                eaf.add_annotation(f"{name}: {TIERS[span.kind]}", *clock.milliseconds(span), span.label)
            exported[name] = _Exported(
                clip_id=clip.clip_id,
                content_hash=footage.content_hash,
                rater=rater,
                about_clip={key: row.get(key) for key in ("status", "note", "seconds")},
                episode={
                    k: row.get(k) for k in ("episode_id", "label", *FRAME_COLUMNS, "suggestion", "taken")
                },
                drawn=next(iter(episodes_of(spans)), {}),
            )
    eaf.add_property(PROPERTY, _EXPORTED.dump_json(exported, ensure_ascii=True).decode())
    return eaf


def _spans(row: MarkRow, n_frames: int) -> Iterator[Span]:
    neutral, onset, peak, peak_end, offset = (row[column] for column in FRAME_COLUMNS)
    if row["episode_id"]:
        course = [frame for frame in (onset, peak, peak_end, offset) if frame is not None] or [
            0,
            n_frames - 1,
        ]
        yield Span(min(course), max(course), EXPRESSION, for_xml(row["label"] or ""))
    if held := [frame for frame in (peak, peak_end) if frame is not None]:
        yield Span(min(held), max(held), "peak_frame", "peak")
    if neutral is not None:
        yield Span(neutral, neutral, "neutral_frame", "neutral")


def read_eaf(path: Path, reading: Reading) -> None:
    _read(path, path.name, "", reading)


def read_eaf_archive(path: Path, reading: Reading) -> None:
    """A folder of `.eaf` files, or a ZIP archive of them."""
    if path.is_dir():
        for file in sorted(path.rglob("[!.]*.[eE][aA][fF]")):
            _read(file, file.name, f"{file.relative_to(path)}, ", reading)
        return
    try:
        with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
            parts = [p for p in archive.infolist() if re.fullmatch(r"(?i)[^.].*\.eaf", name_of(p.filename))]
            refuse_bomb(path.name, parts, MAX_BYTES)
            for part in parts:
                (file := Path(folder, "clip.eaf")).write_bytes(archive.read(part))
                _read(file, name_of(part.filename), f"{part.filename}, ", reading)
    except (zipfile.BadZipFile, OSError, EOFError, RuntimeError, ValueError, zlib.error) as error:
        raise CuratorError(f"{path.name} is not a ZIP archive that can be opened: {error}.") from error


def _read(path: Path, name: str, within: str, reading: Reading) -> None:
    with reading.at(within.removesuffix(", ")):
        eaf, exported = _opened(path)
        groups = _tier_groups(eaf, exported)
        if unused := [
            t for t in eaf.tiers if any(eaf.tiers[t][:2]) and not any(t in g for g in groups.values())
        ]:
            reading.notes.append(
                f"{within}Tiers not used: {', '.join(unused)}. Name one `expression` to use it."
            )
        for group, tiers in groups.items():
            with reading.at(f"{within}tier {next(iter(tiers))}"):
                if was := exported.get(group):
                    clip = reading.clips.find(was.clip_id, content_hash=was.content_hash)
                    for episode in _as_exported(_episodes(eaf, tiers, clip, reading), was):
                        reading.add(clip, was.rater, episode, **was.about_clip)
                else:
                    clip = reading.clips.find(*_clip_names(eaf, exported, name))
                    annotators = (eaf.get_parameters_for_tier(tier).get("ANNOTATOR") for tier in tiers)
                    for episode in _episodes(eaf, tiers, clip, reading):
                        reading.add(clip, next(filter(None, annotators), group), episode)


def _opened(path: Path) -> tuple[Eaf, dict[str, _Exported]]:
    with path.open("rb") as file:
        refuse_odd_xml("it", file)
    try:
        eaf = Eaf(str(path), suppress_version_warning=True)
        for tier in eaf.tiers:  # pympi meets an annotation that refers to nothing only when it is asked for.
            eaf.get_annotation_data_for_tier(tier)
        return eaf, _EXPORTED.validate_json(dict(eaf.properties).get(PROPERTY) or "{}")
    except OSError:
        raise
    except Exception as error:  # pympi raises a bare Exception.
        raise CuratorError(
            "it is not an ELAN file, or is damaged. Open it in ELAN and save it again."
        ) from error


def _tier_groups(eaf: Eaf, exported: dict[str, _Exported]) -> dict[str, dict[str, str]]:
    """The tiers of each rater, with what their names say that they hold."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for tier in eaf.tiers:
        values = [annotation[2].strip() for annotation in eaf.get_annotation_data_for_tier(tier)]
        group, _, word = tier.rpartition(": ")
        if group in exported and word in TIERS.values():
            groups[group][tier] = word
        elif values and (named := _TIER_NAME.fullmatch(tier)):
            groups[named[1] or named[3] or ""][tier] = named[2]
        elif 2 * sum(canonical_label(v) in LABELS or bool(key_frame_called(v)) for v in values) > len(values):
            groups["" if tier == "default" else tier][tier] = "phase"
    return groups


def _clip_names(eaf: Eaf, exported: dict[str, _Exported], name: str) -> list[str]:
    if len(clip_ids := {was.clip_id for was in exported.values()}) > 1:
        raise CuratorError(
            "this file holds several clips, and a new tier names none. Export a file for each clip."
        )
    paths = [unquote(media.get("MEDIA_URL") or "") for media in eaf.media_descriptors]
    # The video may have been copied out of its folders to be marked.
    return [*clip_ids, *paths, *map(name_of, paths), Path(name).stem]


def _episodes(eaf: Eaf, tiers: dict[str, str], clip: KnownClip, reading: Reading) -> list[MarkRow]:
    clock, spans = _Clock(reading.clips.times(clip)), []
    origin = next((media.get("TIME_ORIGIN") for media in eaf.media_descriptors), None) or "0"
    for tier, word in tiers.items():
        for start, end, value, *_ in eaf.get_annotation_data_for_tier(tier):
            if start is None or end is None or not origin.isdecimal():
                raise CuratorError(f"{value!r} has no time of its own. Align it in ELAN.")
            first, last = clock.frames(start + int(origin), end + int(origin))
            span = Span.called(word if key_frame_called(word) else value.strip(), first, last)
            if word == TIERS[EXPRESSION] and tier.endswith(f": {word}"):
                span = replace(span, kind=EXPRESSION, label=value.strip())
            spans.append(span)
    return episodes_of(spans)


def _as_exported(episodes: list[MarkRow], was: _Exported) -> list[MarkRow]:
    """What was not moved in ELAN is as it was exported. What was moved is no longer as proposed."""
    if not episodes:
        return [{}]
    kept = max(episodes, key=lambda episode: len(episode.items() & was.drawn.items()))
    moved = {key: kept.get(key) for key in ("label", *FRAME_COLUMNS) if kept.get(key) != was.drawn.get(key)}
    restored = was.episode | moved
    restored["taken"] = [part for part in was.episode.get("taken") or [] if part not in moved]
    if moved.keys() - {"label"} and restored.get("suggestion"):
        restored["suggestion"] = "changed"
    return [restored if episode is kept else episode for episode in episodes]
