"""The Train page's list: a card for each run or study, whether it waits, works, stopped or is done."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from curator.jobs import resume_training, untold_failures
from curator.project.job_records import Trained, forget_jobs, queued_jobs
from curator.runs.store import OWN, Run
from curator.runs.study_store import Study
from curator.web import widgets
from curator.web.session import current_project
from curator.web.text import plain

CARDS_A_PAGE = 10


def show_cards[Work: (Run, Study)](
    entry: Trained, works: Sequence[Work], so_far: Callable[[str], None], offer: Callable[[Work], None]
) -> None:
    """`so_far` draws what the one of that name has found, and `offer` what can be done with a finished one."""
    project = current_project()
    for name, job in untold_failures(project, entry).items():
        with _card(name, job.request.arguments) as buttons:
            buttons.button(
                "Dismiss",
                f"dismiss-{name}",
                on_click=forget_jobs,
                args=[project, entry, name],
                type="tertiary",
            )
            widgets.show_ending(job.status)
    queued = queued_jobs(project, entry)
    for name, job in queued.items():
        with _card(name, job.request.arguments):
            widgets.while_running(
                job.current_status, partial(widgets.job_progress, job), partial(so_far, name)
            )
    others, cards = [work for work in works if work.name not in queued], st.container()
    page = widgets.choose_page(len(others), CARDS_A_PAGE, entry)
    with cards:
        for work in others[(page - 1) * CARDS_A_PAGE :][:CARDS_A_PAGE]:
            _show_work(entry, work, partial(so_far, work.name), offer)


def _show_work[Work: (Run, Study)](
    entry: Trained, work: Work, so_far: Callable[[], None], offer: Callable[[Work], None]
) -> None:
    status = work.status()
    with _card(work.name, work.config.model_dump()) as buttons:
        if status.state == "running":  # By a command, which is where it can be cancelled.
            widgets.while_running(work.status, lambda: widgets.show_progress(work.status()), so_far)
            return
        with buttons:
            if status.state == "done":
                offer(work)
            elif not (work.config.model or "").startswith(OWN) and st.button("Resume", f"resume-{work.name}"):
                resume_training(current_project(), entry, work.name, work.config)
                st.rerun()
            widgets.remove_button(entry, work.name)
        widgets.show_ending(status)
        # A study's table is its result. A run's is a page away, with its curves.
        if entry == "study" or status.state != "done":
            with widgets.showing_errors():
                so_far()


@contextmanager
def _card(name: str, settings: Mapping[str, Any]) -> Iterator[Any]:
    """Gives the row of its heading, for buttons."""
    with st.container(border=True):
        heading = st.container(horizontal=True, vertical_alignment="center")
        heading.markdown(f"**{plain(name)}** :gray[{plain(_in_words(settings))}]", width="stretch")
        yield heading


def _in_words(settings: Mapping[str, Any]) -> str:
    what = " of ".join(filter(None, [settings.get("study"), settings.get("model")]))
    sets = ", ".join(settings.get("sets") or [settings["set_name"]])
    options = (f"{name}={value}" for name, value in settings.get("options", {}).items())
    return " · ".join([f"{what} on {sets}", *["paper size"] * (settings.get("size") == "paper"), *options])
