"""Label new files with a run's final model, test it on another set, or take its weights away."""

from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from curator.jobs import start_job
from curator.runs.dropped import Labelled, label_dropped
from curator.runs.results import MEASURES
from curator.runs.saved import SavedModel, final_model
from curator.runs.store import Run, all_runs
from curator.runs.testing import TestedOn, tested_on
from curator.sets.store import newest_sets
from curator.web import widgets
from curator.web.session import current_project
from curator.web.text import counted, plain

MAX_MEGABYTES = 200
MOST_CLIPS = 60
IN_A_ROW, LABELS_SHOWN = 3, 4

project = current_project()


def stamp_of(run: Run) -> tuple[str, int]:
    """Tells a run from an earlier one that had its name."""
    return str(run.folder), run.weights_file("final").stat().st_mtime_ns


@st.cache_resource(max_entries=1, show_spinner="Loading the model…")
def loaded(stamp: tuple[str, int], _run: Run) -> SavedModel:
    return final_model(_run)


def show_labelled(labelled: Labelled) -> None:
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


def show_clips(run: Run, clips: Sequence[Sequence[UploadedFile]], has_neutral: bool) -> None:
    """Each is labelled once, and forgotten when it leaves the drop area."""
    keys = [(stamp_of(run), has_neutral, *(file.file_id for file in clip)) for clip in clips]
    known = {key: kept for key, kept in st.session_state.get("labelled", {}).items() if key in keys}
    st.session_state["labelled"] = known
    places = [column for _ in clips[::IN_A_ROW] for column in st.columns(IN_A_ROW)]
    for key, clip, place in zip(keys, clips, places, strict=False):
        with place.container(border=True, height="stretch", gap="xsmall"), widgets.showing_errors():
            if key not in known:
                model, files = loaded(stamp_of(run), run), [(file.name, file.getvalue()) for file in clip]
                with st.spinner("Tracking the face…"):
                    known[key] = label_dropped(project, model, files, has_neutral=has_neutral)
            show_labelled(known[key])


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
        as_one = st.checkbox("Numbered frames of one clip")
        no_neutral = st.checkbox(
            "Never at rest", help="As in speech: the reference is the face's median shape."
        )
    clips = [files] if as_one and files else [[file] for file in files]
    if len(clips) > MOST_CLIPS:
        st.warning(f"Only the first {MOST_CLIPS} are labelled here. The command below takes any number.")
    show_clips(run, clips[:MOST_CLIPS], not no_neutral)
    widgets.show_command("predict", run.name, "FOLDER" if as_one else "FILE", *["--no-neutral"] * no_neutral)


def show_tested(result: TestedOn) -> None:
    scores = result.scores
    size = f"{counted(scores.samples, 'sample')} of {counted(scores.people, 'person')}"
    st.markdown(f"**{plain(result.set_name)}** :gray[{size}, with 95% intervals]")
    figures = {heading: getattr(scores, measure) for measure, heading in MEASURES.items()}
    *columns, last = st.columns(4)
    for column, (name, score) in zip(columns, figures.items(), strict=True):
        column.metric(name, f"{score.value:.1%}")
        column.caption(f"{score.low:.1%} to {score.high:.1%}")
    last.metric("Majority baseline", f"{scores.majority_baseline:.1%}")
    for note in result.notes:
        st.caption(plain(note))


def other_sets(run: Run) -> None:
    for result in tested_on(project, run.name):
        with st.container(border=True, gap="xxsmall"):
            show_tested(result)
    if not (names := [name for name in newest_sets(project) if name != run.config.set_name]):
        st.caption(
            "Make a set of other people, such as another dataset's, to see how well the model travels."
        )
        widgets.link_to("sets")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Set", names, width=360, help="One that shares people or content is refused.")
        job = widgets.latest_job("test", run_name=run.name, set_name=name)
        if st.button("Test", disabled=widgets.is_running(job)):
            start_job(project, "test", run_name=run.name, set_name=name)
            st.rerun()
    widgets.show_job(job)
    widgets.show_command("test", run.name, name)


st.title("Predict")
runs = {run.name: run for run in all_runs(project) if run.weights_file("final").exists()}
if not runs:
    widgets.nothing_yet("New files are labelled by a run's final model, and no run has one yet.", "train")
chooser, about, download = st.columns([2, 3, 1.2], vertical_alignment="bottom")
with chooser:
    run = runs[widgets.choose("Run", list(runs), "run")]
about.caption(plain(f"{run.config.model}, fitted on all the people of {run.config.set_name}"))
download.download_button(
    "Download weights",
    run.weights_file("final").read_bytes,
    f"{run.name}.safetensors",
    on_click="ignore",
    icon=":material/download:",
    width="stretch",
    help="With their labels and preprocessing. `curator predict` takes the file in place of a run.",
)
drop_area(run)
st.header("Test on another set")
other_sets(run)
