from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.sets.balancing import balanced_rows
from curator.sets.folds import deal_splits, inseparable_groups
from curator.sets.variants import Variant, draw_variant

PEOPLE = st.lists(st.lists(st.integers(0, 4), min_size=1, max_size=4), min_size=2, max_size=14)
"""The classes of each person's samples."""


def dealt(people, n_folds, seed=0):
    groups = np.repeat(np.arange(len(people)), list(map(len, people)))
    classes = np.concatenate(people)
    splits = deal_splits(groups, classes, min(n_folds, len(people)), np.random.default_rng(seed))
    return groups, classes, list(splits)


@pytest.mark.parametrize(
    ("subjects", "hashes", "merges", "together"),
    [
        (["a", "b", "a"], "xyz", [], [0, 1, 0]),
        (["a", "b", "b", "c"], "xxyz", [], [0, 0, 0, 1]),
        (["a", "b", "c"], "xyz", [("a", "absent"), ("absent", "c")], [0, 1, 0]),
        ([None, None, None, "a"], "xyxy", [], [0, 1, 0, 1]),
    ],
    ids=["subject", "content", "merged through a third", "no subjects"],
)
def test_one_person_or_one_content_is_one_group(subjects, hashes, merges, together):
    assert inseparable_groups(subjects, list(hashes), merges).tolist() == together


@given(PEOPLE, st.integers(2, 5), st.integers(0, 99))
def test_a_person_is_in_one_part_and_every_sample_is_tested_once(people, n_folds, seed):
    groups, _, splits = dealt(people, n_folds, seed)
    for parts in splits:
        assert len(parts["train"]) and len(parts["test"])
        assert sorted(np.concatenate(list(parts.values()))) == list(range(len(groups)))
        assert sum(len(set(groups[rows])) for rows in parts.values()) == len(people)
    assert sorted(np.concatenate([parts["test"] for parts in splits])) == list(range(len(groups)))


@given(PEOPLE, st.integers(2, 5))
def test_validation_has_as_many_classes_as_any_fifth_could_and_takes_none_from_training(people, n_folds):
    groups, classes, splits = dealt(people, n_folds)

    def shown(some):
        return {label for person in some for label in people[person]}

    for parts in splits:
        untested = set(groups) - set(groups[parts["test"]])
        fifth = max(1, round(len(untested) / 5))
        choices = [some for size in range(fifth + 1) for some in combinations(untested, size)]
        possible = [some for some in choices if shown(untested - set(some)) == shown(untested)]
        assert set(classes[parts["train"]]) == shown(untested)
        assert len(set(classes[parts["val"]])) == max(len(shown(some)) for some in possible)
        assert len(set(groups[parts["val"]])) <= fifth


@pytest.mark.parametrize(("people", "validating"), [(10, 2), (50, 9), (100, 18)])
def test_folds_are_even_and_validation_is_a_fifth_of_the_rest(people, validating):
    groups, _, splits = dealt([[0, 1, 2]] * people, 10)
    assert {len(set(groups[parts["test"]])) for parts in splits} == {people // 10}
    assert {len(set(groups[parts["val"]])) for parts in splits} == {validating}


@pytest.mark.parametrize("seed", range(3))
def test_the_one_person_with_every_class_is_not_always_kept_for_validation(seed):
    groups, _, splits = dealt([[0, 1, 2]] + [[0], [1], [2]] * 8, 5, seed)
    assert set(np.concatenate([parts["train"] for parts in splits])) == set(range(len(groups)))


@given(st.lists(st.integers(1, 30), min_size=2, max_size=5))
def test_augmenting_levels_the_classes_with_one_share_of_originals(sizes):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    rows, variants = balanced_rows(np.arange(len(classes)), classes, "augment", np.random.default_rng(0))
    assert set(rows[variants == 0]) == set(range(len(classes)))
    for kind in (variants == 0, variants > 0):
        assert set(np.bincount(classes[rows[kind]])) == {max(sizes)}
    assert len(set(zip(rows[variants > 0], variants[variants > 0], strict=True))) == (variants > 0).sum()


@pytest.mark.parametrize(("balance", "counts"), [("undersample", [2, 2]), ("none", [5, 2])])
def test_the_other_balances_use_only_the_parts_own_originals(balance, counts):
    classes = np.array([0, 0, 0, 0, 0, 1, 1, 1, 0])
    rows, variants = balanced_rows(np.arange(7), classes, balance, np.random.default_rng(0))
    assert np.bincount(classes[rows]).tolist() == counts
    assert len(set(rows)) == len(rows) and rows.max() < 7 and not variants.any()


def test_a_rare_classs_many_variants_are_drawn_like_a_common_classs_few():
    common = [draw_variant(0, f"happy/{n}", 1) for n in range(2000)]
    rare = [draw_variant(0, f"fear/{n % 4}", 1 + n // 4) for n in range(2000)]
    first, second = (np.array([list(vars(v).values()) for v in draws], float) for draws in (common, rare))
    assert (np.abs(first.mean(0) - second.mean(0)) <= 0.1 * first.std(0)).all()
    assert np.allclose(first.std(0), second.std(0), rtol=0.1)
    assert draw_variant(5, "any", 0) == Variant()
