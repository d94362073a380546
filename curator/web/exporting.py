"""The controls that take a set out of the project."""

from typing import Any

import streamlit as st

from curator.exchange.downloads import clear_downloads, download_path
from curator.exchange.examples import FRAMES, SIZES
from curator.exchange.exporting import FACE_SIZE, WRITERS
from curator.exchange.releasing import release_set
from curator.jobs import start_job
from curator.sets.store import SampleSet, open_set
from curator.web import widgets
from curator.web.session import current_project

CROPS = {"face": "Aligned face", "whole": "Whole frame"}
SPACINGS = {"consecutive": "At the peak", "even": "Evenly, up to the peak"}
IN_PYTHON = """from curator.exchange.torch_dataset import SetDataset

train = SetDataset({!r}, {!r}, "train", split={})
image, label = train[0]"""


def offer_export(name: str, split: int) -> None:
    sample_set = open_set(current_project(), name)
    with st.container(horizontal=True, vertical_alignment="center"):
        action = st.container(width="content")
        with st.popover("Export options", icon=":material/tune:"):
            options = _options(split)
            words = _words(options)
            widgets.show_command("export", name, f"{name}-export", *words)
        archive = download_path(sample_set, "-".join(words).replace("--", "").removeprefix("format-"))
        job, noun = widgets.latest_job("export", out=str(archive)), WRITERS[options["format"]].noun
        with action:
            if archive.exists():
                widgets.download_link(f"Download the {noun}", archive.name)
            elif st.button(
                f"Export as {'a' if options['format'] == 'parquet' else 'an'} {noun}",
                icon=":material/folder_zip:",
                disabled=widgets.is_running(job),
            ):
                clear_downloads(sample_set.project)
                job = start_job(sample_set.project, "export", name=name, out=archive, **options)
        with st.popover("Release", icon=":material/share:"):
            _offer_release(sample_set)
        with st.popover("In Python", icon=":material/code:"):
            st.code(IN_PYTHON.format(str(sample_set.project.folder), name, split), language="python")
        widgets.link_to("train", "Train on this set", set=name)
        st.space("stretch")
        widgets.remove_button("set", name)
    widgets.show_job(job)


def _options(split: int) -> dict[str, Any]:
    """As `export_set` and the command name them."""
    left, right = st.columns(2)
    format = left.selectbox("Format", list(WRITERS), format_func=lambda key: WRITERS[key].noun)
    rows = {False: "This fold", True: "Every sample and variant"}
    everything = right.selectbox("Rows", list(rows), format_func=rows.__getitem__)
    crop = left.selectbox("Crop", list(CROPS), format_func=CROPS.__getitem__)
    usual = str(FACE_SIZE) if crop == "face" else "Full size"
    size = right.number_input("Size in pixels", SIZES[0], SIZES[-1], value=None, placeholder=usual)
    frames = left.number_input("Frames", FRAMES[0], FRAMES[-1])
    spacing = right.selectbox("Taken", list(SPACINGS), format_func=SPACINGS.__getitem__, disabled=frames == 1)
    return {
        "format": format,
        "split": None if everything else split,
        "crop": crop,
        **({"size": size} if size else {}),
        **({"frames": frames, "spacing": spacing} if frames > 1 else {}),
        **({"landmarks": True} if left.checkbox("With landmarks") else {}),
        **({"grey": True} if right.checkbox("In grey") else {}),
    }


def _words(options: dict[str, Any]) -> list[str]:
    words = []
    for option, value in options.items():
        words += [f"--{option}"] if value is True else [f"--{option}", "all" if value is None else str(value)]
    return words


def _offer_release(sample_set: SampleSet) -> None:
    st.write(
        "A release has the set's hashes, splits, crops, variants, and marks under pseudonyms. It has no picture "
        "or landmark. Anyone who holds the same datasets can rebuild the set from it."
    )
    if st.button("Make the release"):
        archive = download_path(sample_set, "release")
        archive.unlink(missing_ok=True)  # Marks may have been added since the last one.
        with widgets.showing_errors():
            release_set(sample_set.project, sample_set.name, archive)
            widgets.download_link("Download the release", archive.name)
    widgets.show_command("release", sample_set.name, f"{sample_set.name}-release")
