"""A pattern to try, guessed from the names of files."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from curator.datasets.listing import IMAGE_EXTENSIONS, without_extension
from curator.datasets.readers.pattern import MAX_WILDCARDS_IN_A_NAME
from curator.project.labels import LABELS, canonical_label

FILES_LOOKED_AT = 5_000
SHORTEST_SEQUENCE = 3
_SEPARATOR = re.compile(r"([/_ .-]+)")
_NUMBERED = re.compile(r"(.*?)(\d+)")


def guess_pattern(files: Sequence[str]) -> str:
    """Takes the commonest form of path, and asks of each word in it whether it is a label, frame or person."""
    forms = defaultdict(list)
    for file in files[:: len(files) // FILES_LOOKED_AT + 1]:
        stem = without_extension(file)
        pieces = _SEPARATOR.split(stem)
        forms[tuple(pieces[1::2]), file[len(stem) :].lower()].append(pieces[::2])
    (separators, extension), rows = max(forms.items(), key=lambda form: len(form[1]))
    if len({ext for _, ext in forms}) > 1:
        extension = ".*"
    columns = list(zip(*rows, strict=True))
    words = [column[0] if len(set(column)) == 1 and "{" not in column[0] else "*" for column in columns]
    if len(rows) < 0.8 * sum(map(len, forms.values())) or words.count("*") > MAX_WILDCARDS_IN_A_NAME - 3:
        return "*/" * "".join(separators).count("/") + "{clip}" + extension

    for place, column in enumerate(columns):
        if sum(canonical_label(word) in LABELS for word in column) > len(column) / 2:
            words[place] = "{label}"
            break
    if words[-1] == "*" and (frame := _frame_field(files)):
        words[-1] = frame
    if "*" in words:
        place = words.index("*")
        names_each_file = len(set(columns[place])) == len(rows) and place == len(words) - 1
        words[place] = "{clip}" if names_each_file else "{subject}"
    elif any(character.isdigit() for character in words[0]):
        words[0] = "{subject}"  # The files are all one person's.
    return "".join(word + after for word, after in zip(words, [*separators, extension], strict=True))


def _frame_field(files: Sequence[str]) -> str | None:
    """`img{frame}`, if most images end in a number that runs on from another's."""
    images = (file for file in files[:FILES_LOOKED_AT] if file.lower().endswith(IMAGE_EXTENSIONS))
    numbered = {(m[1], int(m[2])) for m in map(_NUMBERED.fullmatch, map(without_extension, images)) if m}
    running_on = sum((start, number - 1) in numbered for start, number in numbered)
    if running_on * SHORTEST_SEQUENCE < (SHORTEST_SEQUENCE - 1) * len(files[:FILES_LOOKED_AT]):
        return None
    prefixes = Counter(_SEPARATOR.split(start)[-1] for start, _ in numbered)
    return (next(iter(prefixes)) if len(prefixes) == 1 else "*") + "{frame}"
