"""How well a run did on people that it never saw."""

import streamlit as st

from curator.runs.attention import has_attention
from curator.runs.result_files import report_text
from curator.runs.result_tables import Reading, open_reading, other_scores
from curator.runs.results import MEASURES, how_tested, notes_on
from curator.runs.store import all_runs
from curator.web import result_views as views
from curator.web import widgets
from curator.web.session import current_project
from curator.web.text import counted, plain

project = current_project()


def show_scores() -> None:
    with st.container(horizontal=True, gap="large"):
        for measure, heading in MEASURES.items():
            ends = "{:.1%} to {:.1%}".format(*results.intervals[measure])
            st.metric(heading, f"{getattr(results, measure):.1%}", delta_description=ends, width="content")
        st.metric("Majority baseline", f"{results.majority_baseline:.1%}", width="content")
        if results.accuracy_without_neutral is not None:
            st.metric("Without neutral", f"{results.accuracy_without_neutral:.1%}", width="content")
        people = counted(results.people, "person") if results.knows_people else None
        st.metric("Samples", f"{results.samples:,}", delta_description=people, width="content")


def show_comparison(reading: Reading) -> None:
    others = [run for run in finished if run.name != results.run]
    if not others:
        st.info("Train another model on this set, and compare the two here on the same folds.")
        widgets.link_to("train", set=results.set_name)
    else:
        alike = [run.name for run in others if run.config.set_name == results.set_name]
        chosen = st.multiselect("Compare with", [run.name for run in others], alike[:3])
        reading = open_reading(project, results.run, chosen)
    if reading.others:
        with widgets.showing_errors():
            views.show_table(reading, "comparison")
    views.show_table(reading, "scores")


def offer_report(reading: Reading) -> None:
    st.write("One HTML file with every table and the curves. It opens anywhere, and fetches nothing.")
    chosen = st.multiselect("Compared with", [run.name for run in finished if run.name != results.run])
    faces = st.toggle("Show faces", help="The likely mislabelled samples, and attention. Mind the licence.")
    reading, file = open_reading(project, results.run, chosen), f"{results.run}.html"
    st.download_button(
        "Download the report",
        lambda: report_text(reading, faces),
        file,
        type="primary",
        on_click="ignore",
        icon=":material/download:",
    )
    widgets.show_command("results", *reading.names, "--report", file, *["--faces"] * faces)


st.title("Results")
finished = [run for run in all_runs(project) if run.status().state == "done"]
if not finished:
    widgets.nothing_yet("No run has finished yet.", "train")

chooser, numbers = st.columns([1, 2.6], gap="large")
with chooser:
    reading = open_reading(project, widgets.choose("Run", [run.name for run in finished], "run"))
    results = reading.results
    if reading.tested.run.weights_file("final").exists():
        widgets.link_to("predict", "Use this model", run=results.run)
with numbers:
    show_scores()
if beside := other_scores(results):
    parts = (f"{plain(name)} **{one.accuracy.value:.1%}**" for name, one in beside.items())
    st.markdown(f"Other accuracies: {' · '.join(parts)}. The Compare tab has their intervals.")
for note in notes_on([results]):
    st.warning(plain(note))

tabs = {
    "Confusion matrix": views.show_confusion,
    "Classes and folds": views.show_classes_and_folds,
    "People": views.show_people,
    "Likely mislabelled": views.show_mislabelled,
    "Curves": views.show_curves,
    **({"Attention": views.show_attention} if has_attention(reading.tested.run) else {}),
    "Compare": show_comparison,
    "Report": offer_report,
}
for tab, show in zip(st.tabs(list(tabs), key="results-view", on_change="rerun"), tabs.values(), strict=True):
    if tab.open:
        with tab, widgets.showing_errors():
            show(reading)

st.caption(plain(how_tested(results)))
widgets.show_command("results", results.run)
