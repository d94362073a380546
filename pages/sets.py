"""Freeze decisions into a set, see what it holds, and export it."""

import streamlit as st

from curator.datasets.overview import decided_labels
from curator.project.labels import NEUTRAL, in_label_order
from curator.sets.recipes import DEFAULT_FOLDS, make_recipe
from curator.sets.store import SampleSet, create_set, newest_sets, open_set
from curator.web import charts, widgets
from curator.web.exporting import offer_export
from curator.web.session import current_project
from curator.web.text import plain

BALANCES = {"augment": "Augment", "undersample": "Undersample", "none": "None"}

project = current_project()


def show_set(chosen: SampleSet, split: int) -> None:
    summary = chosen.summary
    for note in summary.notes:
        st.warning(plain(note))
    widgets.figures(
        Samples=f"{sum(summary.samples.values()):,}",
        People=f"{summary.people:,}",
        Labels=str(len(summary.labels)),
        Folds=str(summary.folds),
        Balancing=BALANCES[chosen.recipe.balance],
    )
    rows = chosen.rows_by_part(split)
    for column, part in zip(st.columns(3), charts.PARTS, strict=True):
        column.altair_chart(charts.part_bars(rows, part, summary.labels), width="stretch")
    left_out = "".join(
        f" Left out: {count:,} because {reason}." for reason, count in summary.left_out.items()
    )
    st.caption(
        plain(f"From {', '.join(chosen.recipe.datasets)}. Pale bars are augmented variants.{left_out}")
    )


def new_set() -> None:
    first, second, third = st.columns([1, 2, 2])
    name = first.text_input("Name", placeholder="my-set").strip()
    datasets = second.multiselect("Datasets", project.names("dataset"), project.names("dataset")[:1])
    labels = third.multiselect(
        "Labels",
        in_label_order([NEUTRAL, *decided_labels(project, datasets)]),
        placeholder="All that occur",
        help="Choosing neutral also cuts a neutral sample from each sequence.",
    )
    first, second, third = st.columns([1, 2, 2], vertical_alignment="bottom")
    folds = first.number_input("Folds", 2, value=None, placeholder=f"Up to {DEFAULT_FOLDS}")
    balance = second.segmented_control(
        "Balance training parts", BALANCES, default="augment", required=True, format_func=BALANCES.__getitem__
    )
    accept = third.checkbox("Use suggested frames where nobody marked any")
    no_subjects = third.checkbox("Allow clips that name no subject", help="The folds may then share people.")

    if st.button("Create set", type="primary"):
        with widgets.showing_errors(), st.spinner("Making the set…"):
            recipe = make_recipe(
                datasets=datasets,
                labels=labels,
                folds=folds,
                balance=balance,
                accept_suggestions=accept,
                no_subjects=no_subjects,
            )
            st.query_params["set"] = create_set(project, name, recipe).name
            st.rerun()
    widgets.show_command(
        *("set", "create", name or "NAME"),
        *(word for dataset in datasets for word in ("--dataset", dataset)),
        *(["--labels", ",".join(labels)] if labels else []),
        *(["--folds", folds] if folds else []),
        *(["--balance", balance] if balance != "augment" else []),
        *["--accept-suggestions"] * accept,
        *["--no-subjects"] * no_subjects,
    )


st.title("Sets")
if not project.names("dataset"):
    widgets.nothing_yet("A set is made from datasets, and there is none yet.", "datasets")
if names := newest_sets(project):
    with st.container(border=True):
        left, right, _ = st.columns([2, 1, 3])
        with left:
            chosen = open_set(project, widgets.choose("Set", names, "set"))
        split = right.selectbox("Fold", range(chosen.summary.folds))
        show_set(chosen, split)
        offer_export(chosen.name, split)
st.header("New set")
new_set()
