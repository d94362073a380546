"""The expression labels and their usual spellings."""

import unicodedata
from collections.abc import Iterable

SPELLINGS = {
    "neutral": ("ne", "neu", "neut", "neutrality"),
    "anger": ("an", "ang", "angry"),
    "contempt": ("co", "con", "contemptuous"),
    "disgust": ("di", "dis", "disgusted"),
    "fear": ("fe", "fea", "af", "afraid", "fearful"),
    "happiness": ("ha", "hap", "happy", "joy"),
    "sadness": ("sa", "sad"),
    "surprise": ("su", "sur", "surprised"),
}
LABELS = tuple(SPELLINGS)
NEUTRAL = "neutral"

_LABEL_OF = {spelling: label for label, spellings in SPELLINGS.items() for spelling in spellings}


def canonical_label(text: str | None) -> str | None:
    """`Happy` gives `happiness`; a word that is none of ours is kept, in lower case."""
    word = unicodedata.normalize("NFKC", text or "").strip().lower()
    bare = word.removesuffix(".")
    return (bare if bare in LABELS else _LABEL_OF.get(bare, word)) or None


def in_label_order(labels: Iterable[str]) -> list[str]:
    """The usual labels in their usual order, then any others alphabetically."""
    present = set(labels)
    return [label for label in LABELS if label in present] + sorted(present - set(LABELS))
