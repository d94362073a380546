"""Add raw folders, and track their faces."""

from pathlib import Path

import streamlit as st

from curator.datasets.indexing import raw_folder
from curator.datasets.layouts import UnknownLayout
from curator.datasets.listing import Listing, list_files
from curator.datasets.overview import Overview, dataset_findings, dataset_overviews
from curator.datasets.preview import Preview, preview_of
from curator.faces.boxes import detector_of
from curator.faces.tracking import left_to_track
from curator.jobs import start_job
from curator.web import widgets
from curator.web.session import current_project
from curator.web.text import counted, plain

project = current_project()


@st.cache_resource(ttl=30, max_entries=2, show_spinner="Listing files…")
def recent_listing(root: Path) -> Listing:
    """Kept for a moment, so that each letter of a pattern does not walk the folder again."""
    return list_files(root)


def path_input(label: str, key: str, placeholder: str, help: str | None = None) -> str:
    return st.text_input(label, key=key, placeholder=placeholder, help=help).strip().strip("\"'")


def table_input(key: str) -> str:
    explanation = "Columns for path, subject, label and anything else; or a row for each subject."
    return path_input("Table, if you have one", key, "A CSV or XLSX file's path", explanation)


def add_table(dataset: Overview) -> None:
    for kind, file in project.dataset(dataset.name).tables.items():
        st.caption(plain(f"Its table of {kind}: {file}"))
    table = table_input(f"table-{dataset.name}")
    widgets.show_command("index", dataset.root, "--name", dataset.name, "--table", table or "FILE")
    if st.button("Use this table", f"use-table-{dataset.name}") and table:
        start_job(project, "index", path=dataset.root, name=dataset.name, tables=[table])


def choose_crop(name: str, is_busy: bool) -> None:
    crops = {"dlib": "dlib: level, from the landmarks", "mtcnn": "MTCNN's box, as in the DJSTN paper"}
    now = detector_of(project, name)
    chosen = st.radio(
        "The crop of new sets",
        list(crops),
        list(crops).index(now),
        crops.__getitem__,
        f"detector-{name}-{now}",
    )
    st.caption("Landmarks, marks and the sets that exist stay as they are.")
    widgets.show_command("track", name, "--detector", chosen)
    if st.button("Track with this crop", f"use-detector-{name}", disabled=is_busy or chosen == now):
        start_job(project, "track", dataset=name, detector=chosen)
        st.rerun()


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
            start_job(project, "index", path=dataset.root, name=name)
        with st.popover(f"Crop: {detector}", type="tertiary", key=f"crop-{name}"):
            choose_crop(name, widgets.is_running(tracking))
        with st.popover("Table", type="tertiary", key=f"add-table-{name}"):
            add_table(dataset)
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
    folder, named, patterned, tabled = st.columns([3, 1, 3, 2])
    with folder:
        path = path_input("Raw folder", "path", "The folder's path on this machine")
    name = named.text_input("Name", placeholder="The folder's", key="name").strip()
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
        preview = preview_of(recent_listing(raw_folder(project, path)), pattern, tables)
    except UnknownLayout as error:
        st.warning(plain(str(error)))
        st.button("Use that pattern", on_click=st.session_state.update, kwargs={"pattern": error.pattern})
        return
    show_preview(preview)
    options = {"--name": name, "--pattern": pattern, "--table": table}
    widgets.show_command("index", path, *(word for option in options.items() if option[1] for word in option))
    if adding:
        start_job(project, "index", path=path, name=name or None, pattern=pattern or None, tables=tables)
        st.session_state["added"] = True
        st.rerun()


if st.session_state.pop("added", False):
    st.session_state.update(path="", name="", pattern="", table="")

st.title("Datasets")
for overview in dataset_overviews(project):
    with st.container(border=True, gap="xsmall"):
        show_dataset(overview)

st.header("Add a raw folder")
widgets.show_job(widgets.latest_job("index"))
with widgets.showing_errors():
    add_folder()
