"""Telling the person who is followed from the others in view, by place and by look."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from curator.faces.detection import Box, patch
from curator.media.pictures import Picture

LIKENESS_SIZE = 24
LEAST_SCORE_TO_COUNT = 0.2
"""The detector's mistakes, on a collar or a poster, mostly score less."""
UNLIKENESS_OF_FAR = 0.1
"""Place settles only close calls: the looks of two people mostly differ by more than this."""

Look = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Sighting:
    box: Box
    look: Look

    def unlikeness(self, other: Sighting) -> float:
        return 1 - float(self.look @ other.look) + UNLIKENESS_OF_FAR * min(self.box.distance_to(other.box), 1)


@dataclass
class People:
    """Where each person of a clip was last seen."""

    followed: Sighting | None = None
    others: list[Sighting] = field(default_factory=list)
    most_at_once: int = 0

    def pick(self, faces: list[Sighting]) -> Sighting | None:
        """The followed person among one frame's faces, if they are there. At first, the largest."""
        known = [self.followed, *self.others] if self.followed else []
        pairs = [(person, face) for person in known for face in faces]
        now: dict[Sighting, Sighting] = {}
        for person, face in sorted(pairs, key=lambda pair: pair[0].unlikeness(pair[1])):
            if person not in now and face not in now.values():
                now[person] = face
        if self.followed:
            picked = now.get(self.followed)
        else:
            picked = max(faces, key=lambda face: (is_sure(face.box), face.box.side), default=None)
        sure = [face for face in faces if face is not picked and is_sure(face.box)]
        newcomers = [face for face in sure if face not in now.values()]
        self.others = [now.get(person, person) for person in self.others] + newcomers
        self.followed = picked or self.followed
        self.most_at_once = max(self.most_at_once, len(sure) + bool(picked))
        return picked


def is_sure(face: Box) -> bool:
    return face.score >= LEAST_SCORE_TO_COUNT


def look_of(grey: Picture, box: Box) -> Look:
    """The box's content, scaled so that the product of two looks is their correlation."""
    pixels = patch(grey, box, LIKENESS_SIZE)
    mean, spread = (each.item() for each in cv2.meanStdDev(pixels))
    return (pixels.ravel() - np.float32(mean)) / np.float32(spread * LIKENESS_SIZE + 1e-6)
