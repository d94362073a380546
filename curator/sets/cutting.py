"""From one decided episode to a sample: its peak, the span around it, and its reference."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from curator.faces.geometry import Affine, Boxes, Points, aligned, box_crop, face_crop, is_found
from curator.faces.shapes import STILL_FACE, expressive_shapes, lengths
from curator.project.labels import NEUTRAL
from curator.project.records import Footage, KeyFrames, View
from curator.sets.samples import Reference, Sample

REACH = 3
"""Frames on each side of the peak: enough for the widest window, of seven."""
LONGEST_RISE = 150
STILL_NEUTRAL = 0.25
"""A frame counts as neutral up to this share of the way to the peak."""


class LeftOut(Exception):
    """The episode gives no sample, for this reason."""


@dataclass(frozen=True)
class TrackedEpisode:
    dataset: str
    clip_id: str
    subject: str | None
    label: str
    label_source: str
    frames_source: str
    key_frames: KeyFrames
    points: Points
    """(frames of the clip, 68, 2)"""
    width: int
    height: int
    view: View
    footage: Footage
    boxes: Boxes | None = None
    """(frames of the clip, 4), where samples are cropped to MTCNN's box."""

    def crop_at(self, frame: int) -> Affine | None:
        if self.boxes is None:
            return face_crop(self.points[frame])
        return None if np.isnan(self.boxes[frame]).any() else box_crop(self.boxes[frame])


def peak_sample(episode: TrackedEpisode, sample_id: str) -> Sample:
    frames = episode.key_frames
    if frames.peak_frame is None:
        raise LeftOut("no peak frame is marked")
    peak, neutral = frames.peak_frame, frames.neutral_frame
    rises_from = neutral if neutral is not None and neutral < peak else peak - REACH
    first = rises_from if frames.onset_frame is None else min(frames.onset_frame, peak - REACH)
    last = peak + REACH if frames.offset_frame is None else min(peak + REACH, frames.offset_frame)
    return _sample(episode, sample_id, episode.label, peak, max(first, peak - LONGEST_RISE), last, neutral)


def neutral_sample(episode: TrackedEpisode, sample_id: str) -> Sample | None:
    """A neutral sample from an emotion clip's neutral frame, if it has one.

    Its reference is the farthest neutral frame, since a near one would give the class away: it would differ
    from the sample less than any emotion's reference does. Likewise its span is as long as the emotion's, if it can be.
    """
    neutral, peak = episode.key_frames.neutral_frame, episode.key_frames.peak_frame
    if neutral is None or peak is None or neutral == peak:
        return None
    if not is_found(episode.points[[neutral, peak]]).all() or episode.crop_at(neutral) is None:
        return None
    at_rest = _frames_at_rest(episode.points, neutral, peak)
    reach = min(max(abs(peak - neutral), REACH), LONGEST_RISE)
    moved = np.setdiff1d(
        np.arange(neutral - reach - 1, neutral + reach + 2), at_rest[abs(at_rest - neutral) <= reach]
    )
    span = int(moved[moved < neutral].max()) + 1, int(moved[moved > neutral].min()) - 1
    farthest = int(at_rest[np.abs(at_rest - neutral).argmax()])
    if farthest == neutral:
        farthest += 1 if peak > neutral else -1
    if farthest == peak:
        return None
    return _sample(episode, sample_id, NEUTRAL, neutral, *span, farthest, "neutral-cut")


def _frames_at_rest(points: Points, neutral: int, peak: int) -> NDArray[np.intp]:
    """If the peak shows nothing, that is every frame. Choosing the stillest would then give the class away."""
    shapes = aligned(points)
    distance = np.linalg.norm(shapes - shapes[neutral], axis=-1).mean(-1)
    shows_something = lengths(np.diff(expressive_shapes(shapes[[neutral, peak]]), axis=0))[0] > STILL_FACE
    at_rest = np.flatnonzero(distance <= (STILL_NEUTRAL * distance[peak] if shows_something else np.inf))
    return at_rest[at_rest != peak]


def _sample(
    episode: TrackedEpisode,
    sample_id: str,
    label: str,
    peak: int,
    first: int,
    last: int,
    neutral: int | None,
    label_source: str | None = None,
) -> Sample:
    points, usable = episode.points, is_found(episode.points)
    if not usable[peak]:
        raise LeftOut("no face was found in the peak frame")
    if (crop := episode.crop_at(peak)) is None:
        raise LeftOut("MTCNN found no face in the peak frame")

    reference: Reference
    if len(points) == 1:
        reference, neutral, at_rest = "none", None, points[0]
    elif neutral is not None and neutral != peak and usable[neutral]:
        reference, at_rest = "neutral", points[neutral]
        usable[neutral] = False
    else:
        reference, neutral, at_rest = "median", None, np.median(aligned(points[usable]), axis=0)

    # The span stops short of the reference, and of any frame without a face.
    gaps = np.flatnonzero(~usable)
    first = max(first, 0, *(gaps[gaps < peak][-1:] + 1).tolist())
    last = min(last, len(points) - 1, *(gaps[gaps > peak][:1] - 1).tolist())
    return Sample(
        sample_id=sample_id,
        dataset=episode.dataset,
        clip_id=episode.clip_id,
        subject=episode.subject,
        label=label,
        label_source=label_source or episode.label_source,
        frames_source=episode.frames_source,
        peak_frame=peak,
        first_frame=first,
        last_frame=last,
        reference=reference,
        neutral_frame=neutral,
        points=points[first : last + 1].copy(),
        reference_points=at_rest.astype(np.float32),
        crop=crop,
        width=episode.width,
        height=episode.height,
        view=episode.view,
        footage=episode.footage,
    )
