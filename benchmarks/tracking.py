"""`curator track` beside a script that runs dlib on every frame: `python -m benchmarks.tracking`."""

import time
from functools import cache
from pathlib import Path

import av
import dlib
import numpy as np

from benchmarks.measuring import scratch, show, timed_command
from benchmarks.warped_faces import london_subjects, write_warped_video
from curator.datasets.indexing import index_dataset
from curator.faces.following import load_predictor
from curator.faces.landmark_model import landmark_model_path
from curator.faces.tracks import load_tracks
from curator.project.clips import select_clips
from curator.project.executor import in_processes
from curator.project.folder import Project

CLIPS, FRAMES = 60, 90


def main() -> None:
    with scratch() as folder:
        (raw := folder / "raw").mkdir()
        paths = [raw / f"{subject}.avi" for subject in london_subjects()[:CLIPS]]
        list(in_processes(_write_clip, paths))
        project = Project(folder / "project")
        index_dataset(project, raw, pattern="{subject}.avi")

        start = time.perf_counter()
        plain = dict(in_processes(_every_frame, paths))
        plain_s, ours_s = time.perf_counter() - start, timed_command(project, "track")
        clips = list(select_clips(project, "true", []))
        tracks = load_tracks(project, clips)

    theirs = np.array([plain[clip.footage.files[0]] for clip in clips])
    ours = np.array([tracks[clip.clip_id].points for clip in clips])
    show(f"Tracking {CLIPS * FRAMES:,} frames of 720×576, dlib on every frame", f"{plain_s:.1f} s")
    show("The same, curator track", f"{ours_s:.1f} s: {plain_s / ours_s:.1f}×")
    eyes = np.nanmedian(np.linalg.norm(theirs[:, :, 36] - theirs[:, :, 45], axis=-1), axis=1)[:, None, None]

    def size(differences: np.ndarray) -> str:
        return f"{np.nanmean(np.linalg.norm(differences, axis=-1) / eyes):.2%}"

    show("Distance between their landmarks, of the eyes' outer corners'", size(ours - theirs))
    show(
        "Jitter (second difference), script and ours",
        f"{size(np.diff(theirs, 2, 1))} and {size(np.diff(ours, 2, 1))}",
    )
    show(
        "Frames without a face, script and ours",
        f"{np.isnan(theirs[..., 0, 0]).sum()} and {np.isnan(ours[..., 0, 0]).sum()}",
    )


def _write_clip(path: Path) -> None:
    write_warped_video(path, path.stem, FRAMES, seed=int(path.stem))


def _every_frame(path: Path) -> tuple[str, np.ndarray]:
    detector, predictor = _detector(), load_predictor(landmark_model_path())
    points = np.full((FRAMES, 68, 2), np.nan)
    with av.open(str(path)) as container:
        for number, frame in enumerate(container.decode(video=0)):
            grey = np.ascontiguousarray(frame.to_ndarray(format="gray"))
            for face in list(detector(grey, 0))[:1]:
                points[number] = [(point.x, point.y) for point in predictor(grey, face).parts()]
    return path.name, points


@cache
def _detector() -> dlib.fhog_object_detector:
    return dlib.get_frontal_face_detector()


if __name__ == "__main__":
    # Workers must find these functions by their module's real name.
    from benchmarks import tracking

    tracking.main()
