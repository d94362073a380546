"""Pictures that were cropped to the face and shrunk, as in CK+48 and FER2013.

The detector needs the head's outline, which the crop cut off, and the predictor answers in whole pixels.
So such a picture is enlarged and given a margin.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from curator.faces.detection import Box
from curator.faces.geometry import Points
from curator.media.pictures import Picture

SMALL_SIDE = 128
ENLARGED_SIDE = 192
MARGIN = 48


@dataclass(frozen=True)
class Enlargement:
    factor: int
    margin: int

    def picture(self, grey: Picture) -> Picture:
        if not self.margin:
            return grey
        large = cv2.resize(grey, None, fx=self.factor, fy=self.factor, interpolation=cv2.INTER_CUBIC)
        edge = self.margin
        return np.asarray(cv2.copyMakeBorder(large, edge, edge, edge, edge, cv2.BORDER_REPLICATE), np.uint8)

    def box(self, box: Box) -> Box:
        return Box(
            box.x * self.factor + self.margin, box.y * self.factor + self.margin, box.side * self.factor
        )

    def undone(self, points: Points) -> Points:
        return (points - self.margin + 0.5) / self.factor - 0.5


def enlargement_for(grey: Picture) -> Enlargement:
    side = max(grey.shape)
    return Enlargement(round(ENLARGED_SIDE / side), MARGIN) if side <= SMALL_SIDE else Enlargement(1, 0)
