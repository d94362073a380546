"""The controls that take a set out of the project."""

import streamlit as st

from curator.jobs import start_job
from curator.sets.store import open_set
from curator.web import widgets
from curator.web.routes import downloads_folder
from curator.web.session import current_project


def offer_export(name: str, split: int) -> None:
    project = current_project()
    archive = downloads_folder(project) / f"{name}-fold{split}-{open_set(project, name).stamp}.zip"
    job = widgets.latest_job("export", out=str(archive))
    with st.container(horizontal=True, vertical_alignment="center"):
        if archive.exists():
            widgets.download_link("Download the image folder", archive.name)
        elif not widgets.is_running(job) and st.button(
            "Export as an image folder", icon=":material/folder_zip:"
        ):
            job = start_job(project, "export", name=name, out=archive, split=split)
        widgets.link_to("train", "Train on this set", set=name)
        st.space("stretch")
        with st.popover("Command", type="tertiary"):
            widgets.show_command("export", name, f"{name}-fold{split}", "--split", split)
        widgets.remove_button("set", name)
    widgets.show_job(job)
