"""Add raw folders, and track their faces."""

from pathlib import Path

import streamlit as st

from curator.datasets.indexing import raw_folder
from curator.datasets.layouts import READERS, UnknownLayout
from curator.datasets.listing import Listing, list_files
from curator.datasets.overview import Overview, dataset_findings, dataset_overviews
from curator.datasets.preview import Preview, preview_of
from curator.faces.boxes import detector_of
from curator.faces.tracking import left_to_track
from curator.jobs import start_job
from curator.web import widgets
from curator.web.dataset_options import add_table, choose_crop, index_again, rename_label, table_input
from curator.web.session import current_project
from curator.web.text import counted, plain
from curator.web.uploads import path_input

project = current_project()


@st.cache_resource(ttl=30, max_entries=2, show_spinner="Listing files…")
def recent_listing(root: Path) -> Listing:
    """Kept for a moment, so that each letter of a pattern does not walk the folder again."""
    return list_files(root)


def show_preview(preview: Preview) -> None:
    found = f"{counted(preview.clips, 'clip')} of {counted(preview.subjects, 'named subject')}"
    left_out = "Every image and video matches."
    if preview.unmatched:
        left_out = f"Not matched: {counted(len(preview.unmatched), 'file')}, such as {preview.unmatched[0]}."
    st.write(f"Read as **{preview.layout}**: {found}. {plain(left_out)}")
    widgets.table(
        preview.examples, file="File", subject="Subject", label="Label", frames=widgets.number("Frames")
    )
    for remark in preview.remarks:
        st.caption(plain(remark))


def show_dataset(dataset: Overview) -> None:
    name, tracking = dataset.name, widgets.latest_job("track", dataset=dataset.name)
    detector = detector_of(project, name)
    is_unfinished = dataset.tracked < dataset.clips or (
        detector == "mtcnn" and left_to_track(project, name).clips_to_box > 0
    )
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
        can_track = is_unfinished and not widgets.is_running(tracking)
        if can_track and st.button("Track faces", f"track-{name}", type="primary"):
            start_job(project, "track", dataset=name)
            st.rerun()
        widgets.link_to("annotate", "Mark clips", dataset=name)
        widgets.link_to("gallery", "Browse", dataset=name)
        if dataset.without_face:
            st.caption(f"No face was found in {counted(dataset.without_face, 'clip')}.", width="content")
        st.space("stretch")
        if st.button(
            "Index again", f"index-{name}", type="tertiary", help="Reads only the files that changed"
        ):
            index_again(dataset)
        with st.popover(f"Crop: {detector}", type="tertiary", key=f"crop-{name}"):
            choose_crop(name, widgets.is_running(tracking))
        with st.popover("Table", type="tertiary", key=f"add-table-{name}"):
            add_table(dataset)
        with st.popover("Labels", type="tertiary", key=f"labels-{name}"):
            rename_label(dataset)
        with st.popover("Commands", type="tertiary", key=f"commands-{name}"):
            widgets.show_command("index", dataset.root, "--name", name)
            widgets.show_command("track", name)
        widgets.remove_button("dataset", name)
    # Choosing a crop can be at work, or have failed, while every clip is tracked.
    if is_unfinished or (tracking and "detector" in tracking.request.arguments):
        widgets.show_job(tracking)
    if dataset.published:
        st.caption(plain(dataset.published))
    if dataset.findings:
        with st.expander(counted(dataset.findings, "finding")):
            st.dataframe(dataset_findings(project, name), hide_index=True)


def add_folder() -> None:
    folder, named, laid_out, patterned, tabled = st.columns([6, 3, 3, 6, 5])
    with folder:
        path = path_input("Raw folder", "The folder's path on this machine", key="path")
    name = named.text_input("Name", placeholder="The folder's", key="name").strip()
    layout = laid_out.selectbox("Layout", list(READERS), None, placeholder="Recognise it", key="layout")
    pattern = patterned.text_input(
        "Pattern, if the layout is not known",
        placeholder="{label}/{subject}_*.jpg",
        key="pattern",
        live=True,
        help="A path below the folder, with `{subject}`, `{label}`, `{clip}`, `{frame}` and `*`.",
    )
    with tabled:
        tables = [table] if (table := table_input("table")) else []
    adding = st.button("Add dataset", type="primary")
    if not path:
        st.caption(
            "CK+, MMI, FERA, JAFFE, Oulu-CASIA, CREMA-D, RAVDESS, KDEF and folders per label are recognised. "
            "The folder is only ever read."
        )
        return
    try:
        listing = recent_listing(raw_folder(project, path))
        if pattern or not layout:
            show_preview(preview_of(listing, pattern, tables))
    except UnknownLayout as error:
        st.warning(plain(str(error)))
        st.button("Use that pattern", on_click=st.session_state.update, kwargs={"pattern": error.pattern})
        return
    options = {"--name": name, "--layout": layout, "--pattern": pattern, "--table": table}
    widgets.show_command("index", path, *(word for option in options.items() if option[1] for word in option))
    if adding:
        start_job(
            project,
            "index",
            path=path,
            name=name or None,
            layout=layout,
            pattern=pattern or None,
            tables=tables,
        )
        st.session_state["added"] = True
        st.rerun()


if st.session_state.pop("added", False):
    st.session_state.update(path="", name="", layout=None, pattern="", table="")

st.title("Datasets")
with st.spinner("Reading what has changed. A large project can take a minute."):
    overviews = dataset_overviews(project)
for overview in overviews:
    with st.container(border=True, gap="xsmall"):
        show_dataset(overview)

st.header("Add a raw folder")
widgets.show_job(widgets.latest_job("index"))
with widgets.showing_errors():
    add_folder()
