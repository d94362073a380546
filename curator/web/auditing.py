"""The controls that audit someone's training and test lists."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from curator.checks.split_audit import Audit, audit_split
from curator.web import widgets
from curator.web.session import current_project
from curator.web.text import counted, plain
from curator.web.thumbnails import Tile, thumbnail_wall
from curator.web.uploads import on_disk

PAIRS_SHOWN = 12


def _audit_of(train: UploadedFile, test: UploadedFile, name: str) -> Audit:
    with on_disk(train) as training_list, on_disk(test) as test_list:
        return audit_split(current_project(), training_list, test_list, name)


def _show_audit(audit: Audit) -> None:
    widgets.figures(
        Training_clips=f"{audit.train_clips:,}",
        Test_clips=f"{audit.test_clips:,}",
        People_on_both_sides=f"{len(audit.shared_subjects):,}",
        Test_clips_trained_on=f"{len(audit.shared_content):,}",
    )
    if audit.shared_subjects:
        count = counted(audit.test_clips_of_shared_subjects, "test clip")
        st.error(
            plain(f"People who are trained on are in {count}: {', '.join(audit.shared_subjects[:200])}.")
        )
    if not audit.leaks:
        st.success("The clips that were matched share no people and no pictures.")
    for note in audit.notes:
        st.warning(plain(note))
    if audit.shared_content:
        shown = audit.shared_content[:PAIRS_SHOWN]
        thumbnail_wall(
            [
                Tile(clip, f"{part}: {clip}")
                for one in shown
                for part, clip in (("Train", one.train), ("Test", one.test))
            ]
        )
        widgets.table(audit.shared_content, test="Test clip", likeness="Is", train="Training clip")
    if audit.unmatched:
        widgets.table(audit.unmatched, file="In", text="Unmatched line", reason="Why")
    if audit.headings:
        st.caption(plain(f"Taken for headings: {'; '.join(audit.headings[:10])}"))


def offer_audit(datasets: list[str]) -> None:
    st.caption("Two lists of paths or clip ids, as text, CSV or XLSX. Headers and label columns are fine.")
    first, second, third = st.columns([2, 2, 1], vertical_alignment="bottom")
    train, test = first.file_uploader("Training list"), second.file_uploader("Test list")
    name = third.selectbox("They list clips of", datasets)
    # Kept, because the page is drawn again when a job ends.
    kept = f"audit-{name}-{train and train.file_id}-{test and test.file_id}"
    if st.button("Audit", type="primary", disabled=not (train and test)) and train and test:
        with widgets.showing_errors(), st.spinner("Comparing the lists…"):
            st.session_state[kept] = _audit_of(train, test, name)
    if kept in st.session_state:
        _show_audit(st.session_state[kept])
    widgets.show_command(
        "audit-split", train.name if train else "TRAIN", test.name if test else "TEST", "--dataset", name
    )
