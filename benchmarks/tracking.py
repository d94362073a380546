"""`curator track` beside a script that runs dlib on every frame: `python -m benchmarks.tracking [PART]`."""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measuring import ROUNDS, scratch, show, timed_command
from benchmarks.plain_tracking import detect_in_every_frame, predict_alone, small_videos
from benchmarks.warped_faces import Script, WarpedFace, london_subjects, random_blinks, write_warped_video
from curator.datasets.indexing import index_dataset
from curator.faces.tracks import load_tracks
from curator.project.clips import select_clips
from curator.project.executor import in_processes
from curator.project.folder import Project

VIDEOS, VIDEO_FRAMES = 60, 90
SEQUENCES_A_PERSON, SEQUENCE_PEOPLE, SEQUENCE_FRAMES = 5, 40, 18
"""CK+ has about five sequences a person, of 18 frames on average."""
COPIES = 8
"""The twelve small videos alone would take less time than starting up."""


def write_videos(raw: Path) -> None:
    list(in_processes(_write_video, [raw / f"{subject}.avi" for subject in london_subjects()[:VIDEOS]]))


def write_sequences(raw: Path) -> None:
    list(in_processes(_write_sequences, [raw / subject for subject in london_subjects()[:SEQUENCE_PEOPLE]]))


def copy_small_videos(raw: Path) -> None:
    for path in small_videos():
        for copy in range(COPIES):
            # Files with the same bytes would share one track.
            (raw / f"{path.stem}-{copy}{path.suffix}").write_bytes(path.read_bytes() + bytes(copy))


@dataclass(frozen=True)
class Part:
    title: str
    write: Callable[[Path], None]
    pattern: str


PARTS = {
    "video": Part("720×576 video", write_videos, "{subject}.avi"),
    "sequences": Part("640×490 PNG sequences", write_sequences, "{subject}/{frame}.png"),
    "small": Part("small videos of speech", copy_small_videos, "{subject}.*"),
}


def measure(part: Part) -> None:
    with scratch() as folder:
        (raw := folder / "raw").mkdir()
        part.write(raw)

        start = time.perf_counter()
        plain = dict(in_processes(detect_in_every_frame, sorted(raw.iterdir())))
        plain_s, rounds = time.perf_counter() - start, []
        for number in range(ROUNDS):
            index_dataset(project := Project(folder / f"project-{number}"), raw, pattern=part.pattern)
            start = time.perf_counter()
            list(in_processes(predict_alone, [(path, _corners(points)) for path, points in plain.items()]))
            rounds.append((time.perf_counter() - start, timed_command(project, "track")))
        floor_s, ours_s = np.median(rounds, axis=0)
        clips = list(select_clips(project, "true", []))
        tracks = load_tracks(project, clips)

    theirs = [plain[raw / Path(clip.footage.files[0]).parts[0]] for clip in clips]
    ours = [tracks[clip.clip_id].points for clip in clips]
    show(f"{sum(map(len, theirs)):,} frames of {part.title}, dlib on every frame", f"{plain_s:.1f} s")
    show("The same, decoding and the predictor alone", f"{floor_s:.1f} s")
    show(
        "The same, curator track", f"{ours_s:.1f} s: {plain_s / ours_s:.1f}×, {ours_s / floor_s:.0%} of that"
    )
    _compare(theirs, ours)


def _compare(theirs: list[np.ndarray], ours: list[np.ndarray]) -> None:
    spans: list[np.ndarray] = [points[:, 36] - points[:, 45] for points in theirs]
    eyes = [np.nanmedian(np.linalg.norm(span, axis=-1)) for span in spans]

    def size(differences: list[np.ndarray]) -> str:
        shares = [np.linalg.norm(each, axis=-1) / eye for each, eye in zip(differences, eyes, strict=True)]
        return f"{np.nanmean(np.concatenate(shares)):.2%}"

    jitters = (size([np.diff(points, 2, 0) for points in clips]) for clips in (theirs, ours))
    faceless = (str(np.isnan(np.concatenate(clips)[:, 0, 0]).sum()) for clips in (theirs, ours))
    distance = size(list(map(np.subtract, ours, theirs, strict=True)))
    show("Distance between their landmarks, of the eyes' outer corners'", distance)
    show("Jitter (second difference), script and ours", " and ".join(jitters))
    show("Frames without a face, script and ours", " and ".join(faceless))


def _corners(points: np.ndarray) -> list[int]:
    usual = np.nanmedian(points, 0)
    return [round(value) for value in (*usual.min(0), *usual.max(0))]


def _write_video(path: Path) -> None:
    write_warped_video(path, path.stem, VIDEO_FRAMES, seed=int(path.stem))


def _write_sequences(stem: Path) -> None:
    face, random = WarpedFace(stem.name, grey=True), np.random.default_rng(int(stem.name))
    times = np.arange(SEQUENCE_FRAMES) / 30
    for sequence in range(SEQUENCES_A_PERSON):
        (folder := stem.with_name(f"{stem.name}-{sequence}")).mkdir()
        script = Script(times, times / times[-1], random_blinks(times, random))
        for number, frame in enumerate(face.frames(script, random)):
            cv2.imwrite(folder / f"{number:03}.png", frame[43:533, 40:680])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS)
    chosen = parser.parse_args().part
    for name in [chosen] if chosen else PARTS:
        measure(PARTS[name])


if __name__ == "__main__":
    # Workers must find these functions by their module's real name.
    from benchmarks import tracking

    tracking.main()
