"""What can be changed about a dataset after it was added."""

import streamlit as st

from curator.datasets.overview import Overview
from curator.faces.boxes import detector_of
from curator.jobs import start_job
from curator.sets.options import as_pairs
from curator.web import widgets
from curator.web.session import current_project
from curator.web.text import plain
from curator.web.uploads import path_input


def table_input(key: str) -> str:
    explanation = "Columns for path, subject, label and anything else; or a row for each subject."
    return path_input("Table, if you have one", "A CSV or XLSX file's path", key=key, help=explanation)


def add_table(dataset: Overview) -> None:
    tables = current_project().dataset(dataset.name).tables
    for kind, file in tables.items():
        st.caption(plain(f"Its table of {kind}: {file}"))
    table = table_input(f"table-{dataset.name}")
    _show_indexing(dataset, "--table", table or "FILE")
    if st.button("Use this table", f"use-table-{dataset.name}") and table:
        index_again(dataset, tables=[table])
    if tables:
        _show_indexing(dataset, "--forget-tables")
        if st.button("Forget its tables", f"forget-tables-{dataset.name}"):
            index_again(dataset, forget_tables=True)


def rename_label(dataset: Overview) -> None:
    old = st.text_input("The dataset's label", key=f"old-label-{dataset.name}").strip()
    new = st.text_input("Becomes", key=f"new-label-{dataset.name}", help="The same name undoes it.").strip()
    labels = current_project().dataset(dataset.name).labels | {old or "OLD": new or "NEW"}
    _show_indexing(dataset, *(word for pair in as_pairs(labels) for word in ("--label", pair)))
    if st.button("Rename", f"rename-label-{dataset.name}") and old and new:
        index_again(dataset, labels=labels)


def choose_crop(name: str, is_busy: bool) -> None:
    crops = {"dlib": "dlib: level, from the landmarks", "mtcnn": "MTCNN's box, as in the DJSTN paper"}
    now = detector_of(current_project(), name)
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
        start_job(current_project(), "track", dataset=name, detector=chosen)
        st.rerun()


def index_again(dataset: Overview, **changes: object) -> None:
    start_job(current_project(), "index", path=dataset.root, name=dataset.name, **changes)


def _show_indexing(dataset: Overview, *options: str) -> None:
    widgets.show_command("index", dataset.root, "--name", dataset.name, *options)
