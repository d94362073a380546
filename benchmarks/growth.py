"""How each command's time and memory grow with its job: `python -m benchmarks.growth [PART...]`.

The parts are 1x, 10x and 100x the size of CK+, and 6min and 60min of video. Frames are small and synthetic.
To stay within minutes, tracks are generated at 100x and video has a low rate, unless `--all` is given.
"""

import sys
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.indexing import CLIPS, FRAMES, write_sequence
from benchmarks.measuring import scratch, show, show_command
from curator.datasets.indexing import index_dataset
from curator.demo.layouts.acting import neutral_to_peak
from curator.demo.layouts.video import write_video
from curator.demo.people import invent_person
from curator.demo.portrait import Portrait
from curator.faces.track_files import CLIPS_PER_ROW_GROUP
from curator.faces.tracking import track_datasets
from curator.media.pictures import Picture, resized
from curator.media.png import as_png
from curator.project.database import query
from curator.project.executor import in_threads
from curator.project.files import write_parquet
from curator.project.folder import Project
from curator.project.schemas import TRACKS

PARTS = ["1x", "10x", "100x", "6min", "60min"]
LABELS = ["happiness", "surprise", "anger"]
"""In the order in which `write_sequence` gives them."""
SIZE = (192, 144)
MARGIN, BLOCK = 48, 12
LENGTH = round(FRAMES / CLIPS)
LARGEST_IN_FULL = 10
RATE, FULL_RATE = 10, 25
CLIPS_PER_TRACK_FILE = 1024

Take = list[Picture]


def main(words: list[str]) -> None:
    takes, everything = _draw_takes(), "--all" in words
    for part in [word for word in words if word != "--all"] or PARTS:
        with scratch() as folder:
            if part.endswith("x"):
                _dataset(folder, takes, int(part.removesuffix("x")), everything=everything)
            else:
                _video(folder, takes[0], int(part.removesuffix("min")), FULL_RATE if everything else RATE)


def _dataset(folder: Path, takes: list[Take], times: int, *, everything: bool) -> None:
    print(f"\n{times}× CK+: {times * CLIPS:,} clips, {times * CLIPS * LENGTH:,} PNGs of {SIZE[0]}×{SIZE[1]}")
    project = Project(folder / "project")
    _write_dataset(folder / "ck", takes, times * CLIPS)
    show_command(project, "index", folder / "ck")
    if everything or times <= LARGEST_IN_FULL:
        show_command(project, "track")
    else:
        show("  track", "skipped: the steps below rest on generated tracks")
        _copy_tracks(project, takes, folder)
    show_command(project, "check")
    show_command(project, "energy", "ck")
    show_command(project, "set", "create", "ck", "--dataset", "ck", "--folds", 3)
    show_command(project, "export", "ck", folder / "export", "--size", 48)
    show_command(project, "release", "ck", folder / "release")
    show_command(project, "train", "ck", "--name", "linear")
    show_command(project, "results", "linear")


def _video(folder: Path, take: Take, minutes: int, rate: int) -> None:
    n_frames, project = minutes * 60 * rate, Project(folder / "project")
    print(f"\nA video of {minutes} minutes: {n_frames:,} frames of {SIZE[0]}×{SIZE[1]}, {rate} a second")
    episode = [*take[:1] * 8 * rate, *take, *take[::-1]]
    write_video(folder / "raw/happy/long.mp4", islice(cycle(episode), n_frames), rate)
    show_command(project, "index", folder / "raw")
    show_command(project, "track")
    show_command(project, "frame", "raw/happy/long", n_frames - 1, "--out", folder / "last.png")


def _draw_takes() -> list[Take]:
    portrait, random, takes = Portrait(invent_person(0), (640, 480)), np.random.default_rng(0), []
    for label in LABELS:
        frames = list(neutral_to_peak(label, random).frames(portrait, random))
        takes.append([resized(frames[n], *SIZE) for n in np.linspace(0, len(frames) - 1, LENGTH, dtype=int)])
    return takes


def _write_dataset(root: Path, takes: list[Take], clips: int) -> None:
    """Clips share their frames, but for the middle one, by which `check` would take them for copies."""
    (pool := root.with_name(f"{root.name}-frames")).mkdir()
    greys = [[np.ascontiguousarray(frame[..., 1]) for frame in take] for take in takes]
    shared = [[pool / f"{label}-{number}" for number in range(LENGTH)] for label in LABELS]
    for path, frame in zip(chain(*shared), chain(*greys), strict=True):
        path.write_bytes(as_png(frame))

    def write(clip: int) -> None:
        files, middle = shared[clip % len(takes)], greys[clip % len(takes)][LENGTH // 2].copy()
        blocks = np.random.default_rng(clip).integers(0, 256, (2, SIZE[1] // BLOCK, MARGIN // BLOCK))
        middle[:, :MARGIN], middle[:, -MARGIN:] = blocks.repeat(BLOCK, 1).repeat(BLOCK, 2)
        write_sequence(root, clip, [*files[: LENGTH // 2], as_png(middle), *files[LENGTH // 2 + 1 :]])

    list(in_threads(write, range(clips)))


def _copy_tracks(project: Project, takes: list[Take], folder: Path) -> None:
    """Each clip gets the track of one clip with its label."""
    _write_dataset(folder / "few", takes, len(takes))
    index_dataset(few := Project(folder / "few-project"), folder / "few")
    track_datasets(few, workers=1)
    tracks = query(few, "SELECT label, t.* FROM stored_tracks t JOIN clips USING (content_hash)")
    labels = tracks["label"].to_pylist()
    sql = "SELECT dataset, content_hash, label FROM clips"
    for number, clips in enumerate(query(project, sql).to_batches(CLIPS_PER_TRACK_FILE)):
        copied = tracks.take([labels.index(label) for label in clips["label"].to_pylist()])
        columns = {name: (clips if name in clips.column_names else copied)[name] for name in TRACKS.names}
        file = project.path("dataset", "ck") / f"tracks/{number}.parquet"
        write_parquet(file, pa.table(columns, TRACKS), CLIPS_PER_ROW_GROUP)


if __name__ == "__main__":
    main(sys.argv[1:])
