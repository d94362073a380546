"""Every kind of finding: why it matters, what mends it, and the function that finds it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from curator.checks import (
    blurred,
    duplicate,
    false_neutral,
    few_people,
    flat_peak,
    label_conflict,
    lost_track,
    no_face,
    several_faces,
    too_dark,
    unreadable,
)
from curator.checks.survey import Survey
from curator.project.records import Finding

Fix = Literal["exclude", "merge", "open"]


@dataclass(frozen=True)
class Check:
    title: str
    why: str
    fixes: tuple[Fix, ...] = ("exclude", "open")
    find: Callable[[Survey], Iterable[Finding]] | None = None
    """None where an earlier step does the finding."""
    needs_tracking: bool = False


CHECKS = {
    "unreadable": Check(
        "Unreadable files",
        "These give no sample, so the dataset is smaller than it seems. Replace the file and index again, "
        "or exclude it.",
        ("exclude",),
        unreadable.find,
    ),
    "label-conflict": Check(
        "One picture, two labels",
        "One of the labels is wrong. Sets leave out both copies until one is excluded or relabelled.",
        find=label_conflict.find,
    ),
    "duplicate": Check(
        "Duplicates",
        "A copy counts twice, and a test of a picture that was trained on overstates accuracy. Copies under "
        "two subjects suggest that those are one person.",
        ("exclude", "merge", "open"),
        duplicate.find,
    ),
    "no-face": Check(
        "No face",
        "A clip without landmarks gives no sample. If it has a face, turn it or draw a box in the player.",
        find=no_face.find,
        needs_tracking=True,
    ),
    "several-faces": Check(
        "Several faces",
        "The label may belong to someone else in view. Draw a box in the player to choose the face.",
        find=several_faces.find,
        needs_tracking=True,
    ),
    "lost-track": Check(
        "Lost tracks",
        "A sample stops short of frames without a face, and a peak among them gives no sample.",
        find=lost_track.find,
        needs_tracking=True,
    ),
    "missing-frames": Check(
        "Missing frames", "The face jumps at a gap, and the peak may be among the frames that are gone."
    ),
    "false-neutral": Check(
        "Neutrals that are not",
        "Models learn that this expression is neutral, or measure movement from the wrong start.",
        find=false_neutral.find,
        needs_tracking=True,
    ),
    "flat-peak": Check(
        "Peaks with no movement",
        "The sample would show a face at rest under an emotion's label. The peak may be on the wrong frame.",
        find=flat_peak.find,
        needs_tracking=True,
    ),
    "too-dark": Check(
        "Too dark",
        "Landmarks are less sure, and a model may learn the light in place of the expression.",
        find=too_dark.find,
    ),
    "blurred": Check(
        "Blurred", "Blur hides the wrinkles and edges that tell expressions apart.", find=blurred.find
    ),
    "few-people": Check(
        "Labels on few people",
        "A model can learn the person in place of the expression, and some folds have nobody to train or "
        "test on. Add people, or leave the label out of sets.",
        ("open",),
        few_people.find,
    ),
    "stale-mark": Check(
        "Stale marks",
        "The frames that were marked may no longer be the same frames, so the mark is not used.",
    ),
    "left-out": Check(
        "Files left out",
        "These are in the folder and in no clip, so the layout or pattern may be wrong.",
        ("exclude",),
    ),
}


def check_named(name: str) -> Check:
    """Readers add findings of their own, whose messages say all that there is to say."""
    return CHECKS.get(name) or Check(name.replace("-", " ").capitalize(), "Found while indexing.")
