"""A made-up project of any size: `python -m benchmarks.large_project FOLDER SAMPLES`.

Each clip is a sequence of 6 to 14 files from a small pool of synthetic frames. The pool holds each picture
several times with other trailing bytes, so every clip has a content hash of its own, and can be played.
"""

import hashlib
import json
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measuring import scratch
from curator.datasets.indexing import index_dataset
from curator.demo.layouts import write_ckplus
from curator.faces.geometry import Points
from curator.faces.track_files import CLIPS_PER_ROW_GROUP
from curator.faces.tracking import track_datasets
from curator.faces.tracks import load_tracks, points_to_arrow
from curator.marks.accounts import Account, Episode
from curator.marks.corrections import merge_subjects
from curator.marks.protocol import change_protocol
from curator.marks.raters import OWNER, invite
from curator.media.frames import read_frames
from curator.media.pictures import as_jpeg
from curator.media.probe import content_hash
from curator.project.clips import select_clips
from curator.project.events import back_up_now, open_log
from curator.project.files import write_bytes, write_parquet
from curator.project.findings import save_findings
from curator.project.folder import DatasetSettings, Project
from curator.project.records import Finding, View
from curator.project.schemas import CLIPS, SUBJECTS, TRACKS

LABELS = ["anger", "disgust", "fear", "happiness", "sadness", "surprise"]
LENGTHS = range(6, 15)
COPIES = 16
"""Of each picture. The shortest clips can then differ in 16 million ways."""
DATASETS = {"acted": 0.4, "posed": 0.3, "spontaneous": 0.2, "wild": 0.1}
"""Each one's share of the clips. Only the first two come with peak frames, and the last has no labels."""
RATERS = ["ana", "ben", "chen", "dara", "eli"]
CHECKS = ["blurred", "too-dark", "flat-peak", "duplicate"]
CLIPS_PER_TRACK_FILE = 1_024
FULL_SIZE = 1_000_000
CLIPS_PER_SAMPLE = 1.15
"""Some clips have no label, or raters who disagree."""
CLIPS_PER_PERSON = 100


@dataclass(frozen=True)
class Take:
    """What the clips of one label and length share."""

    label: str
    files: list[list[tuple[str, str]]]
    """For each frame, the path and hash of each copy."""
    width: int
    height: int
    points: Points
    movement: list[float]


@dataclass(frozen=True)
class MadeUp:
    clip_id: str
    content_hash: str
    take: int
    path: str


@contextmanager
def project_for(size: str) -> Iterator[Project]:
    """A passing one with this number of samples, or the one in this folder, which is made at full size if need be."""
    with scratch() as folder:
        project = Project(folder / "project" if size.isdigit() else size)
        if not project.folder.exists():
            generate(project, int(size) if size.isdigit() else FULL_SIZE)
        yield project


