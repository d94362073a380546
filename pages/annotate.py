"""Mark frames and labels."""

import streamlit as st

from curator.web import widgets
from curator.web.mounting import show_player
from curator.web.session import current_project, current_rater

if current_project().names("dataset"):
    show_player("mark")
elif current_rater().role == "owner":
    widgets.nothing_yet("There are no clips to mark yet. Add a raw folder first.", "datasets")
else:
    st.info("There are no clips to mark yet. The project's owner adds them.")
