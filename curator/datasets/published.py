"""How large the known datasets are said to be, so that a partial download is noticed."""

from dataclasses import dataclass

from curator.project.records import Finding


@dataclass(frozen=True)
class Published:
    part: str
    clips: int
    subjects: int


PUBLISHED = {
    "ckplus": [Published("CK+", 593, 123), Published("the labelled part of CK+", 327, 118)],
    "fera": [
        Published("FERA's action-unit training set", 87, 7),
        Published("FERA's emotion training set", 155, 7),
    ],
    "jaffe": [Published("JAFFE", 213, 10)],
    "oulu": [Published("Oulu-CASIA", 2_880, 80), Published("one camera and light of Oulu-CASIA", 480, 80)],
    "cremad": [Published("CREMA-D", 7_442, 91)],
    "ravdess": [Published("RAVDESS", 2_452, 24), Published("the speech of RAVDESS", 1_440, 24)],
    "kdef": [Published("KDEF", 4_900, 70), Published("one view of KDEF", 980, 70)],
}


def compare_with_published(layout: str, clips: int, subjects: int) -> list[Finding]:
    if layout not in PUBLISHED:
        return []
    for known in PUBLISHED[layout]:
        if clips == known.clips and subjects in (0, known.subjects):
            verdict = f"That is as published for {known.part}."
            break
    else:
        sizes = "; ".join(
            f"{known.part}, {known.clips:,} and {known.subjects}" for known in PUBLISHED[layout]
        )
        verdict = f"That differs from the published counts: {sizes}."
    return [Finding("published-counts", "info", f"Clips: {clips:,}; subjects: {subjects:,}. {verdict}")]
