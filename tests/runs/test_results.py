import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from curator.runs.results import accuracy, confusion_matrix, macro_f1, run_results
from curator.runs.training import train_run
from curator.sets.recipes import Recipe
from curator.sets.store import create_set

LABELS = list("abcd")


@given(st.lists(st.tuples(st.sampled_from(LABELS), st.sampled_from(LABELS)), min_size=1))
def test_the_metrics_equal_scikit_learns(pairs):
    true, predicted = zip(*pairs, strict=True)
    confusion = confusion_matrix(pd.DataFrame({"label": true, "predicted": predicted}), LABELS)
    assert np.array_equal(confusion, metrics.confusion_matrix(true, predicted, labels=LABELS))
    assert accuracy(confusion) == pytest.approx(metrics.accuracy_score(true, predicted))
    assert macro_f1(confusion) == pytest.approx(metrics.f1_score(true, predicted, average="macro"))


def test_with_neutral_cut_from_clips_the_score_is_also_given_without_it(tracked):
    recipe = Recipe(datasets=["mmi"], labels=["neutral", "happiness"], accept_suggestions=True, folds=2)
    create_set(tracked, "s", recipe)
    results = run_results(tracked, train_run(tracked, "s").name)
    assert results.accuracy_without_neutral == results.confusion[1][1] / sum(results.confusion[1])
