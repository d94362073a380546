"""The whole `curator index` command beside its floor: `python -m benchmarks.indexing`. Files are in the page cache."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measuring import ROUNDS, scratch, show, timed_command
from curator.media.pictures import Picture
from curator.media.png import as_png
from curator.project.folder import Project
from curator.project.labels import LABELS

CLIPS, FRAMES = 327, 5_874
STILLS = 100_000
ALLOWANCE_S = 1


def main() -> None:
    with scratch() as folder:
        for what, write in {
            f"{FRAMES:,} PNGs of 640×490, laid out as CK+": write_sequences,
            f"{STILLS:,} PNGs of 48×48 in folders per label": write_stills,
        }.items():
            write(raw := folder / "raw")
            if hasattr(os, "sync"):
                os.sync()  # Or flushing the manifests would wait for these files to reach the disk.
            rounds = [_round(raw, Project(folder / f"{write.__name__}-{n}")) for n in range(ROUNDS)]
            floor, first, walk, again = np.median(rounds, axis=0)
            _show(f"Index {what}", first, "walk, SHA-256 and header", floor, 1.5)
            _show("  again, with nothing changed", again, "walk with stat", walk, 2)
            shutil.rmtree(raw)


def _round(raw: Path, project: Project) -> list[float]:
    return [
        seconds
        for job in ("read", "stat")
        for seconds in (_timed_floor(job, raw), timed_command(project, "index", raw))
    ]


def _timed_floor(job: str, raw: Path) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "benchmarks.plain_indexing", job, raw], check=True, capture_output=True
    )
    return time.perf_counter() - start


def _show(what: str, seconds: float, baseline: str, floor: float, factor: float) -> None:
    target = ALLOWANCE_S + factor * floor
    verdict = "met" if seconds <= target else "MISSED"
    show(what, f"{seconds:.2f} s; {baseline} {floor:.2f} s; target {target:.2f} s {verdict}")


def write_sequences(root: Path) -> None:
    """Drawing is slow, so files share pixels. Bytes after a PNG's end make each another file."""
    content = as_png(_mottled(490, 640))
    for clip, frames in enumerate(np.array_split(range(FRAMES), CLIPS)):
        write_sequence(root, clip, [content + os.urandom(8) for _ in frames])


def write_sequence(root: Path, clip: int, frames: Sequence[bytes | Path]) -> None:
    """Each frame is a PNG's content, or a file to link to."""
    subject, take = f"S{clip // 3 % 1000:03}", f"{clip // 3000 * 3 + clip % 3 + 1:03}"
    images, emotions = (root / top / subject / take for top in ("cohn-kanade-images", "Emotion"))
    for folder in (images, emotions):
        folder.mkdir(parents=True)
    for number, frame in enumerate(frames, 1):
        name = f"{subject}_{take}_{number:08}"
        if isinstance(frame, Path):
            (images / f"{name}.png").hardlink_to(frame)
        else:
            (images / f"{name}.png").write_bytes(frame)
    (emotions / f"{name}_emotion.txt").write_text(f"   {(5, 7, 1)[clip % 3]:.7e}\n")


def write_stills(root: Path) -> None:
    content = as_png(_mottled(48, 48))
    for label in LABELS:
        (root / label).mkdir(parents=True)
    for number in range(STILLS):
        (root / LABELS[number % len(LABELS)] / f"{number}.png").write_bytes(content + os.urandom(8))


def _mottled(height: int, width: int) -> Picture:
    """It packs about as a photograph does."""
    noise = np.random.default_rng(0).normal(128, 12, (height, width))
    return np.asarray(cv2.GaussianBlur(noise, (0, 0), 1.2), np.uint8)


if __name__ == "__main__":
    main()
