"""Which way up a clip is, and which half holds the frontal face, where its files do not say."""

from contextlib import closing

from curator.faces.detection import find_faces, side_of
from curator.media.frames import read_frames
from curator.media.pictures import turn_clockwise
from curator.project.records import Clip, View

ROTATIONS = (90, 0, 270, 180)
"""Likeliest first: most MMI clips need a quarter turn clockwise."""
SURE_SCORE = 0.6
FRAMES_TRIED = 4


def view_of(clip: Clip) -> View:
    """The recorded view, or else the one in which the detector is surest of a face."""
    if clip.view:
        return clip.view
    n_frames = clip.footage.n_frames
    numbers = sorted({n_frames * step // FRAMES_TRIED for step in range(FRAMES_TRIED)})
    best_score, best = 0.0, View()
    for thorough in (False, True):
        with closing(read_frames(clip.footage, View(), numbers, grey=True)) as frames:
            for frame in frames:
                for rotation in ROTATIONS:
                    turned = turn_clockwise(frame, rotation)
                    for box in find_faces(turned, thorough=thorough):
                        if box.score > best_score:
                            side = side_of(box, turned) if clip.two_views else "both"
                            best_score, best = box.score, View(rotation, side)
                    if best_score >= SURE_SCORE:
                        return best
        if best_score and not clip.two_views:
            break
    return best
