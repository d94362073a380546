"""Add raw folders, and track their faces."""

import streamlit as st

from curator.datasets.indexing import preview_dataset
from curator.datasets.layouts import UnknownLayout
from curator.datasets.overview import Overview, dataset_findings, dataset_overviews
from curator.jobs import start_job
from curator.web import widgets
from curator.web.session import current_project
from curator.web.text import counted, plain

project = current_project()


def show_dataset(dataset: Overview) -> None:
    name, tracking = dataset.name, widgets.latest_job("track", dataset=dataset.name)
    about, numbers = st.columns([2, 3], vertical_alignment="center")
    about.subheader(plain(name))
    about.caption(plain(f"{dataset.layout} · {dataset.root}"))
    with numbers:
        widgets.figures(
            Clips=f"{dataset.clips:,}",
            People=f"{dataset.subjects:,}" if dataset.subjects else "unnamed",
            Frames=f"{dataset.frames:,}",
            Tracked=f"{100 * dataset.tracked // dataset.clips}%",
            To_mark=f"{dataset.clips - dataset.ready:,}",
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        can_track = dataset.tracked < dataset.clips and not widgets.is_running(tracking)
        if can_track and st.button("Track faces", f"track-{name}", type="primary"):
            start_job(project, "track", dataset=name)
            st.rerun()
        widgets.link_to("annotate", "Mark clips", dataset=name)
        if dataset.without_face:
            st.caption(f"No face was found in {counted(dataset.without_face, 'clip')}.", width="content")
        st.space("stretch")
        if st.button(
            "Index again", f"index-{name}", type="tertiary", help="Reads only the files that changed"
        ):
            start_job(project, "index", path=dataset.root, name=name)
        with st.popover("Commands", type="tertiary", key=f"commands-{name}"):
            widgets.show_command("index", dataset.root, "--name", name)
            widgets.show_command("track", name)
        widgets.remove_button("dataset", name)
    if dataset.tracked < dataset.clips:
        widgets.show_job(tracking)
    if dataset.findings:
        with st.expander(counted(dataset.findings, "problem") + " with its files"):
            st.dataframe(dataset_findings(project, name), hide_index=True)


def add_folder() -> None:
    folder, named, patterned = st.columns([3, 1, 2])
    path = (
        folder.text_input("Raw folder", placeholder="The folder's path on this machine", key="path")
        .strip()
        .strip("\"'")
    )
    name = named.text_input("Name", placeholder="The folder's", key="name").strip()
    pattern = patterned.text_input(
        "Pattern, if the layout is not known",
        placeholder="{label}/{subject}_*.jpg",
        key="pattern",
        help="A path below the folder, with `{subject}`, `{label}`, `{clip}`, `{frame}` and `*`.",
    )
    adding = st.button("Add dataset", type="primary")
    if not path:
        st.caption(
            "CK+, MMI, FERA, JAFFE and folders per label are recognised. The folder is only ever read."
        )
        return
    try:
        reading = preview_dataset(project, path, pattern)
    except UnknownLayout as error:
        st.warning(plain(str(error)))
        st.button("Use that pattern", on_click=st.session_state.update, kwargs={"pattern": error.pattern})
        return
    subjects = {clip.subject for clip in reading.clips} - {None}
    found = f"{counted(len(reading.clips), 'clip')} of {counted(len(subjects), 'named subject')}"
    st.write(f"Read as **{reading.layout}**: {found}.")
    widgets.show_command(
        "index", path, *(["--name", name] if name else []), *(["--pattern", pattern] if pattern else [])
    )
    if adding:
        start_job(project, "index", path=path, name=name or None, pattern=pattern or None)
        st.session_state["added"] = True
        st.rerun()


if st.session_state.pop("added", False):
    st.session_state.update(path="", name="", pattern="")

st.title("Datasets")
for overview in dataset_overviews(project):
    with st.container(border=True, gap="xsmall"):
        show_dataset(overview)

st.header("Add a raw folder")
widgets.show_job(widgets.latest_job("index"))
with widgets.showing_errors():
    add_folder()
