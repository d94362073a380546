"""JAFFE: grey stills named for their person and expression, and a read-me with ratings."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from curator.demo.layouts.acting import still
from curator.demo.layouts.casting import Sitter, draw_everyone
from curator.demo.layouts.files import write_lines
from curator.demo.layouts.truth import DrawnClip
from curator.demo.portrait import Portrait
from curator.project.errors import CuratorError
from curator.project.progress import Progress, silent

# NA, which table readers take for a missing value, comes early so that small sets have her.
SUBJECTS = ("KA", "NA", "KL", "KM", "KR", "MK", "NM", "TM", "UY", "YM")
CODES = {
    "neutral": "NE",
    "happiness": "HA",
    "sadness": "SA",
    "surprise": "SU",
    "anger": "AN",
    "disgust": "DI",
    "fear": "FE",
}
RATED = ("happiness", "sadness", "surprise", "anger", "disgust", "fear")
PALETTE_EVERY = 9
SIZE = 256


def write_jaffe(
    root: Path,
    *,
    people: int,
    labels: Sequence[str] = tuple(CODES),
    takes: int = 2,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> list[DrawnClip]:
    """`takes` stills for each person and label."""
    if people > len(SUBJECTS):
        raise CuratorError(f"JAFFE has {len(SUBJECTS)} people, not {people}. Ask for fewer.")
    root.mkdir(parents=True, exist_ok=True)
    clips = draw_everyone(
        "JAFFE", partial(_write_sitter, root, labels, takes), people, seed, workers, progress
    )
    random = np.random.default_rng(seed)
    lines = [
        "These faces are drawn, and the ratings below are made up. Nobody rated them.",
        "",
        *_ratings(clips, RATED, random),
        "",
        "Made-up ratings again, without fear:",
        "",
        *_ratings([clip for clip in clips if clip.label != "fear"], RATED[:-1], random),
    ]
    write_lines(root / "README", lines)
    return clips


def _write_sitter(root: Path, labels: Sequence[str], takes: int, sitter: Sitter) -> list[DrawnClip]:
    subject = SUBJECTS[sitter.number]
    # Painted large and then reduced, since the finest lines are thinner than a pixel at this size.
    portrait = Portrait(sitter.person, (2 * SIZE, 2 * SIZE))
    script = list(product(labels, range(1, takes + 1)))
    clips = []
    for serial, (label, take) in enumerate(script, sitter.number * len(script) + 1):
        name = f"{subject}.{CODES[label]}{take}.{serial}"
        performance = still(label, sitter.random)
        picture = Image.fromarray(next(performance.frames(portrait, sitter.random))).convert("L").reduce(2)
        if serial % PALETTE_EVERY == 2:
            # A reversed palette shows up any reader that takes the indices for greys.
            picture = picture.point(lambda grey: 255 - grey)
            picture.putpalette([grey for grey in range(255, -1, -1) for _ in "RGB"])
        picture.save(root / f"{name}.tiff")
        clips.append(performance.truth(name, subject, labelled=True, annotated=True))
    return clips


def _ratings(clips: list[DrawnClip], rated: Sequence[str], random: np.random.Generator) -> list[str]:
    lines = [" ".join(["#", *(label[:3].upper() for label in rated), "PIC"])]
    for row, clip in enumerate(clips, 1):
        scores = (
            random.uniform(3.8, 4.9) if label == clip.label else random.uniform(1.1, 2.6) for label in rated
        )
        picture = "-".join(clip.name.split(".")[:2])
        lines.append(" ".join([str(row), *(f"{score:.2f}" for score in scores), picture]))
    return lines
