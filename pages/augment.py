"""See what an augmentation does to one clip, and what each model then receives."""

from collections.abc import Callable
from functools import cache

import streamlit as st

from curator.sets.degrading import load_albumentations
from curator.sets.preview import MOST_LISTED, Preview, clips_with_faces, preview_sample
from curator.sets.rendering import window_frames
from curator.web import widgets
from curator.web.augmenting import augmentation_controls, variant_wall
from curator.web.session import current_project
from curator.web.text import plain
from fer_models.models import MODELS
from fer_models.preprocessing import MODEL_INPUTS

SOURCES = {"suggestion": "the suggested peak", "middle": "its middle frame"}

project = current_project()


def describe(preview: Preview, model: str) -> None:
    frames = ", ".join(map(str, window_frames(preview.sample, preview.model.window)))
    source = SOURCES.get(preview.sample.frames_source, "the decided peak")
    st.caption(
        f"**Left:** {plain(preview.sample.label or 'no label')}, from {source}; frames: {frames}. "
        f"**Right:** what {model} receives. {preview.model.about}"
        + ("" if model in MODELS else " **This network cannot be trained here yet.**")
    )


@st.fragment
def variants_and_controls(preview_for: Callable[[str], Preview]) -> None:
    """A change here runs only this, so nothing is queried or decoded again."""
    pictures, controls = st.columns([3, 1], gap="medium")
    with controls:
        model = st.segmented_control("Model", list(MODEL_INPUTS), default="djstn", required=True)
        augmentation = augmentation_controls()
        widgets.link_to("sets", "Make a set with this")
        st.code(augmentation.as_toml(), language="toml")
        st.caption("To repeat it, put this in a recipe file:")
        widgets.show_command("set", "create", "NAME", "--dataset", dataset, "--recipe", "recipe.toml")
    with pictures, widgets.showing_errors():
        preview = preview_for(model)
        describe(preview, model)
        variant_wall(preview.variants(augmentation))


st.title("Augment")
if not project.names("dataset"):
    widgets.nothing_yet("There is no clip to augment yet. Add a raw folder first.", "datasets")

datasets, search, clips = st.columns([1, 1, 2])
with datasets:
    dataset = widgets.choose("Dataset", project.names("dataset"), "dataset")
containing = search.text_input(
    "Find a clip", help=f"By part of its name. The first {MOST_LISTED} are listed."
)
if not (clip_ids := clips_with_faces(project, dataset, containing.strip())):
    if containing.strip():
        st.info("No tracked clip has that in its name. Clear the search to see more.")
        st.stop()
    widgets.nothing_yet("No face has been found in this dataset yet. Track it first.", "datasets")
with clips:
    clip_id = widgets.choose("Clip", clip_ids, "clip")

with widgets.showing_errors():
    sample = preview_sample(project, clip_id)
    variants_and_controls(cache(lambda model: Preview(sample, MODEL_INPUTS[model])))
    load_albumentations()  # Now that the page is drawn, so that the first blur need not wait for it.
