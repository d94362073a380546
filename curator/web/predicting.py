"""The Predict page's drop area, and its tests on other sets."""

from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from curator.jobs import start_job
from curator.runs.dropped import Labelled, label_dropped
from curator.runs.saved import SavedModel, final_model
from curator.runs.store import Run
from curator.runs.testing import TestedOn, tested_on
from curator.sets.store import newest_sets
from curator.web import widgets
from curator.web.score_views import show_scores
from curator.web.session import current_project
from curator.web.text import flags, plain

MAX_MEGABYTES = 200
MOST_CLIPS = 60
IN_A_ROW, LABELS_SHOWN = 3, 4


def drop_area(run: Run) -> None:
    files = st.file_uploader(
        "Images or videos",
        accept_multiple_files=True,
        max_upload_size=MAX_MEGABYTES,
        label_visibility="collapsed",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"Drop up to {MOST_CLIPS} images or videos. They go only to the machine that serves this page, "
            "and are deleted from its disk once labelled.",
            width="stretch",
        )
        as_one = st.checkbox("Numbered frames of one clip", help="Otherwise each file is labelled by itself.")
        no_neutral = st.checkbox(
            "Never at rest",
            help="For clips with no neutral frame, as in speech. Movement is measured from the face's median shape.",
        )
    clips = [files] if as_one and files else [[file] for file in files]
    if len(clips) > MOST_CLIPS:
        st.warning(f"Only the first {MOST_CLIPS} are labelled here. The command below takes any number.")
    _show_clips(run, clips[:MOST_CLIPS], not no_neutral)
    widgets.show_command("predict", run.name, "FOLDER" if as_one else "FILE", *flags(no_neutral=no_neutral))


def show_tests(run: Run) -> None:
    for result in _tested_on(run.name, run.stamp()):
        with st.container(border=True, gap="xxsmall"):
            st.markdown(f"**On {plain(result.set_name)}**")
            show_scores(result.scores)
            for note in result.notes:
                st.caption(plain(note))


def offer_test(run: Run) -> None:
    project = current_project()
    if not (names := [name for name in newest_sets(project) if name != run.config.set_name]):
        st.caption(
            "Make a set of other people, such as another dataset's, to see how well the model travels."
        )
        widgets.link_to("sets", "Make another set", view="New set")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Set", names, width=360, help="One that shares people or content is refused.")
        job = widgets.latest_job("test", run_name=run.name, set_name=name)
        if st.button("Test", disabled=widgets.is_running(job)):
            start_job(project, "test", run_name=run.name, set_name=name)
            st.rerun()
    widgets.show_job(job)
    widgets.show_command("test", run.name, name)


def _show_clips(run: Run, clips: Sequence[Sequence[UploadedFile]], has_neutral: bool) -> None:
    """Each is labelled once, and forgotten when it leaves the drop area."""
    stamp = str(run.folder), run.status().started_at  # An earlier run may have had its name.
    keys = [(stamp, has_neutral, *(file.file_id for file in clip)) for clip in clips]
    known = {key: kept for key, kept in st.session_state.get("labelled", {}).items() if key in keys}
    st.session_state["labelled"] = known
    places = [column for _ in clips[::IN_A_ROW] for column in st.columns(IN_A_ROW)]
    for key, clip, place in zip(keys, clips, places, strict=False):
        with place.container(border=True, height="stretch", gap="xsmall"), widgets.showing_errors():
            if key not in known:
                model, files = _loaded(stamp, run), [(file.name, file.getvalue()) for file in clip]
                with st.spinner("Tracking the face…"):
                    known[key] = label_dropped(current_project(), model, files, has_neutral=has_neutral)
            _show_labelled(known[key])


def _show_labelled(labelled: Labelled) -> None:
    found = labelled.prediction
    st.caption(plain(found.path + (f" · frame {found.peak_frame}" if found.peak_frame else "")))
    if not (labelled.picture and found.label):
        st.markdown("**No label:** " + plain(found.reason or ""))
        return
    face, numbers = st.columns([2, 3])
    face.image(labelled.picture, width="stretch")
    with numbers.container(gap="xxsmall"):
        for label, share in sorted(found.probabilities.items(), key=lambda item: -item[1])[:LABELS_SHOWN]:
            text = plain(f"{label} {share:.0%}")
            st.progress(min(share, 1.0), f"**{text}**" if label == found.label else text)
    for note in found.notes:
        st.caption(note)


@st.cache_resource(max_entries=1, show_spinner="Loading the model…")
def _loaded(stamp: object, _run: Run) -> SavedModel:
    return final_model(_run)


@st.cache_data(max_entries=8, show_spinner="Scoring…")
def _tested_on(run_name: str, stamp: object) -> list[TestedOn]:
    return tested_on(current_project(), run_name)
