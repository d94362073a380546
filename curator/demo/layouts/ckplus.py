"""CK+: folders of frames from neutral to peak, with labels, action units and landmarks in parallel trees."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from curator.demo.expressions import EXPRESSIONS
from curator.demo.layouts.acting import neutral_to_peak
from curator.demo.layouts.casting import Sitter, draw_everyone
from curator.demo.layouts.files import write_lines, write_png
from curator.demo.layouts.truth import DrawnClip
from curator.demo.portrait import Portrait
from curator.project.progress import Progress, silent

CODES = ("neutral", "anger", "contempt", "disgust", "fear", "happiness", "sadness", "surprise")
IMAGES = "cohn-kanade-images"


def write_ckplus(
    root: Path,
    *,
    people: int,
    labels: Sequence[str] = CODES[1:],
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> list[DrawnClip]:
    """A sequence for each person and label. Every third person, from the first, has an unlabelled one too."""
    clips = draw_everyone("CK+", partial(_write_sitter, root, labels), people, seed, workers, progress)
    for folder in (IMAGES, f"{IMAGES}/S005/001"):
        write_lines(root / folder / ".DS_Store", ["Left by a file browser."])
    return clips


def _write_sitter(root: Path, labels: Sequence[str], sitter: Sitter) -> list[DrawnClip]:
    subject = f"S{5 + 3 * sitter.number:03}"
    grey = sitter.number % 3 == 1
    portrait = Portrait(sitter.person, (640, 490 if grey else 480))
    unlabelled = [labels[sitter.number % len(labels)]] if sitter.number % 3 == 0 else []
    clips = []
    for number, label in enumerate([*labels, *unlabelled], 1):
        name, folder = f"{subject}_{number:03}", f"{subject}/{number:03}"
        performance = neutral_to_peak(label, sitter.random)
        clip = performance.truth(name, subject, labelled=number <= len(labels), annotated=True)
        clips.append(clip)

        for frame, picture in enumerate(performance.frames(portrait, sitter.random), 1):
            write_png(root / IMAGES / folder / f"{name}_{frame:08}.png", picture, grey=grey)
        landmarks = list(performance.points(portrait))
        if sitter.number == 0 and number == 1:
            landmarks.append(landmarks[-1])  # the real set has a landmarks file with no image
        for frame, points in enumerate(landmarks, 1):
            _write_floats(root / "Landmarks" / folder / f"{name}_{frame:08}_landmarks.txt", points)

        last = f"{name}_{clip.n_frames:08}"
        units = [(unit, min(round(5 * share), 5)) for unit, share in sorted(EXPRESSIONS[label].items())]
        _write_floats(root / "FACS" / folder / f"{last}_facs.txt", units)
        if clip.labelled:
            _write_floats(root / "Emotion" / folder / f"{last}_emotion.txt", [[CODES.index(label)]])
        elif sitter.number % 2 == 0:
            (root / "Emotion" / folder).mkdir(parents=True, exist_ok=True)
    return clips


def _write_floats(path: Path, rows: Iterable[Iterable[float]]) -> None:
    write_lines(path, ("".join(f"{value:16.7e}" for value in row) for row in rows))
