"""Browse a dataset's clips."""

from math import ceil

import streamlit as st

from curator.datasets import gallery
from curator.web import widgets
from curator.web.session import current_project
from curator.web.text import counted
from curator.web.thumbnails import Tile, thumbnail_wall

project = current_project()


def caption(clip: gallery.Shown) -> str:
    words = [clip.subject, ", ".join(clip.labels) or "no label", "excluded" if clip.excluded else None]
    return " · ".join(filter(None, words))


st.title("Gallery")
if not project.names("dataset"):
    widgets.nothing_yet("There are no clips to show yet. Add a raw folder first.", "datasets")

datasets, labels, subjects, states = st.columns(4)
with datasets:
    dataset = widgets.choose("Dataset", project.names("dataset"), "dataset")
wanted = gallery.Filter(
    dataset,
    labels.selectbox("Label", gallery.labels_in(project, dataset), None, placeholder="Any"),
    subjects.selectbox(
        "Subject", gallery.subjects_in(project, dataset), None, placeholder="Anyone", accept_new_options=True
    ),
    states.selectbox("State", list(gallery.STATES), None, placeholder="Any"),
)

if total := gallery.count_clips(project, wanted):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{counted(total, 'clip')}. A picture opens its clip in the player.")
        page = st.pagination(ceil(total / gallery.PAGE_SIZE), key=f"page-{wanted}")
    clips = gallery.page_of_clips(project, wanted, page)
    thumbnail_wall([Tile(clip.clip_id, caption(clip)) for clip in clips])
else:
    st.info("No clip fits these filters. Clear one to see more.")
