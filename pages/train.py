"""Start a run, and watch it."""

from functools import partial

import streamlit as st

from curator.jobs import start_job
from curator.runs.store import Run, all_runs, unused_run_name
from curator.sets.store import newest_sets
from curator.web import widgets
from curator.web.options import choose_options
from curator.web.session import current_project
from curator.web.text import plain
from fer_models.models import MODELS, Size

project = current_project()


def start_form() -> None:
    first, second, third, last = st.columns([2, 2, 2, 1], vertical_alignment="bottom")
    with first:
        set_name = widgets.choose("Set", newest_sets(project), "set")
    with second:
        model = widgets.choose("Model", list(MODELS), "model")
    size: Size = third.segmented_control(
        "Size", ["quick", "paper"], default="quick", required=True, disabled=not MODELS[model].quick
    )
    options = choose_options(model, size)
    if last.button("Start run", type="primary", width="stretch"):
        name = unused_run_name(project, set_name, model)
        start_job(project, "train", set_name=set_name, model=model, size=size, name=name, options=options)
    st.caption(MODELS[model].about + " A run goes on if you close this tab or stop the server.")
    flags = [word for name, value in options.items() for word in ("--option", f"{name}={value}")]
    widgets.show_command("train", set_name, "--model", model, "--size", size, *flags)


def show_run(run: Run, is_newest: bool) -> None:
    status, config = run.status(), run.config
    with st.container(horizontal=True, vertical_alignment="center"):
        options = "".join(f" · {name}={value}" for name, value in config.options.items())
        about = plain(f"{config.model} on {config.set_name}{options}")
        st.markdown(f"**{plain(run.name)}** :gray[{about}]", width="stretch")
        if status.state == "done":
            widgets.link_to("results", "See results", run=run.name)
        elif status.state != "running" and st.button("Resume", f"resume-{run.name}"):
            start_job(project, "train", name=run.name, **config.model_dump())
            st.rerun()
        if status.state != "running":
            widgets.remove_button("run", run.name)
    if status.state == "running":
        widgets.while_running(
            run.status, lambda: widgets.show_progress(run.status()), partial(widgets.show_curves, run.name)
        )
    elif is_newest:
        widgets.show_curves(run.name)
    widgets.show_ending(status)


st.title("Train")
if not project.names("set"):
    widgets.nothing_yet("A model trains on a set, and there is none yet.", "sets")
start_form()

jobs = {job.request.arguments["name"]: job for job in widgets.running_jobs("train")}
for name, job in jobs.items():
    with st.container(border=True):
        st.markdown(f"**{plain(name)}**")
        widgets.while_running(
            job.current_status, partial(widgets.job_progress, job), partial(widgets.show_curves, name)
        )
last_job = widgets.latest_job("train")
if (
    last_job
    and last_job.status.state == "failed"
    and last_job.request.arguments["name"] not in project.names("run")
):
    widgets.show_job(last_job)
for place, run in enumerate(run for run in all_runs(project) if run.name not in jobs):
    with st.container(border=True):
        show_run(run, is_newest=place == 0 and not jobs)
