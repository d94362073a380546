"""Which landmarks move for each expression."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from matplotlib.figure import Figure

from curator.faces import energy_figures as figures
from curator.faces.energy import (
    Energy,
    Formulas,
    NothingToMeasure,
    clip_energy,
    compare_energies,
    expressions_in,
    formulas_for,
    is_large,
    moving_clips,
)
from curator.faces.movements import NO_PEAK
from curator.project.database import state_of
from curator.web import widgets
from curator.web.session import current_project
from curator.web.text import plain

project = current_project()

FORMULAS: dict[Formulas, str] = {"distance": "Ours", "paper": "Paper's", "both": "Both"}
FIGURES: dict[figures.Kind, str] = {"faces": "Both", "points": "Points", "heatmap": "Heatmap"}
PIXELS_AN_INCH = 105


@st.cache_data(max_entries=8, show_spinner=False)
def on_screen(key: object, _draw: Callable[[], Figure]) -> tuple[str, int]:
    figure = _draw()
    return figures.for_screen(figure), round(figure.get_figwidth() * PIXELS_AN_INCH)


def show_figure(draw: Callable[[], Figure], name: str, *options: str) -> None:
    def printed(file_format: str) -> bytes:
        return figures.for_print(draw(), file_format)

    svg, width = on_screen((state, name, options, sampled), draw)
    st.image(svg, width=width, alt=name)
    with st.container(horizontal=True, vertical_alignment="center"):
        for file_format in figures.FORMATS:
            st.download_button(
                file_format.upper(),
                partial(printed, file_format),
                f"{name}.{file_format}",
                on_click="ignore",
                icon=":material/download:",
            )
        widgets.show_command("energy", dataset, *options, "--out", f"{name}.png")


@st.cache_data(max_entries=8, show_spinner="Measuring…")
def kept_energies(state: object, *arguments: Any, sampled: bool) -> list[Energy]:
    return compare_energies(project, *arguments, sampled=sampled)


def measured() -> list[Energy]:
    try:
        return kept_energies(state, datasets, formula, label, suggested, sampled=sampled)
    except NothingToMeasure as nothing:
        widgets.nothing_yet(plain(str(nothing)), "annotate" if NO_PEAK in nothing.left_out else "datasets")


def show_energies(energies: list[Energy], kind: figures.Kind) -> None:
    given = {"--formula": formula, "--label": label, "--beside": beside, "--figure": kind}
    options = [word for name, value in given.items() if value for word in (name, value)]
    options += ["--accept-suggestions"] * suggested
    show_figure(partial(figures.energy_figure, energies, kind), f"{dataset}-energy-{kind}", *options)
    st.caption(plain("\n".join(dict.fromkeys(energy.note() for energy in energies))))


def show_selection() -> None:
    energies = measured()
    picture, table = st.columns([3, 2], gap="medium")
    with picture:
        show_energies(energies, "selection")
    with table:
        first = energies[0]
        widgets.link_to(
            "train",
            "Train a geometry model on selected points",
            model="linear",
            points="energy",
            formula=first.formula,
            gradients="false",
        )
        widgets.link_to(
            "train",
            "Train DJSTN's network on them",
            model="djstn-geometry",
            points="energy",
            formula=first.formula,
        )
        st.caption("The model selects again in each fold, from the training people alone.")
        headings = {
            "rank": "Rank",
            "point": "Point",
            "region": "Region",
            "selected": "Our 23",
            "paper": "Paper's",
        }
        columns = headings | {"energy": widgets.number("Energy", 4)}
        st.dataframe(first.ranking(), hide_index=True, column_config=columns, height=360)
        st.caption(f"{plain(first.dataset)}, by {figures.FORMULA_NAMES[first.formula]}. Points count from 0.")


def show_clip() -> None:
    clips = moving_clips(project, dataset)
    if not clips:
        st.info("This needs a tracked video or sequence, and this dataset has none. Choose another above.")
        return
    clip_id = st.selectbox("Clip", clips, accept_new_options=True, width=400)
    for one in formulas_for(formula):
        timeline = clip_energy(project, dataset, clip_id, one)
        options = ("--clip", clip_id, "--formula", one)
        show_figure(partial(figures.clip_figure, timeline), f"{dataset}-clip-{one}", *options)


st.title("Energy")
names = project.names("dataset")
if not names:
    widgets.nothing_yet(
        "Energy is how far each landmark moves. Add a raw folder and track it first.", "datasets"
    )
state = state_of(project)

with st.container(horizontal=True, vertical_alignment="bottom"):
    dataset = widgets.choose("Dataset", names, "dataset")
    beside = st.selectbox("Beside", [name for name in names if name != dataset], None, placeholder="No other")
    label = st.selectbox("Expression", expressions_in(project, dataset), None, placeholder="All")
    formula = st.segmented_control(
        "Formula",
        list(FORMULAS),
        default="distance",
        required=True,
        format_func=FORMULAS.__getitem__,
        help="Ours is the distance moved, with the head's position, size and tilt taken out. "
        "That of the DJSTN paper is |Δx|·|Δy|, which counts head motion and misses a purely vertical move.",
    )
    kind = st.segmented_control(
        "Faces", list(FIGURES), default="faces", required=True, format_func=FIGURES.__getitem__
    )
    suggested = st.toggle("Accept suggestions", help="Use suggested frames where nobody marked any.")
    datasets = [dataset, *filter(None, [beside])]
    sampled = any(is_large(project, name) for name in datasets) and st.toggle(
        "Only a sample", True, help="Measuring every clip takes longer. The command always does."
    )

views = {
    "Expressions": lambda: show_energies(measured(), kind),
    "Ranking and selection": show_selection,
    "One clip": show_clip,
}
for tab, show in zip(st.tabs(list(views), key="energy-view", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            show()
