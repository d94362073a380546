"""Marks and landmarks from other tools in, and marks and decisions out."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from curator.exchange.importing import DEFAULT_RATER, READERS, BadRows, Imported, import_marks
from curator.exchange.marks import WRITERS, export_marks
from curator.exchange.reading import NUMBERINGS, Numbering
from curator.project.clips import find_clip
from curator.web import widgets
from curator.web.importing import offer_landmarks
from curator.web.session import current_project
from curator.web.text import counted, plain
from curator.web.uploads import on_disk

FIRST_FRAME = {"zero": "0", "one": "1", "filename": "The number in its file's name"}
FORMATS = {
    "csv": "CSV",
    "xlsx": "Excel",
    "parquet": "Parquet",
    "eaf": "ELAN, one file",
    "zip": "ELAN, a file a clip",
}
SHOWN = 1_000

project = current_project()


def show_changes(found: Imported) -> None:
    widgets.figures(New=f"{found.added:,}", Replaced=f"{found.replaced:,}", Unchanged=f"{found.unchanged:,}")
    if found.changes:
        widgets.table(found.changes[:SHOWN], clip_id="Clip", rater="Rater", before="Before", after="After")
        st.caption(f"Frames count from 0 here. Up to {SHOWN:,} changes are shown.")
    if found.notes:
        st.caption(plain("\n".join(found.notes[:10])))


def show_import(upload: UploadedFile, dataset: str | None, rater: str, numbering: Numbering | None) -> None:
    with widgets.showing_errors(), on_disk(upload) as path:
        run = partial(import_marks, project, path, dataset=dataset, rater=rater, numbering=numbering)
        try:
            found = run(dry_run=True)
        except BadRows as error:
            st.error(f"{counted(len(error.problems), 'problem')}. Nothing is imported until all are mended.")
            rows = [{"Where": plain(p.place), "Problem": plain(p.message)} for p in error.problems[:SHOWN]]
            if len(error.problems) > SHOWN:
                st.download_button(f"Download all. The first {SHOWN:,} are below", str(error), "problems.txt")
            st.table(rows, height=320 if len(rows) > 8 else "content")
            return
        action = st.empty()
        if not found.changes:
            action.info("These marks are already in the project.")
        elif action.button("Import", type="primary"):
            found = run()
            action.success(
                f"Imported the marks of {counted(len({c.clip_id for c in found.changes}), 'clip')}."
            )
        show_changes(found)
    options = {"--dataset": dataset, "--rater": rater, "--numbering": numbering}
    widgets.show_command(
        "marks", "import", upload.name, *(word for pair in options.items() if pair[1] for word in pair)
    )


def exported(name: str, decisions: bool, clip_id: str) -> bytes:
    with TemporaryDirectory() as folder:
        export_marks(project, path := Path(folder, name), decisions=decisions, clip_id=clip_id or None)
        return path.read_bytes()


st.title("Files")
if not project.names("dataset"):
    widgets.nothing_yet("Marks belong to clips, so add a dataset first.", "datasets")
marks_in, marks_out = st.columns([5, 2], gap="large")
with marks_in:
    st.subheader("Import marks")
    upload = st.file_uploader("A coding sheet, ELAN files, or Label Studio's JSON", list(READERS))
    with st.container(horizontal=True):
        dataset = st.selectbox("Dataset", project.names("dataset"), None, placeholder="Any")
        rater = st.text_input("Rater", placeholder=f"As in the file, or “{DEFAULT_RATER}”")
        numbering = st.selectbox(
            "Numbering: a clip's first frame is",
            NUMBERINGS,
            None,
            format_func=FIRST_FRAME.__getitem__,
            placeholder="As the file says",
        )
    if upload:
        show_import(upload, dataset, rater, numbering)
    else:
        st.caption(
            "A sheet needs a column for the clip (its id or file name), and any of label, onset, peak and "
            "offset. You will see what changes before anything is saved."
        )
    st.subheader("Import landmarks")
    offer_landmarks()
with marks_out:
    st.subheader("Export")
    what = st.radio("What", ["marks", "decisions"], format_func=str.capitalize, horizontal=True)
    st.caption("Every rater's own marks." if what == "marks" else "The label and frames that count.")
    format = st.radio("Format", list(WRITERS), format_func=lambda key: FORMATS.get(key, key))
    clip_id = st.text_input("One clip", placeholder="All, or a clip's id").strip()
    name, decisions = f"{what}.{format}", what == "decisions"
    with widgets.showing_errors():
        if clip_id:
            find_clip(project, clip_id)  # A download has no place for a message.
        file = partial(exported, name, decisions, clip_id)
        st.download_button("Download", file, name, on_click="ignore", icon=":material/download:")
    widgets.show_command(
        "marks", "export", name, *["--decisions"] * decisions, *["--clip", clip_id] * bool(clip_id)
    )