def generate(project: Project, samples: int) -> None:
    """With as many mark events as clips. One clip in 50 has a finding."""
    clips = round(samples * CLIPS_PER_SAMPLE)
    people = max(4, clips // CLIPS_PER_PERSON)
    root = project.folder / "synthetic-raw"
    takes, random, made = _draw_takes(root), Random(0), list[MadeUp]()
    for place, (name, share) in enumerate(DATASETS.items(), 1):
        end = clips if place == len(DATASETS) else len(made) + round(clips * share)
        project.set_dataset(name, DatasetSettings(root=root, layout="folders"))
        own = _write_clips(project, name, range(len(made), end), max(1, round(people * share)), takes, random)
        _write_tracks(project, name, own, takes)
        save_findings(project, name, "check", _findings(own, random))
        made += own
    change_protocol(project, OWNER, raters_per_clip=2)
    merge_subjects(project, "acted/P00000", "posed/P00000", OWNER)
    for rater in RATERS:
        invite(project, rater)
    random.shuffle(made)
    with open_log(project) as log, log:
        log.execute("PRAGMA cache_size = -500000")
        log.execute("BEGIN")
        events = _events(project, made, takes, clips, random)
        log.executemany("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)", events)
    back_up_now(project)


def _draw_takes(root: Path) -> list[Take]:
    takes = []
    with scratch() as folder:
        drawn = Project(folder / "project")
        write_ckplus(folder / "ck", people=1, labels=LABELS, workers=1)
        index_dataset(drawn, folder / "ck")
        track_datasets(drawn, workers=1)
        for clip in select_clips(drawn, "label IS NOT NULL", []):
            (track,) = load_tracks(drawn, [clip]).values()
            pictures = enumerate(read_frames(clip.footage, View()))
            files = [_write_copies(root, f"{clip.label}/{n}", as_jpeg(each)) for n, each in pictures]
            for length in LENGTHS:
                kept = np.linspace(0, len(files) - 1, length).round().astype(int)
                points, movement = track.points[kept].round(), track.movement[kept].tolist()
                size = track.width, track.height
                takes.append(Take(str(clip.label), [files[n] for n in kept], *size, points, movement))
    return takes


def _write_copies(root: Path, stem: str, jpeg: bytes) -> list[tuple[str, str]]:
    copies = {f"{stem}-{copy}.jpg": jpeg + bytes([copy]) for copy in range(COPIES)}
    (root / stem).parent.mkdir(parents=True, exist_ok=True)
    for path, content in copies.items():
        (root / path).write_bytes(content)
    return [(path, hashlib.sha256(content).hexdigest()) for path, content in copies.items()]


def _write_clips(
    project: Project, dataset: str, numbers: range, people: int, takes: list[Take], random: Random
) -> list[MadeUp]:
    made, subjects, files = [], [], []
    for place, number in enumerate(numbers):
        take = random.randrange(len(takes))
        paths, hashes = zip(
            *(copies[number // COPIES**n % COPIES] for n, copies in enumerate(takes[take].files)), strict=True
        )
        subjects.append(f"P{place * people // len(numbers):05}")
        files.append(paths)
        made.append(MadeUp(f"{dataset}/{subjects[-1]}_{number:08}", content_hash(hashes), take, paths[0]))
    shared = pa.Table.from_pylist([_clip_row(dataset, take) for take in takes], CLIPS)
    own = {name: [getattr(clip, name) for clip in made] for name in ("clip_id", "content_hash", "path")}
    folder = project.path("dataset", dataset)
    write_parquet(folder / "clips.parquet", _filled(shared, made, **own, subject=subjects, files=files))
    described = [
        {"dataset": dataset, "subject": subject, "details": {"age": str(18 + place % 60)}}
        for place, subject in enumerate(dict.fromkeys(subjects))
    ]
    write_parquet(folder / "subjects.parquet", pa.Table.from_pylist(described, SUBJECTS))
    return made


def _clip_row(dataset: str, take: Take) -> dict[str, object]:
    length, place = len(take.files), list(DATASETS).index(dataset)
    return (
        {"dataset": dataset, "label": take.label if place < 3 else None, "n_frames": length, "kind": "images"}
        | {"width": take.width, "height": take.height, "times": [frame / 30 for frame in range(length)]}
        | {"may_be_sideways": False, "two_views": False, "has_neutral": True}
        | {name: [] for name in ("checksums", "details", "action_units", "phases", "ratings")}
        | ({"neutral_frame": 0, "peak_frame": length - 1} if place < 2 else {})
    )


def _write_tracks(project: Project, dataset: str, made: list[MadeUp], takes: list[Take]) -> None:
    rows = [
        {"dataset": dataset, "correction": "", "detector": "dlib", "rotation": 0, "side": "both"}
        | {"width": take.width, "height": take.height, "n_found": len(take.files), "most_faces": 1}
        | {"movement": take.movement}
        | {"suggestions": [{"neutral_frame": 0, "peak_frame": len(take.files) - 1, "confidence": n / 60}]}
        for n, take in enumerate(takes)
    ]
    points = points_to_arrow([take.points for take in takes])
    shared = pa.Table.from_pylist(rows, TRACKS).set_column(TRACKS.get_field_index("points"), "points", points)
    for start in range(0, len(made), CLIPS_PER_TRACK_FILE):
        some, sink = made[start : start + CLIPS_PER_TRACK_FILE], pa.BufferOutputStream()
        table = _filled(shared, some, content_hash=[clip.content_hash for clip in some])
        # Without a dictionary, the repeats are compressed away, and quickly.
        pq.write_table(table, sink, CLIPS_PER_ROW_GROUP, compression="zstd", use_dictionary=False)
        write_bytes(project.path("dataset", dataset) / f"tracks/{uuid.uuid4().hex}.parquet", sink.getvalue())


def _filled(shared: pa.Table, made: list[MadeUp], **own: Any) -> pa.Table:
    """A row a clip: its take's, with these columns of its own."""
    rows = shared.take(pa.array([clip.take for clip in made], pa.int32()))
    return pa.table({name: own.get(name, rows[name]) for name in shared.column_names}, shared.schema)


def _findings(made: list[MadeUp], random: Random) -> Iterator[Finding]:
    for clip in random.sample(made, len(made) // 50):
        check = random.choice(CHECKS)
        other = random.choice(made).clip_id if check == "duplicate" else None
        yield Finding(
            check, "warning", f"A made-up finding of {clip.clip_id}.", clip.path, clip.clip_id, other
        )


def _events(
    project: Project, made: list[MadeUp], takes: list[Take], marks: int, random: Random
) -> Iterator[tuple[object, ...]]:
    """Two raters a clip. One mark in ten replaces a draft, and one in ten has another label."""
    now = time.time()

    def event(kind: str, author: str, payload: str, replaces: str | None = None) -> tuple[Any, ...]:
        own_id = f"{random.getrandbits(128):032x}"
        return own_id, project.id, kind, author, clip.clip_id, clip.content_hash, payload, replaces, now

    for clip in made:
        label, last = takes[clip.take].label, len(takes[clip.take].files) - 1
        for rater in random.sample(RATERS, 2):
            replaced = None
            for status in ("draft", "done") if random.random() < 0.1 else ("done",):
                if (marks := marks - 1) < 0:
                    return
                said = random.choice(LABELS) if random.random() < 0.1 else label
                account = _account(status, said, last - random.randrange(3), random.randrange(2, 12))
                yield (saved := event("mark", rater, account, replaced))
                replaced = saved[0]
        if random.random() < 0.02:
            yield event("adjudication", OWNER, _account("done", label, last, 0))
        if random.random() < 0.002:
            yield event("exclusion", OWNER, '{"excluded": true, "note": ""}')


@cache
def _account(status: Any, label: str, peak: int, seconds: int) -> str:
    episode = Episode(episode_id="first", label=label, neutral_frame=0, onset_frame=1, peak_frame=peak)
    return json.dumps(
        Account(status=status, episodes=[episode], seconds=seconds).model_dump(), sort_keys=True
    )


if __name__ == "__main__":
    generate(Project(sys.argv[1]), int(sys.argv[2]))
