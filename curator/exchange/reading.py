"""What every reader of marks fills: the marks of one file, and all that is wrong with it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from pydantic import ValidationError

from curator.exchange.clip_names import ClipFinder, KnownClip
from curator.marks.accounts import Episode
from curator.project.errors import CuratorError, first_problem
from curator.project.schemas import FRAME_COLUMNS
from curator.project.tables import heading_key

Numbering = Literal["zero", "one", "filename"]
NUMBERINGS: tuple[Numbering, ...] = get_args(Numbering)
UNNAMED = "?"
"""The id of an episode whose file gives it none."""

_WORDS = {
    "neutral_frame": ("neutral", "baseline"),
    "onset_frame": ("onset", "start"),
    "peak_frame": ("peak", "apex", "peakstart", "apexstart"),
    "peak_end_frame": ("peakend", "apexend"),
    "offset_frame": ("offset", "end"),
}
_FRAME_OF = {
    form.format(word): column
    for column, words in _WORDS.items()
    for word in words
    for form in ("{}", "{}frame", "{}f", "frame{}", "{}frameno", "{}framenumber", "{}index", "{}idx")
} | {"apexf1": "peak_frame", "apexf2": "peak_end_frame"}


def key_frame_called(word: str) -> str | None:
    """`apex` and `ApexFrame` give `peak_frame`."""
    return _FRAME_OF.get(heading_key(word))


def frame_name(column: str) -> str:
    return column.removesuffix("_frame").replace("_", " ")


@dataclass(frozen=True)
class ReadMark:
    place: str
    clip: KnownClip
    rater: str
    episode: Episode | None
    about_clip: Mapping[str, Any]
    """The fields of an `Account` that the file states."""


@dataclass(frozen=True)
class Problem:
    place: str
    message: str


@dataclass
class Reading:
    clips: ClipFinder
    numbering: Numbering | None
    marks: list[ReadMark] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the file holds that was passed over."""
    place: str = ""

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """A fault in here is listed under this place, and reading goes on after it."""
        self.place = place
        try:
            yield
        except CuratorError as error:
            self.problems.append(Problem(place, str(error)))
        except ValidationError as error:
            self.problems.append(Problem(place, f"{first_problem(error)}."))

    def add(self, clip: KnownClip, rater: str, episode: Mapping[str, Any], **about_clip: Any) -> None:
        """`episode` has fields of an `Episode`. Whatever is None or empty is not stated."""
        stated = _stated(episode)
        made = Episode(**{"episode_id": UNNAMED} | stated) if stated else None
        self.marks.append(ReadMark(self.place, clip, rater.strip(), made, _stated(about_clip)))

    def frames(self, clip: KnownClip, numbers: Mapping[str, int], numbering: Numbering) -> dict[str, int]:
        """A file's own frame numbers, as positions from 0."""
        first = int(numbering == "one")
        known = self._file_numbers(clip) if numbering == "filename" else range(first, first + clip.n_frames)
        for column in FRAME_COLUMNS:
            if column in numbers and (number := numbers[column]) not in known:
                raise CuratorError(
                    f"{frame_name(column)} frame {number} is "
                    f"{'past the end of' if number > known[-1] else 'not in'} {clip.clip_id} "
                    f"(frames {known[0]} to {known[-1]}).{self._hint(number, clip)}"
                )
        return {column: known.index(number) for column, number in numbers.items()}

    def _file_numbers(self, clip: KnownClip) -> list[int]:
        if clip.kind == "video" or not (numbers := self.clips.file_numbers(clip)):
            raise CuratorError(
                f"{clip.clip_id} has no numbered file for each frame. Use --numbering zero or one."
            )
        return numbers

    def _hint(self, number: int, clip: KnownClip) -> str:
        if self.numbering == "zero" and number == clip.n_frames:
            return " If this sheet counts from 1, use --numbering one."
        if self.numbering == "one" and number == 0:
            return " If this sheet counts from 0, use --numbering zero."
        if self.numbering in ("zero", "one") and clip.kind == "images":
            return " If these are the numbers in the files' names, use --numbering filename."
        return ""


def _stated(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [])}
