import pytest

from curator.project.labels import LABELS, canonical_label, in_label_order


@pytest.mark.parametrize(
    ("text", "label"),
    [
        *((label.upper(), label) for label in LABELS),
        ("Happy", "happiness"),
        (" joy\n", "happiness"),
        ("ANG", "anger"),
        ("surprised", "surprise"),
        ("Relief", "relief"),
        ("NA", "na"),
        (" ", None),
        (None, None),
    ],
)
def test_usual_spellings_map_to_our_labels_and_others_are_kept(text, label):
    assert canonical_label(text) == label == canonical_label(label)


def test_the_usual_labels_come_first_and_each_comes_once():
    assert in_label_order(["pain", "fear", "calm", "neutral", "fear"]) == ["neutral", "fear", "calm", "pain"]
