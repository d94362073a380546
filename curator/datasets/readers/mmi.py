"""MMI: `Sessions/<n>/S002-106.avi`, with its emotion, its view and sometimes its phases in XML beside it."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from io import BytesIO
from itertools import pairwise
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from curator.datasets.listing import Listing, folder_of, name_of, without_extension
from curator.datasets.named import NamedClip, read_side_file, unreadable_side_file
from curator.project.errors import CuratorError
from curator.project.packed import refuse_odd_xml
from curator.project.records import ActionUnit, Coding, Finding, KeyFrames, Phase

CLIP = re.compile(r"(S\d{3})-\d+", re.IGNORECASE)
EMOTIONS = {"1": "anger", "2": "disgust", "3": "fear", "4": "happiness", "5": "sadness", "6": "surprise"}
TWO_VIEWS = "2"
NEUTRAL, ONSET, APEX = 0, 1, 2
PHASES = dict(enumerate(["neutral", "onset", "apex", "offset"]))
MOST_FRAMES = 2**31


def read_mmi(listing: Listing) -> Iterator[NamedClip | Finding]:
    by_lower_case = {file.lower(): file for file in listing.files}

    def from_xml[Value](
        path: str, read: Callable[[Element], Value]
    ) -> Generator[Finding, None, Value | None]:
        if file := by_lower_case.get(path.lower()):
            try:
                refuse_odd_xml("it", BytesIO(content := read_side_file(listing.root / file)))
                return read(fromstring(content))
            except (CuratorError, OSError, ValueError, LookupError, ParseError) as error:
                yield unreadable_side_file(file, error)
        return None

    for file in listing.media:
        stem = without_extension(file)
        if match := CLIP.fullmatch(name_of(stem)):
            session = f"{folder_of(file)}/session.xml".removeprefix("/")
            coded = yield from from_xml(f"{stem}.xml", lambda xml: (_emotion(xml), _action_units(xml)))
            timed = yield from from_xml(f"{stem}-oao_aucs.xml", lambda xml: (_key_frames(xml), _phases(xml)))
            (label, units), (key_frames, phases) = coded or (None, []), timed or (None, [])
            two_views = yield from from_xml(session, _has_two_views)
            yield NamedClip(
                match[0].upper(),
                [file],
                subject=match[1].upper(),
                label=label,
                key_frames=key_frames,
                may_be_sideways=True,
                two_views=bool(two_views),
                coding=Coding(units, phases),
            )


def _emotion(coding: Element) -> str | None:
    for tag in coding.iter("Metatag"):
        if tag.get("Name", "").lower() == "emotion":
            return EMOTIONS.get(tag.get("Value", "").strip())
    return None


def _action_units(coding: Element) -> list[ActionUnit]:
    numbers = (unit.get("Number", "").strip() for unit in coding.iter("ActionUnit"))
    return [ActionUnit(number) for number in dict.fromkeys(numbers) if number]


def _phases(coding: Element) -> list[Phase]:
    phases = [
        Phase(unit.get("Number", "").strip(), PHASES[kind], frame)
        for unit in coding.iter("ActionUnit")
        for frame, kind in _markers(unit)
        if kind in PHASES and 0 <= frame < MOST_FRAMES
    ]
    return sorted(phases, key=lambda phase: phase.frame)


def _markers(unit: Element) -> list[tuple[int, int]]:
    """The frame, from 0, and the phase that starts there."""
    return sorted(
        (int(marker.get("Frame", "")) - 1, int(marker.get("Type", ""))) for marker in unit.iter("Marker")
    )


def _has_two_views(session: Element) -> bool:
    return any(track.get("view") == TWO_VIEWS for track in session.iter("track"))


def _key_frames(coding: Element) -> KeyFrames | None:
    """A marker starts a phase of one action unit. The peak is midway through where most are at apex."""
    units = [_markers(unit) for unit in coding.iter("ActionUnit")]
    apex_changes: Counter[int] = Counter()
    for markers in units:
        for (_, before), (frame, phase) in pairwise([(0, NEUTRAL), *markers]):
            apex_changes[frame] += (phase == APEX) - (before == APEX)
    at_apex, most, peak, peak_end = 0, 0, 0, None
    for frame, change in sorted(apex_changes.items()):
        at_apex += change
        if at_apex > most:
            most, peak, peak_end = at_apex, frame, None
        elif at_apex < most and peak_end is None:
            peak_end = frame - 1
    if not most:
        return None

    markers = sorted(marker for unit in units for marker in unit)
    start = min(frame for frame, phase in markers if phase != NEUTRAL)
    returns = [frame for frame, phase in markers if phase == NEUTRAL and frame > (peak_end or peak)]
    return KeyFrames(
        neutral_frame=0 if start > 0 else None,
        onset_frame=start if (start, ONSET) in markers else None,
        peak_frame=peak if peak_end is None else (peak + peak_end) // 2,
        peak_end_frame=peak_end,
        offset_frame=max(returns) - 1 if returns else None,
    )
