"""See what a set would hold, freeze it, and export it."""

import streamlit as st

from curator.jobs import start_job
from curator.sets.options import options_for
from curator.sets.sizes import is_small
from curator.sets.store import create_set, newest_sets, open_set, place_for_set
from curator.web import widgets
from curator.web.exporting import offer_export
from curator.web.importing import offer_rebuild
from curator.web.recipe_form import recipe_form
from curator.web.session import current_project
from curator.web.set_views import show_changes, show_counts, show_plan

project = current_project()


def show_sets() -> None:
    if names := newest_sets(project):
        with st.container(border=True), widgets.showing_errors():
            left, right, _ = st.columns([2, 1, 3])
            with left:
                chosen = open_set(project, widgets.choose("Set", names, "set"))
            split = right.selectbox("Fold", range(chosen.summary.folds))
            show_counts(chosen.recipe, chosen.summary, chosen.counts(), split)
            show_changes(chosen)
            offer_export(chosen.name, split)


def offer_new_set() -> None:
    st.header("New set")
    with widgets.showing_errors():
        name, recipe = recipe_form()
        show_plan(recipe)
        with st.container(horizontal=True):
            create = st.button("Create set", type="primary")
            st.popover("Recipe file", type="tertiary").code(recipe.as_toml(), language="toml")
        widgets.show_command("set", "create", name or "NAME", *options_for(recipe))
        if create:
            if is_small(project, recipe.datasets):
                with st.spinner("Making the set…"):
                    create_set(project, name, recipe)
            else:
                place_for_set(project, name)
                start_job(project, "set", name=name, recipe=recipe.model_dump_json())
            st.session_state["new_set"] = name
            st.rerun()
    # A running job shows in any tab, and a failed one only where it was asked for.
    job = widgets.latest_job("set")
    if widgets.is_running(job) or (job and job.request.arguments["name"] == st.session_state.get("new_set")):
        widgets.show_job(job)


st.title("Sets")
if st.session_state.get("new_set") in project.names("set"):
    st.query_params.from_dict({"set": st.session_state.pop("new_set")})
    st.rerun()
if not project.names("dataset"):
    st.info("A set is made from datasets, and there is none yet.")
    widgets.link_to("datasets")
elif "dataset" in st.query_params:  # A link that names a dataset asks for a new set of it.
    offer_new_set()
    show_sets()
else:
    show_sets()
    offer_new_set()
st.header("Rebuild a released set")
offer_rebuild()
