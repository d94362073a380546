"""How well a run did on people that it never saw."""

import streamlit as st

from curator.runs.results import run_results
from curator.runs.store import all_runs
from curator.web import charts, widgets
from curator.web.session import current_project
from curator.web.text import plain

project = current_project()

st.title("Results")
finished = [run.name for run in all_runs(project) if run.status().state == "done"]
if not finished:
    widgets.nothing_yet("No run has finished yet.", "train")

chooser, numbers = st.columns([1, 2], gap="large", vertical_alignment="center")
with chooser:
    results = run_results(project, widgets.choose("Run", finished, "run"))
with numbers:
    scores = {
        "Accuracy": results.accuracy,
        "Macro-F1": results.macro_f1,
        "Majority baseline": results.majority_baseline,
    }
    if results.accuracy_without_neutral is not None:
        scores["Without neutral"] = results.accuracy_without_neutral
    widgets.figures(
        **{name: f"{score:.1%}" for name, score in scores.items()}, Samples=f"{results.samples:,}"
    )
for note in results.notes:
    st.warning(plain(note))

matrix, table = st.columns([3, 2], gap="large")
matrix.subheader("Confusion matrix")
matrix.altair_chart(charts.confusion(results), width="stretch")
with table:
    st.subheader("Folds")
    accuracy, macro_f1 = widgets.percent("Accuracy"), widgets.percent("Macro-F1")
    widgets.table(
        results.folds, split="Fold", samples="Samples", people="People", accuracy=accuracy, macro_f1=macro_f1
    )

widgets.show_curves(results.run)
tested = "Each sample is tested once, in the fold that holds its person out."
if len(results.folds) == 1:
    tested = "Only the test part's people are scored, and the model saw none of them."
st.caption(plain(f"{results.model} on {results.set_name}. {tested}"))
widgets.show_command("results", results.run)
