"""The Train page's forms, and its list of runs."""

from functools import partial

import streamlit as st

from curator.jobs import Job, forget_job, list_jobs, start_job
from curator.project.folder import Entry
from curator.project.status import read_status
from curator.runs.estimates import estimate_time
from curator.runs.store import OWN, Run, make_config, unused_name
from curator.sets.store import newest_sets
from curator.web import widgets
from curator.web.options import choose_options, choose_size, option_words
from curator.web.session import current_project
from curator.web.text import plain
from fer_models.models import MODELS

STEP_OF = {"run": "train", "study": "study"}


def run_form() -> None:
    project = current_project()
    sets = newest_sets(project)
    first, second, third, fourth, last = st.columns([2, 2, 1.3, 1.5, 1], vertical_alignment="bottom")
    with first:
        set_name = widgets.choose("Set", sets, "set")
    with second:
        model = widgets.choose("Model", list(MODELS), "model")
    with third:
        size = choose_size([model])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options = choose_options(model, size)
        seed = st.number_input("Seed", 0, 2**32 - 1, width=110)
    others = [name for name in sets if name != set_name]
    about = "A set of other people, on which the final model is scored too."
    test_on = fourth.selectbox("Also test on", others, None, placeholder="No set", help=about)
    if last.button("Start run", type="primary", width="stretch"):
        choices = {"model": model, "size": size, "options": options, "seed": seed, "test_on": test_on}
        start_job(
            project, "train", set_name=set_name, name=free_name("run", f"{set_name}-{model}"), **choices
        )
    estimate = estimate_time(project, [make_config(set_name, model, size, options, seed)])
    st.markdown(
        f"**{estimate}** :gray[{MODELS[model].about} It goes on if you close this tab or stop the server.]"
    )
    words = option_words(options, seed=seed, test_on=test_on)
    widgets.show_command("train", set_name, "--model", model, "--size", size, *words)


def free_name(entry: Entry, wanted: str) -> str:
    """Work that waits in the queue has no folder yet, but its name is taken."""
    return unused_name(current_project(), entry, wanted, also_taken=queued(STEP_OF[entry]))


def queued(step: str) -> dict[str, Job]:
    """By the name of the run or study, in the order of their turns."""
    return {job.request.arguments["name"]: job for job in reversed(widgets.running_jobs(step))}


def show_refusals(entry: Entry) -> None:
    """Each job that ended badly outside its run or study, whose own status therefore does not tell."""
    project = current_project()
    newest = {job.request.arguments["name"]: job for job in reversed(list_jobs(project, STEP_OF[entry]))}
    for name, job in newest.items():
        own = read_status(project.path(entry, name)) if name in project.names(entry) else None
        is_told = own and (
            own.state == job.status.state
            if own.pid == job.status.pid
            else own.started_at > job.status.started_at
        )
        if job.status.state in ("failed", "interrupted") and not is_told:
            with st.container(border=True):
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.markdown(f"**{plain(name)}**", width="stretch")
                    st.button("Dismiss", f"dismiss-{name}", on_click=forget_job, args=[job], type="tertiary")
                widgets.show_ending(job.status)


def show_queued_run(name: str, job: Job) -> None:
    st.markdown(f"**{plain(name)}**")
    widgets.while_running(
        job.current_status, partial(widgets.job_progress, job), partial(widgets.show_curves, name)
    )


def show_run(run: Run, with_curves: bool) -> None:
    status, config = run.status(), run.config
    with st.container(horizontal=True, vertical_alignment="center"):
        options = "".join(f" · {name}={value}" for name, value in config.options.items())
        about = plain(f"{config.model} on {config.set_name}{options}")
        st.markdown(f"**{plain(run.name)}** :gray[{about}]", width="stretch")
        resumable = status.state not in ("done", "running") and not config.model.startswith(OWN)
        if status.state == "done":
            widgets.link_to("results", "See results", run=run.name)
        elif resumable and st.button("Resume", f"resume-{run.name}"):
            start_job(current_project(), "train", name=run.name, **config.model_dump(exclude={"leaky"}))
            st.rerun()
        if status.state != "running":
            widgets.remove_button("run", run.name)
    if status.state == "running":
        widgets.while_running(
            run.status, lambda: widgets.show_progress(run.status()), partial(widgets.show_curves, run.name)
        )
    elif with_curves:
        widgets.show_curves(run.name)
    widgets.show_ending(status)
