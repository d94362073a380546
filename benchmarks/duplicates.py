"""The search for near duplicates among 100,000 pictures that all look alike: `python -m benchmarks.duplicates [N]`."""

import sys
import time

import cv2
import numpy as np
from PIL import Image

from benchmarks.measuring import scratch, show
from curator.checks.appearance import measure_clips
from curator.checks.near_copies import search_near_copies
from curator.checks.similarity import candidate_pairs
from curator.datasets.copies import copy_groups
from curator.datasets.indexing import index_dataset
from curator.demo.layouts import write_jaffe
from curator.media.pictures import Picture
from curator.project.folder import Project
from curator.project.progress import silent

SIDE = 96
COPY_EVERY = 100


def variation(face: Picture, random: np.random.Generator) -> Image.Image:
    """The face, bent by about two pixels: far more alike than the pictures of a real dataset."""
    bend = cv2.resize(random.normal(0, 2, (5, 5, 2)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    places = (np.stack(np.meshgrid(range(SIDE), range(SIDE)), -1) + bend).astype(np.float32)
    return Image.fromarray(
        cv2.remap(face, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    )


def main(n_pictures: int) -> None:
    random = np.random.default_rng(0)
    with scratch() as folder:
        write_jaffe(folder / "faces", people=4, takes=1)
        faces = [
            np.array(Image.open(file).convert("L").resize((SIDE, SIDE)))
            for file in sorted(folder.glob("faces/*.tiff"))
        ]
        (raw := folder / "raw").mkdir()
        for number in range(n_pictures):
            picture = variation(faces[number % len(faces)], random)
            picture.save(raw / f"{number}_original.jpg", quality=92)
            if number % COPY_EVERY == 0:
                copies = [
                    picture,
                    picture.resize((72, 72)),
                    picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
                ]
                copies[number // COPY_EVERY % 3].save(raw / f"{number}_copy.jpg", quality=60)
        project = Project(folder / "project")
        index_dataset(project, raw, pattern="{clip}.jpg")

        start = time.perf_counter()
        measure_clips(project, silent)
        show(f"Hashing {n_pictures:,} pictures and their copies", f"{time.perf_counter() - start:.1f} s")
        start = time.perf_counter()
        appearances = measure_clips(project, silent)
        search_near_copies(project, ["raw"], appearances, silent)
        groups = copy_groups(project)
        show("Searching and verifying, from cached hashes", f"{time.perf_counter() - start:.1f} s")
        right = sum(len({copy.path.partition("_")[0] for copy in group}) == 1 for group in groups)
        show("Pairs whose files were compared", f"{len(candidate_pairs(appearances.signatures)):,}")
        show("Planted copies found", f"{right:,} of {len(range(0, n_pictures, COPY_EVERY)):,}")
        show("Groups that are wrong", f"{len(groups) - right:,}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
