"""Figures of a run, for files and the report."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from curator.media.pictures import Picture
from curator.project.errors import CuratorError
from curator.runs.attention import attention_pictures, has_attention
from curator.runs.mistakes import typical_samples
from curator.runs.tested import Tested

PEOPLE = {"train": ("training", "#8f9896"), "val": ("validation", "#14a394")}
FACES_A_LABEL = 4
MOST_FACES = 48


def curves_figure(history: pd.DataFrame) -> Figure:
    """A row for each network, and a line for each fold on its training and its validation people."""
    if history.empty:
        raise CuratorError("This run kept no history of its training, so it has no curves.")
    networks = history.groupby("network")
    figure = Figure(figsize=(10, 3.2 * len(networks)), layout="constrained")
    for row, (network, epochs) in zip(
        figure.subplots(len(networks), 2, squeeze=False), networks, strict=True
    ):
        for axes, measure in zip(row, ("loss", "accuracy"), strict=True):
            for part, (people, colour) in PEOPLE.items():
                lines = epochs.pivot_table(f"{part}_{measure}", "epoch", "split").astype(float)
                if not lines.empty:
                    marker = "." if len(lines) == 1 else ""
                    axes.plot(lines, color=colour, linewidth=1, alpha=0.8, marker=marker)[0].set_label(people)
            axes.set_title(f"{network}: {measure}", fontsize=11, parse_math=False)
            axes.set_xlabel("epoch")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.spines[["top", "right"]].set_visible(False)
        row[0].legend(frameon=False)
        row[1].yaxis.set_major_formatter(PercentFormatter(1, 0))
    return figure


def attended_faces(tested: Tested) -> dict[str, list[tuple[str, Picture]]]:
    """For each label, a few faces with the attention of the fold that tested them, and what it answered."""
    if not has_attention(tested.run):
        raise CuratorError(
            f"The run {tested.run.name} has no attention to show. Train ccran or ccran-tgfdn, with attention."
        )
    drawn = typical_samples(tested, max(1, min(FACES_A_LABEL, MOST_FACES // len(tested.labels))))
    pictures = attention_pictures(tested.project, tested.run, list(drawn["sample_id"]))
    faces: dict[str, list[tuple[str, Picture]]] = {}
    for label, predicted, picture in zip(drawn["label"], drawn["predicted"], pictures, strict=True):
        faces.setdefault(label, []).append(
            ("right" if predicted == label else f"taken for {predicted}", picture)
        )
    return faces


def attention_figure(faces: dict[str, list[tuple[str, Picture]]]) -> Figure:
    """A column for each label."""
    rows = max(map(len, faces.values()))
    figure = Figure(figsize=(1.5 * len(faces), 1.7 * rows + 0.2), layout="constrained")
    grid = figure.subplots(rows, len(faces), squeeze=False)
    for axes in grid.flat:
        axes.set(xticks=[], yticks=[], frame_on=False)
    for column, (label, shown) in zip(grid.T, faces.items(), strict=True):
        column[0].set_title(label, fontsize=10, weight="bold", parse_math=False)
        for axes, (outcome, picture) in zip(column, shown, strict=False):
            axes.imshow(picture)
            axes.set_xlabel(outcome, fontsize=8, parse_math=False)
    return figure
