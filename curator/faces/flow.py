"""Carrying landmarks from frame to frame by optical flow, so that the slow predictor is seldom needed."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from curator.faces.geometry import Affine, Points, to_upright, transformed
from curator.media.pictures import Picture, resized

# The upright picture of the face in which flow is measured, in its own pixels.
PATCH_SIDE, EYE_DISTANCE, BETWEEN_THE_EYES = 128, 40, (64, 36)
BROWS_TO_MOUTH = np.s_[24:104, 32:96]
LEAST_SCALE_SAMPLED = 0.65
WINDOW = 9
LEAST_TEXTURE = 1e-6
"""OpenCV's own limit would drop points on smooth skin."""

INNER = np.s_[17:]
"""All points but the jaw's, which have the background in their windows."""

MOST_CARRIED = 5
"""Frames in a row without the predictor."""
MOST_BEND = 0.06
"""In eye distances: how far a point may be carried against the others before the predictor is asked."""
MOST_MISMATCH = 0.25
"""Between a point's surroundings in two frames, as a share of the face's contrast. Lids and teeth exceed it."""
SLIP_KEPT = 0.995
"""From one frame to the next. Flow's own errors add up, so the skin is drawn back to the landmarks."""


@dataclass(frozen=True)
class _Pose:
    """Where the patch lies in the picture."""

    to_patch: Affine
    to_picture: Affine
    samples: int
    """Along each side of a patch's pixel. Warping only samples, so a large face is averaged from several."""

    @classmethod
    def of(cls, points: Points) -> _Pose:
        to_patch = EYE_DISTANCE * to_upright(points)
        to_patch[:, 2] += BETWEEN_THE_EYES
        samples = 2 if np.hypot(*to_patch[0, :2]) < LEAST_SCALE_SAMPLED else 1
        return cls(to_patch, np.asarray(cv2.invertAffineTransform(to_patch), float), samples)

    def patch(self, grey: Picture) -> Picture:
        to_fine = self.samples * self.to_patch
        to_fine[:, 2] += (self.samples - 1) / 2
        side = self.samples * PATCH_SIDE
        fine = cv2.warpAffine(grey, to_fine, (side, side), borderMode=cv2.BORDER_REPLICATE)
        return resized(np.asarray(fine, np.uint8), PATCH_SIDE, PATCH_SIDE)

    def in_picture(self, moves: Points) -> Points:
        return moves @ self.to_picture[:, :2].T


class _Flow:
    """The points of a frame that the predictor saw, as flow moves them through the frames after it."""

    def __init__(self, grey: Picture, predicted: Points) -> None:
        self.pose = _Pose.of(predicted)
        self._patch = self.pose.patch(grey)
        self._contrast = cv2.meanStdDev(self._patch[BROWS_TO_MOUTH])[1].item()
        self._start = self.places = transformed(predicted, self.pose.to_patch).astype(np.float32)
        self.is_matched: NDArray[np.bool_] = np.ones(68, bool)
        self.steps = 0

    def step(self, grey: Picture) -> None:
        before, self._patch = self._patch, self.pose.patch(grey)
        places, is_inside, mismatch = cv2.calcOpticalFlowPyrLK(
            before,
            self._patch,
            self.places,
            self.places.copy(),
            winSize=(WINDOW, WINDOW),
            maxLevel=1,
            minEigThreshold=LEAST_TEXTURE,
        )
        self.places, self.steps = np.asarray(places, np.float32), self.steps + 1
        self.is_matched = ((is_inside > 0) & (mismatch < MOST_MISMATCH * self._contrast))[:, 0]

    @property
    def is_enough(self) -> bool:
        """Whether the predictor can be spared."""
        if self.steps > MOST_CARRIED or not self.is_matched[INNER].all():
            return False
        moves = (self.places - self._start)[INNER]
        return bool(np.abs(moves - moves.mean(0)).max() < MOST_BEND * EYE_DISTANCE)

    def error(self, predicted: Points) -> Points:
        """The way, in the patch, from each place to its predicted point. 0 where flow has lost the point."""
        is_held = self.is_matched & (self.is_matched.mean() > 0.5)
        return (transformed(predicted, self.pose.to_patch) - self.places) * is_held[:, None]


class Trail:
    """A face's points in each frame so far.

    The predictor places points afresh, about a pixel off each time. Flow cannot place them, but measures
    their motion to a small part of that. So `points` go through the predictor's, and `skin` goes by flow.
    """

    def __init__(self) -> None:
        self.points: list[Points] = []
        self.skin: list[Points] = []
        self._flow: _Flow | None = None
        self._slip: Points = np.zeros((68, 2))
        """From each point to its skin, in the patch."""

    def add(self, grey: Picture, predict: Callable[[], Points], *, continues: bool) -> Points:
        """The points in the next frame. `continues` says that the face is about where it was in the last."""
        if flow := self._flow:
            flow.step(grey)
        if flow and continues and flow.is_enough:
            points: Points = transformed(flow.places, flow.pose.to_picture).astype(np.float32)
        else:
            points = predict()
            if flow:
                self._correct(flow, points)
            flow = self._flow = _Flow(grey, points)
        self._slip = SLIP_KEPT * self._slip
        self.points.append(points)
        self.skin.append((points + flow.pose.in_picture(self._slip)).astype(np.float32))
        return points

    def add_faceless(self) -> None:
        self.points.append(np.full((68, 2), np.nan, np.float32))
        self.skin.append(self.points[-1])
        self._flow = None

    def fill_in(self, frame: int, points: Points) -> None:
        """Gives points to a frame that was added as faceless."""
        self.points[frame] = self.skin[frame] = points

    def _correct(self, flow: _Flow, predicted: Points) -> None:
        """Shares flow's error among the frames that it carried, so that no point jumps. The skin stays."""
        error = flow.error(predicted)
        self._slip = self._slip - error
        if not flow.is_matched[INNER].all():
            return  # The face has just changed, and the frames before knew nothing of it.
        move = flow.pose.in_picture(error)
        for back in range(1, flow.steps):
            self.points[-back] += (1 - back / flow.steps) * move
