"""Datasets whose file names say everything."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from curator.datasets.listing import Listing, name_of, without_extension
from curator.datasets.named import NamedClip
from curator.project.labels import canonical_label
from curator.project.records import Finding


@dataclass(frozen=True)
class NamedPattern:
    expression: str
    """Files that differ only in the group `copy` are one clip. Other groups are kept as its details."""
    labels: Mapping[str, str] = field(default_factory=dict)
    has_neutral: bool = True

    def __call__(self, listing: Listing) -> Iterator[NamedClip | Finding]:
        expression, copies = re.compile(self.expression), defaultdict(list)
        for file in listing.media:
            if match := expression.fullmatch(name_of(without_extension(file)).upper()):
                fields = tuple(item for item in match.groupdict().items() if item[0] != "copy")
                copies[fields].append((match[0], file))
        for fields, found in copies.items():
            details, ((name, file), *others) = dict(fields), sorted(found)
            subject, code = details.pop("subject"), details.pop("label")
            yield NamedClip(
                name,
                [file],
                subject,
                canonical_label(self.labels.get(code, code)),
                has_neutral=self.has_neutral,
                details=details,
                copies=[other for _, other in others],
            )
        if repeated := [sorted(found) for found in copies.values() if len(found) > 1]:
            (_, used), (_, spare), *_ = repeated[0]
            message = (
                f"Clips that are stored more than once are indexed once: {len(repeated):,} of them. "
                f"For example, {used} is used, and {spare} is not."
            )
            yield Finding("left-out", "info", message)


RAVDESS_LABELS = ("neutral", "calm", "happy", "sad", "angry", "fear", "disgust", "surprise")

NAMED_PATTERNS = {
    "cremad": NamedPattern(
        r"(?P<subject>1\d{3})_(?P<sentence>[A-Z]{3})_(?P<label>ANG|DIS|FEA|HAP|NEU|SAD)_(?P<level>[A-Z]{1,2})",
        has_neutral=False,
    ),
    "ravdess": NamedPattern(
        r"(?P<copy>0[12])-(?P<channel>0[12])-(?P<label>0[1-8])-(?P<intensity>0[12])-(?P<statement>0[12])-"
        r"(?P<repetition>0[12])-(?P<subject>\d\d)",
        {f"{code:02}": label for code, label in enumerate(RAVDESS_LABELS, 1)},
        has_neutral=False,
    ),
    "kdef": NamedPattern(
        r"(?P<series>[AB])(?P<subject>[FM]\d\d)(?P<label>AF|AN|DI|HA|NE|SA|SU)(?P<view>S|[FH][LR])"
    ),
}
