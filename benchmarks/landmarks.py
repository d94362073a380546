"""Landmarks on decoded frames and one core, beside MediaPipe's FaceMesh: `python -m benchmarks.landmarks`.

MediaPipe needs older libraries than this project and Python 3.12 at most, so the first run installs it in your
cache folder. It uses `python3.12`, or the one that `CURATOR_MEDIAPIPE_PYTHON` names.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pooch
import psutil

from benchmarks.measuring import scratch, show
from benchmarks.plain_tracking import small_videos
from curator.faces.following import follow_face
from curator.faces.geometry import is_found
from curator.faces.landmark_model import landmark_model_path
from curator.media.video import read_video, scan_video
from curator.project.executor import in_processes

MEDIAPIPE = "0.10.21"
REPEATS = 3


def main() -> None:
    if not (python := _mediapipe_python()):
        print("Skipped, since MediaPipe needs Python 3.12. Name one in CURATOR_MEDIAPIPE_PYTHON.")
        return
    if sys.platform == "darwin":
        print("macOS cannot keep a process to one core, so MediaPipe may use several.")
    else:
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[-1:])
    clips = [_decoded(path) for path in small_videos()]
    with scratch() as folder:
        paths = [folder / f"{number}.npy" for number in range(len(clips))]
        for path, frames in zip(paths, clips, strict=True):
            np.save(path, frames)
        # In a worker, as `curator track` runs it. A single one would be this process.
        rounds = [(_face_mesh(python, paths), *in_processes(_ours, [paths], 2)) for _ in range(REPEATS)]
    (theirs_s, theirs_found), (ours_s, ours_found) = map(min, zip(*rounds, strict=True))
    count = sum(map(len, clips))
    show(f"Landmarks on {count} decoded frames, FaceMesh {MEDIAPIPE}", f"{count / theirs_s:.0f} frames/s")
    show("The same, ours", f"{count / ours_s:.0f} frames/s: {theirs_s / ours_s:.2f}×")
    show("Frames with a face, FaceMesh and ours", f"{theirs_found} and {ours_found}")


def _decoded(path: Path) -> np.ndarray:
    """(frames, height, width, 3)"""
    scan = scan_video(path)
    return np.stack(list(read_video(path, range(len(scan.times)), scan.times, scan.checksums, grey=False)))


def _ours(paths: list[Path]) -> tuple[float, int]:
    model, clips = landmark_model_path(), list(map(np.load, paths))

    def count_found(frames: np.ndarray) -> int:
        greys = (np.asarray(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), np.uint8) for frame in frames)
        return int(is_found(follow_face(greys, "both", model)).sum())

    count_found(clips[0])
    start = time.process_time()
    found = sum(map(count_found, clips))
    return time.process_time() - start, found


def _face_mesh(python: Path, paths: list[Path]) -> tuple[float, int]:
    command = [python, "-I", Path(__file__).with_name("face_mesh.py"), *paths]
    result = json.loads(subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout)
    return result["seconds"], result["found"]


def _mediapipe_python() -> Path | None:
    folder = Path(pooch.os_cache("fer-curator-benchmarks")) / f"mediapipe-{MEDIAPIPE}"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (installed := folder / "installed").exists():
        if not (older := shutil.which(os.environ.get("CURATOR_MEDIAPIPE_PYTHON", "python3.12"))):
            return None
        subprocess.run([older, "-m", "venv", "--clear", folder], check=True)
        install = [str(python), "-m", "pip", "install", "--quiet", "--no-compile"]
        # Its own list asks for JAX, which FaceMesh does not use, and an OpenCV that needs a display's libraries.
        needs = ["numpy<2", "protobuf<5", "opencv-python-headless", "absl-py", "attrs", "matplotlib"]
        subprocess.run([*install, *needs], check=True)
        subprocess.run([*install, "--no-deps", f"mediapipe=={MEDIAPIPE}"], check=True)
        installed.touch()
    return python


if __name__ == "__main__":
    # Workers must find these functions by their module's real name.
    from benchmarks import landmarks

    landmarks.main()
