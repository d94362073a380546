"""Start a run or a study, and watch it."""

import streamlit as st

from curator.runs.store import all_runs
from curator.runs.study_store import all_studies
from curator.web import study_views, training, widgets
from curator.web.session import current_project

project = current_project()

st.title("Train")
if not project.names("set"):
    widgets.nothing_yet("A model trains on a set, and there is none yet.", "sets")
runs_tab, studies_tab = st.tabs(
    ["Runs", "Studies"], default="Studies" if "study" in st.query_params else "Runs", on_change="rerun"
)

if runs_tab.open:
    with runs_tab:
        training.run_form()
        training.show_refusals("run")
        queued = training.queued("train")
        for name, job in queued.items():
            with st.container(border=True):
                training.show_queued_run(name, job)
        for place, run in enumerate(run for run in all_runs(project) if run.name not in queued):
            with st.container(border=True):
                training.show_run(run, with_curves=place == 0 and not queued)
else:
    with studies_tab:
        with widgets.showing_errors():
            study_views.study_form()
        training.show_refusals("study")
        queued = training.queued("study")
        for name, job in queued.items():
            with st.container(border=True):
                study_views.show_queued_study(name, job)
        for study in all_studies(project):
            if study.name not in queued:
                with st.container(border=True):
                    study_views.show_study(study)
