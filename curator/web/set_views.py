"""What a set holds or would hold, and what has changed since it was made."""

import time
from typing import Any

import pandas as pd
import streamlit as st

from curator.jobs import start_job
from curator.project.database import query_rows
from curator.project.folder import Project
from curator.sets.changes import Changes, changes_since
from curator.sets.counts import fold_table
from curator.sets.planning import Summary, plan_set
from curator.sets.recipes import Recipe
from curator.sets.sizes import is_small
from curator.sets.steps import last_answer
from curator.sets.store import SampleSet, open_set
from curator.web import charts, widgets
from curator.web.recipe_form import BALANCES
from curator.web.session import current_project
from curator.web.text import plain

RAW_FILES_TRUSTED_S = 60
HEADINGS = {"before": "Training, before", "after": "Training, after", "val": "Validation", "test": "Test"}


def show_counts(recipe: Recipe, summary: Summary, counts: pd.DataFrame, split: int) -> None:
    for note in summary.notes:
        st.warning(plain(note))
    widgets.figures(
        Samples=f"{sum(summary.samples.values()):,}",
        People=f"{summary.people:,}",
        Labels=str(len(summary.labels)),
        Folds=str(summary.folds),
        Balancing=BALANCES[recipe.balance],
    )
    table = fold_table(counts, summary.samples)
    one_fold, all_folds = st.tabs([f"Fold {split}", "All folds"])
    before = table.assign(part="before", originals=table["before"], variants=0)[counts.columns]
    rows = pd.concat([before, counts])
    rows = rows[rows["split"] == split].drop(columns="split")
    for column, part in zip(one_fold.columns(len(charts.PARTS)), charts.PARTS, strict=True):
        column.altair_chart(charts.part_bars(rows, part, summary.labels), width="stretch")
    all_folds.dataframe(table, hide_index=True, column_config={"split": "Fold", "label": "Label"} | HEADINGS)
    left_out = "".join(f" Left out: {n:,} because {reason}." for reason, n in summary.left_out.items())
    st.caption(plain(f"From {', '.join(recipe.datasets)}. Pale bars are augmented variants.{left_out}"))


def show_plan(recipe: Recipe) -> None:
    project, text = current_project(), recipe.model_dump_json()
    if is_small(project, recipe.datasets):
        summary, counts = _planned(project, text, _state())
    elif answer := _asked_for("set-counts", "Count the samples before making the set", recipe=text):
        summary, counts = Summary(**answer["summary"]), pd.DataFrame(answer["counts"])
    else:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("It would hold", width="content")
        split = st.selectbox(
            "Planned fold",
            range(summary.folds),
            format_func="Fold {}".format,
            label_visibility="collapsed",
            width=140,
        )
    show_counts(recipe, summary, counts, split)


def show_changes(chosen: SampleSet) -> None:
    if is_small(chosen.project, chosen.recipe.datasets):
        changes = _changes(chosen.project, chosen.name, (chosen.stamp, _state()))
        lines = [changes.verdict(), *changes.in_words()]
    else:
        lines = _asked_for(
            "set-changes", "Look for changes since it was made", name=chosen.name, stamp=chosen.stamp
        )
    if lines:
        show = st.info if len(lines) > 1 else st.caption
        show(plain("\n".join(lines)))


@st.cache_data(max_entries=8, show_spinner="Counting…")
def _planned(project: Project, recipe: str, state: object) -> tuple[Summary, pd.DataFrame]:
    plan = plan_set(project, Recipe.model_validate_json(recipe))
    return plan.summary, plan.counts


@st.cache_data(max_entries=8, ttl=RAW_FILES_TRUSTED_S, show_spinner="Looking for changes…")
def _changes(project: Project, name: str, state: object) -> Changes:
    return changes_since(open_set(project, name))


def _asked_for(step: str, words: str, **arguments: str) -> Any:
    """A button that starts the step, and the step's last answer if it has one."""
    project, job = current_project(), widgets.latest_job(step, **arguments)
    answer = last_answer(project, **arguments) if job and job.status.state == "done" else None
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(words, icon=":material/refresh:", disabled=widgets.is_running(job)):
            start_job(project, step, **arguments)
            st.rerun()
        if job and answer:
            st.caption(
                f"As it was on {time.strftime('%d %b at %H:%M', time.localtime(job.status.started_at))}."
            )
        else:
            st.caption("With this many clips, it runs in the background.")
    widgets.show_job(job)
    return answer


def _state() -> str:
    """Changes with any event, index, track or check."""
    project = current_project()
    files = sorted(project.folder.glob("datasets/[!.]*/**/[!.]*.parquet"))
    latest = query_rows(project, "SELECT arg_max(id, seq) FROM events")
    return str([latest, *((file, file.stat().st_mtime_ns) for file in files if file.exists())])
