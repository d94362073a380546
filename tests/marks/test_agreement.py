import json

import krippendorff
import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from curator.marks.agreement import agreement
from curator.marks.coefficients import cohen_kappa, krippendorff_alpha
from curator.marks.saving import decide_for
from curator.marks.votes import agreement_of_votes
from curator.project.errors import CuratorError

VOTES = [[3, 0, 1], [0, 4, 0], [1, 1, 2], [0, 0, 5]]
CLEAN = "clip,anger,fear,happy\na,3,0,1\nb,0,4,0\nc,1,1,2\nd,0,0,5\n"


@given(st.integers(0, 10_000))
def test_the_coefficients_equal_the_libraries(seed):
    rng = np.random.default_rng(seed)
    votes = rng.integers(0, 4, (rng.integers(5, 40), rng.integers(2, 6)))
    expected = krippendorff.alpha(value_counts=votes, level_of_measurement="nominal")
    assert krippendorff_alpha(votes).value == pytest.approx(expected)
    first, second = rng.integers(0, 4, (2, 30))
    assert cohen_kappa(confusion_matrix(first, second)).value == pytest.approx(
        cohen_kappa_score(first, second)
    )


def test_the_interval_covers_the_true_kappa_about_95_times_in_100():
    rng, chances = np.random.default_rng(0), np.array([0.4, 0.1, 0.1, 0.4])
    intervals = [cohen_kappa(rng.multinomial(150, chances).reshape(2, 2)).interval for _ in range(300)]
    assert 0.9 <= np.mean([low <= 0.6 <= high for low, high in intervals]) <= 0.99


def test_accepted_marks_are_counted_apart(tracked, videos, mark):
    said = [("fear", 10, "fear", 12), ("anger", 10, "anger", 20), ("fear", 10, "anger", 11)]
    for clip_id, (first, first_peak, second, second_peak) in zip(videos, said, strict=False):
        mark(clip_id, "rater1", {"label": first, "peak_frame": first_peak}, seconds=4)
        mark(clip_id, "rater2", {"label": second, "peak_frame": second_peak}, seconds=9)
    taken = {"label": "sadness", "peak_frame": 7, "suggestion": "accepted", "taken": ["label", "peak_frame"]}
    for rater in ("rater1", "rater2"):
        mark(videos[3], rater, taken)
    decide_for(tracked, videos[2], "rater1", "owner")

    found = agreement(tracked, "mmi")
    nominal = krippendorff.alpha(
        value_counts=np.array([[2, 0], [0, 2], [1, 1]]), level_of_measurement="nominal"
    )
    assert (found.label_alpha, found.items, found.accepted_labels) == (pytest.approx(nominal), 3, 2)
    assert found.label_alpha_with_accepted.value > found.label_alpha
    assert found.pairs[0].kappa.value == pytest.approx(cohen_kappa_score([0, 1, 0], [0, 1, 1]))
    own, accepted = found.frames
    assert (own.pairs, own.median_frames, own.median_ms, own.within_tolerance) == (
        3,
        2,
        80,
        pytest.approx(2 / 3),
    )
    assert (accepted.accepted, accepted.pairs, accepted.median_ms) == (True, 1, 0)
    first, second = found.raters
    assert (first.clips, first.median_seconds, second.median_seconds) == (4, 4, 9)
    assert (first.same_label, first.suggestions_accepted) == (pytest.approx(2 / 3), 1)
    assert first.peak_ms_from_suggestion > 0
    assert agreement(tracked, "jaffe").label_alpha is None


def test_episodes_that_lie_far_apart_still_count_against_agreement(tracked, videos, mark):
    mark(videos[0], "rater1", {"label": "anger", "peak_frame": 3}, {"label": "anger", "peak_frame": 25})
    mark(videos[0], "rater2", {"label": "anger", "peak_frame": 4}, {"label": "fear", "peak_frame": 34})
    mark(videos[1], "rater1", {"label": "anger", "peak_frame": 3})
    mark(videos[1], "rater2", status="unusable")
    found = agreement(tracked)
    assert (found.frames[0].within_tolerance, found.raters[0].same_label) == (0.5, 0.5)
    assert found.unmatched_episodes == 1


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "Votes of 2026\n\n" + CLEAN.upper().replace(",", " ,\t") + ",,,\n\n",
        "item,anger,fear,happy,total\n1,3.0,,1,4\n2,0,4,0,4\n3,1,1,2,4\n4,0,0,5,5\nTotal,4,5,8,17\n",
        "anger\tfear\thappy\n3\t0\t1\n0\t4\t0\n1\t1\t2\n0\t0\t5",
    ],
)
def test_votes_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "votes.csv").write_bytes(text.encode())
    found = agreement_of_votes(tmp_path / "votes.csv")
    assert (found.label_alpha, found.labels) == (
        krippendorff_alpha(np.array(VOTES)).value,
        ["anger", "fear", "happiness"],
    )


def test_votes_are_read_from_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Votes"], [], ["anger", "fear", "happy"], *VOTES]:
        book.active.append(row)
    book.save(tmp_path / "votes.xlsx")
    assert (
        agreement_of_votes(tmp_path / "votes.xlsx").label_alpha == krippendorff_alpha(np.array(VOTES)).value
    )


@pytest.mark.parametrize("cell", ["many", "1.5", "-1", "1.000"])
def test_a_cell_that_is_no_count_is_named(tmp_path, cell):
    (tmp_path / "votes.csv").write_text(CLEAN.replace("b,0,4", f"b,0,{cell}"))
    with pytest.raises(CuratorError, match=f"row 3: fear is '{cell}'"):
        agreement_of_votes(tmp_path / "votes.csv")


def test_the_crema_d_votes_give_the_known_alpha(project, curator, real_data):
    printed = curator(project, "agreement", "--votes", real_data / "cremad_face_votes.csv", "--json").stdout
    assert round(json.loads(printed)["label_alpha"], 4) == 0.4582
