"""How far the raters agree, what is left to decide, and a clip's history."""

import pandas as pd
import streamlit as st

from curator.marks.agreement import TOLERANCE_MS, Agreement, agreement
from curator.marks.history import clip_history, open_disputes, recently_changed_clips
from curator.web import widgets
from curator.web.session import current_project
from curator.web.text import counted, decimal, interval

project = current_project()


def show_labels(found: Agreement) -> None:
    st.subheader("Labels, pair by pair")
    rows = [
        (pair.first, pair.second, decimal(pair.kappa.value), interval(pair.kappa.interval), pair.kappa.items)
        for pair in found.pairs
    ]
    if rows:
        columns = ["Rater", "Other rater", "Cohen's κ", "95% interval", "Episodes"]
        st.dataframe(pd.DataFrame(rows, columns=columns), hide_index=True)
    else:
        st.caption("No two raters have chosen a label for the same episode yet.")
    if found.unmatched_episodes:
        st.caption(f"Marked by only some of their raters: {counted(found.unmatched_episodes, 'episode')}.")
    if found.accepted_labels:
        st.caption(
            f"{counted(found.accepted_labels, 'label')} taken from the dataset with Enter are counted apart. "
            f"With them, α is {decimal(found.label_alpha_with_accepted.value)}."
        )


def show_frames(found: Agreement) -> None:
    st.subheader("Frames, between raters")
    if not found.frames:
        st.caption("No two raters have marked frames of the same episode yet.")
        return
    widgets.table(
        found.frames,
        frame="Frame",
        accepted=st.column_config.CheckboxColumn(
            "Accepted", help="At least one of the two took the suggestion"
        ),
        pairs="Pairs",
        median_frames=widgets.number("Median, frames", 1),
        median_ms=widgets.number("Median, ms"),
        mean_ms=widgets.number("Mean, ms"),
        within_tolerance=widgets.percent(f"Within {found.tolerance_ms:g} ms"),
    )


def show_raters(found: Agreement) -> None:
    st.subheader("Raters")
    widgets.table(
        found.raters,
        rater="Rater",
        clips="Clips",
        median_seconds=widgets.number("Seconds a clip", 1),
        same_label=widgets.percent("Same label as others"),
        peak_ms_from_others=widgets.number("Peak from others', ms"),
        peak_within_tolerance=widgets.percent(f"Peak within {found.tolerance_ms:g} ms"),
        suggestions_accepted=widgets.percent("Suggestions accepted"),
        peak_ms_from_suggestion=widgets.number("Own peak from suggested, ms"),
    )


def show_history() -> None:
    st.subheader("A clip's history")
    clip_id = st.selectbox("Clip", recently_changed_clips(project), accept_new_options=True)
    if clip_id:
        with widgets.showing_errors():
            when = st.column_config.DatetimeColumn("When", format="YYYY-MM-DD HH:mm:ss")
            history = clip_history(project, clip_id)
            widgets.table(history, when=when, author="Who", kind="Kind", what="What", standing="Standing")
            widgets.link_to("decide", "See all marks on one timeline", clip=clip_id)


st.title("Review")
headline = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    dataset = st.selectbox("Dataset", project.names("dataset"), None, placeholder="All datasets", width=220)
    tolerance = st.number_input("Tolerance, ms", 0, 5000, TOLERANCE_MS, 20, width=160)
    st.space("stretch")
    for format in ("csv", "parquet"):
        st.link_button(f"Marks as {format}", f"/api/marks.{format}", icon=":material/download:")

found, (n_disputes, disputes) = agreement(project, dataset, tolerance), open_disputes(project, dataset)
if not found.raters:
    widgets.nothing_yet("Nobody has confirmed a clip here yet.", "annotate")
peaks = next((row for row in found.frames if row.frame == "peak" and not row.accepted), None)
with headline:
    widgets.figures(
        **{
            "Labels: Krippendorff's α": decimal(found.label_alpha),
            "Its 95% interval": interval(found.label_alpha_interval),
            "Episodes with several raters": f"{found.items:,}",
            f"Peaks within {tolerance} ms": f"{peaks.within_tolerance:.0%}" if peaks else "–",
            "Clips to decide": f"{n_disputes:,}",
        }
    )

if n_disputes:
    st.subheader("Disagreements")
    headings = {"clip_id": "Clip", "reason": "Why", "marks": "Labels and peaks"}
    st.dataframe(disputes, hide_index=True, column_config=headings, height=min(215, 35 * len(disputes) + 38))
    widgets.link_to("decide", f"Decide {counted(n_disputes, 'clip')}", dataset=dataset or "")
labels, frames = st.columns([4, 5], gap="medium")
with labels:
    show_labels(found)
with frames:
    show_frames(found)
show_raters(found)
show_history()
widgets.show_command("agreement", *([dataset] if dataset else []), "--tolerance", tolerance)
