"""Starting a study, and its table."""

from functools import partial

import pandas as pd
import streamlit as st

from curator.jobs import Job, start_job
from curator.runs.estimates import estimate_time
from curator.runs.experiments import EXPERIMENTS
from curator.runs.result_files import TABLE_FILES
from curator.runs.study_plans import MAX_TRIALS, StudyConfig, free_options, plan_study
from curator.runs.study_store import Study, open_study
from curator.sets.store import newest_sets
from curator.web import widgets
from curator.web.options import choose_options, choose_size, option_words
from curator.web.result_views import FILE_NAMES
from curator.web.session import current_project
from curator.web.text import plain
from curator.web.training import free_name
from fer_models.models import MODELS


def study_form() -> None:
    project = current_project()
    first, second, third, last = st.columns([2, 2, 2, 1], vertical_alignment="bottom")
    with first:
        study = widgets.choose("Study", list(EXPERIMENTS), "study")
    experiment, names = EXPERIMENTS[study], newest_sets(project)
    sets = second.multiselect("Sets", names, names[:1], help="The table has a column for each.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = list(MODELS).index(experiment.usual_model)
        model = st.selectbox("Model", list(MODELS), usual, width=180) if experiment.takes_a_model else None
        draft = StudyConfig(study=study, sets=names, model=model)
        models = [draft.model_for(row) for row in draft.rows]
        with third:
            size = choose_size(models)
        options = choose_options(models[-1], size, only=free_options(draft))
        about = "Each row is trained this many times, from different seeds."
        trials = st.number_input("Trials", 1, MAX_TRIALS, experiment.trials, help=about, width=130)
    if not sets:
        st.info("Choose one or more sets.")
        return
    choices = {"model": model, "size": size, "options": options, "trials": trials}
    estimate = estimate_time(project, [cell.config for cell in plan_study(study, sets, **choices).cells()])
    if last.button("Start study", type="primary", width="stretch"):
        start_job(
            project, "study", study=study, sets=sets, name=free_name("study", f"{sets[0]}-{study}"), **choices
        )
    st.markdown(f"**{estimate}** :gray[{experiment.about} Networks that are already trained are used again.]")
    words = option_words(options, model=model, trials=trials != experiment.trials and trials)
    widgets.show_command("study", study, *sets, "--size", size, *words)


def show_queued_study(name: str, job: Job) -> None:
    st.markdown(f"**{plain(name)}**")
    widgets.while_running(
        job.current_status, partial(widgets.job_progress, job), partial(_table_so_far, name)
    )


def show_study(study: Study) -> None:
    status, config = study.status(), study.config
    with st.container(horizontal=True, vertical_alignment="center"):
        settings = [config.model, config.size, *(f"{name}={value}" for name, value in config.options.items())]
        st.markdown(
            f"**{plain(study.name)}** :gray[{plain(' · '.join(filter(None, settings)))}]", width="stretch"
        )
        if status.state == "done":
            for ending, label in FILE_NAMES.items():
                name = f"{study.name}.{ending}"
                st.download_button(
                    label, TABLE_FILES[ending](study.table()), name, key=f"study-{name}", type="tertiary"
                )
        elif status.state != "running" and st.button("Resume", f"resume-study-{study.name}"):
            start_job(current_project(), "study", name=study.name, **config.model_dump())
            st.rerun()
        if status.state != "running":
            widgets.remove_button("study", study.name)
    if status.state == "running":
        widgets.while_running(
            study.status, lambda: widgets.show_progress(study.status()), partial(_table_so_far, study.name)
        )
    else:
        _table_so_far(study.name)
        with st.expander("Every run, and its gain over the first row"):
            _show(study.details())
    widgets.show_ending(status)


def _table_so_far(name: str) -> None:
    if name in current_project().names("study"):
        study = open_study(current_project(), name)
        _show(study.table())
        for note in study.notes():
            st.warning(plain(note))
        st.caption(
            f"Accuracy, with its 95% interval or its deviation over trials. {study.config.experiment.about}"
        )


def _show(table: pd.DataFrame) -> None:
    st.dataframe(table, hide_index=True)
