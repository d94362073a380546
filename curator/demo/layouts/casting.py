"""Gives each dataset its own people, and shares their work out."""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from curator.demo.layouts.truth import DrawnClip
from curator.demo.people import Person, invent_person
from curator.project.executor import in_threads
from curator.project.progress import Progress


@dataclass(frozen=True)
class Sitter:
    number: int  # from 0, within the dataset
    person: Person
    random: np.random.Generator  # their own, so that the order of work changes nothing


def draw_everyone(
    dataset: str,
    write_sitter: Callable[[Sitter], list[DrawnClip]],
    people: int,
    seed: int,
    workers: int | None,
    progress: Progress,
) -> list[DrawnClip]:
    """The clips of all the people, sorted by name."""
    first = crc32(f"{dataset} {seed}".encode())
    sitters = [
        Sitter(number, invent_person(first + number), np.random.default_rng([first, number]))
        for number in range(people)
    ]
    clips = []
    for done, written in enumerate(in_threads(write_sitter, sitters, workers), 1):
        clips += written
        progress(f"Drawing {dataset}", done, people)
    return sorted(clips, key=lambda clip: clip.name)
