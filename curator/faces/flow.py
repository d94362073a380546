"""Carrying landmarks from frame to frame by optical flow, so that the slow predictor is seldom needed."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from curator.faces.geometry import Affine, Points, to_upright, transformed
from curator.media.pictures import Picture

# The upright picture of the face in which flow is measured, in its own pixels.
PATCH_SIDE, EYE_DISTANCE, BETWEEN_THE_EYES = 128, 40, (64, 36)
BROWS_TO_MOUTH = np.s_[24:104, 32:96]
WINDOW = 9

INNER = np.s_[17:]
"""All points but the jaw's, which have the background in their windows."""

MOST_CARRIED = 4
"""Frames in a row without the predictor."""
MOST_BEND = 0.05
"""In eye distances: how far a point may be carried against the others before the predictor is asked."""
MOST_MISMATCH = 0.2
"""Between a point's surroundings in two frames, as a share of the face's contrast. Lids and teeth exceed it."""
SLIP_KEPT = 0.995
"""From one frame to the next. Flow's own errors add up, so the skin is drawn back to the landmarks."""


@dataclass(frozen=True)
class _Patch:
    pixels: Picture
    from_picture: Affine
    to_picture: Affine


_NO_FLOW = np.zeros((68, 2)), np.zeros(68, bool)


class Trail:
    """A face's points in each frame so far.

    The predictor places points afresh, about a pixel off each time. Flow cannot place them, but measures
    their motion to a small part of that. So `points` go through the predictor's, and `skin` goes by flow.
    """

    def __init__(self) -> None:
        self.points: list[Points] = []
        self.skin: list[Points] = []
        self._patch: _Patch | None = None
        self._carried = 0
        # In the patch's pixels: the last points that were predicted, and the way from a point to its skin.
        self._predicted = self._slip = np.zeros((68, 2))

    def add(self, grey: Picture, predict: Callable[[], Points], *, continues: bool) -> Points:
        """The points in the next frame. `continues` says that the face is about where it was in the last."""
        before = self._patch
        patch = self._patch = _upright_patch(grey, self.points[-1]) if before else None
        carried, is_matched = _flowed(before, patch, self.points[-1]) if before and patch else _NO_FLOW
        if patch and continues and self._may_carry(carried, is_matched):
            points, self._carried = transformed(carried, patch.to_picture), self._carried + 1
        else:
            points = predict()
            if not patch or is_matched.mean() < 0.5:
                patch = self._patch = _upright_patch(grey, points)
                is_matched = _NO_FLOW[1]
            self._predicted = transformed(points, patch.from_picture)
            surprise = (self._predicted - carried) * is_matched[:, None]
            self._slip = self._slip - surprise
            self._lead_up_to(surprise @ patch.to_picture[:, :2].T)
        self._slip = SLIP_KEPT * self._slip
        self.points.append(points.astype(np.float32))
        self.skin.append((points + self._slip @ patch.to_picture[:, :2].T).astype(np.float32))
        return points

    def add_faceless(self) -> None:
        self.points.append(np.full((68, 2), np.nan, np.float32))
        self.skin.append(self.points[-1])
        self._patch = None

    def fill_in(self, frame: int, points: Points) -> None:
        """Gives points to a frame that was added as faceless."""
        self.points[frame] = self.skin[frame] = points

    def _may_carry(self, carried: Points, is_matched: NDArray[np.bool_]) -> bool:
        if self._carried >= MOST_CARRIED or not is_matched[INNER].all():
            return False
        moves = (carried - self._predicted)[INNER]
        return bool(np.abs(moves - moves.mean(0)).max() < MOST_BEND * EYE_DISTANCE)

    def _lead_up_to(self, surprise: Points) -> None:
        """Shares the predictor's correction among the carried frames, so that no point jumps."""
        for back in range(1, self._carried + 1):
            self.points[-back] += (1 - back / (self._carried + 1)) * surprise
        self._carried = 0


def _upright_patch(grey: Picture, points: Points) -> _Patch:
    affine = EYE_DISTANCE * to_upright(points)
    affine[:, 2] += BETWEEN_THE_EYES
    # Warping only samples, so it is done at twice the size, and four samples are averaged.
    doubled = 2 * affine
    doubled[:, 2] += 0.5
    large = cv2.warpAffine(grey, doubled, (2 * PATCH_SIDE,) * 2, borderMode=cv2.BORDER_REPLICATE)
    pixels = cv2.resize(large, (PATCH_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    return _Patch(np.asarray(pixels, np.uint8), affine, np.asarray(cv2.invertAffineTransform(affine), float))


def _flowed(before: _Patch, now: _Patch, points: Points) -> tuple[Points, NDArray[np.bool_]]:
    """Where these points of the earlier picture are in the later patch, and which look as they did."""
    start, guess = (transformed(points, patch.from_picture).astype(np.float32) for patch in (before, now))
    end, is_inside, mismatch = cv2.calcOpticalFlowPyrLK(
        before.pixels,
        now.pixels,
        start,
        guess,
        winSize=(WINDOW, WINDOW),
        maxLevel=1,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=1e-6,
    )
    contrast = cv2.meanStdDev(before.pixels[BROWS_TO_MOUTH])[1].item()
    return np.asarray(end, np.float32), ((is_inside > 0) & (mismatch < MOST_MISMATCH * contrast))[:, 0]
