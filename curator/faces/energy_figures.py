"""Figures of landmark energy. Matplotlib's object API alone is used, since pyplot is not safe in threads."""

import io
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from curator.faces.clip_energy import ClipEnergy
from curator.faces.energy import Energy
from curator.faces.face_drawing import (
    COLOURS,
    HEIGHT,
    LEFT,
    LINES,
    TOP,
    WIDTH,
    draw_chosen,
    draw_heatmap,
    draw_points,
)
from curator.project.errors import CuratorError
from curator.project.files import write_bytes
from curator.project.folder import Project
from fer_models.energy import Formula, missing_mirrors, symmetric_points, top_13
from fer_models.landmarks import REGIONS

Style = Literal["points", "heatmap"]
Kind = Literal["faces", "selection"] | Style

FORMATS = ("png", "svg")
UNITS: dict[Formula, str] = {
    "distance": "aligned distance\n(eye distances)",
    "paper": "|Δx|·|Δy|\n(eye distances²)",
}
FORMULA_NAMES: dict[Formula, str] = {"distance": "our formula", "paper": "the paper's formula"}
MOST_EXPRESSIONS = 11
LONGEST_NAME = 18
CHOSEN, MIRROR = "#d55e00", "#0072b2"
EITHER_THEME = "#788684"
"""Ink that reads on white and on black."""
NAME_ROOM, TITLE_ROOM = 0.4, 0.45
"""Left of a row of faces and above each face, in eye distances."""
BAR_INCHES, FOOT_INCHES = 1.35, 0.2
FONT_SIZE = 9
_TEXT: dict[str, Any] = {"fontsize": FONT_SIZE, "ha": "center", "parse_math": False}


def energy_figure(energies: Sequence[Energy], kind: Kind = "faces") -> Figure:
    if kind == "selection":
        return _selection_figure(energies)
    return _expressions_figure(energies, ["points", "heatmap"] if kind == "faces" else [kind])


def _expressions_figure(energies: Sequence[Energy], styles: Sequence[Style]) -> Figure:
    """A column for all together and one for each expression. Faces of one formula share a colour scale."""
    labels = list(dict.fromkeys(label for energy in energies for label in energy.expressions))
    columns = [None, *labels[:MOST_EXPRESSIONS]] if len(labels) > 1 else [labels[0]]
    formulas = list(dict.fromkeys(energy.formula for energy in energies))
    lines = len(energies) // len(formulas) * len(styles)
    # One expression would make a tall, thin figure, so its faces stand in a row.
    rows, across = (lines, len(columns)) if len(columns) > 1 else (1, lines)
    inches = float(np.clip(11.5 / across, 1.4, 2.6))
    # Placed by hand, with all of a formula's faces on one axes: a layout engine would take longer than drawing.
    step = np.array([WIDTH + NAME_ROOM * (len(columns) == 1), HEIGHT + TITLE_ROOM])
    width, height = (step * (across, rows) + (NAME_ROOM, 0)) * inches / WIDTH
    figure = Figure(figsize=(width + BAR_INCHES, (height + FOOT_INCHES) * len(formulas)))

    for number, formula in enumerate(reversed(formulas)):
        bottom = number * (height + FOOT_INCHES) + FOOT_INCHES
        axes = _axes_at(figure, 0, bottom, width, height)
        alike = [energy for energy in energies if energy.formula == formula]
        highest = max(one.points.max() for energy in alike for one in energy.expressions.values())
        scale = Normalize(0, float(highest) or 1)
        for place, (style, energy, label) in enumerate(product(styles, alike, columns)):
            x, y = origin = step * divmod(place, across)[::-1]
            shown = energy.expressions.get(label) if label else energy.together
            title = f"{_short(label or 'all together')} ({shown.samples if shown else 0:,})"
            axes.text(x, y + TOP, title, va="bottom", **_TEXT)
            if label == columns[0]:
                name = _short(energy.dataset)
                axes.text(
                    x + LEFT - NAME_ROOM / 2, y + 0.7, name, va="center", rotation=90, weight="bold", **_TEXT
                )
            if shown and style == "points":
                draw_points(axes, shown.face + origin, shown.points, scale, inches)
            elif shown:
                draw_heatmap(axes, shown.face + origin, shown.points, scale)
        left, top = LEFT - NAME_ROOM, TOP - TITLE_ROOM
        _frame(axes, left, top, *(np.array([width, height]) * WIDTH / inches))
        bar = _axes_at(figure, width + 0.15, bottom + 0.05 * height, 0.14, 0.85 * height)
        _label_bar(figure.colorbar(ScalarMappable(scale, COLOURS), bar), formula)
    if len(labels) > MOST_EXPRESSIONS:
        note = f"{MOST_EXPRESSIONS} of {len(labels):,} expressions are drawn. All together counts every one."
        figure.supxlabel(note, fontsize=FONT_SIZE)
    return figure


def _selection_figure(energies: Sequence[Energy]) -> Figure:
    """For each energy, our 23 points beside the paper's top 13 and their mirror images."""
    figure = Figure(figsize=(7.6, 4.1 * len(energies)), layout="constrained")
    for energy, pair in zip(energies, figure.subplots(len(energies), 2, squeeze=False), strict=True):
        together, top = energy.together, top_13(energy.together.points)
        source = f"{_short(energy.dataset)}, by {FORMULA_NAMES[energy.formula]}"
        mirrors = missing_mirrors(top)
        panels = {
            "Top 3 midline points and 10 mirror pairs": {CHOSEN: symmetric_points(together.points)},
            f"Top 13 (orange) and {len(mirrors)} mirrored (blue)": {CHOSEN: top, MIRROR: mirrors},
        }
        for axes, (title, by_colour) in zip(pair, panels.items(), strict=True):
            axes.set_title(f"{title}\n{source}", **_TEXT)
            draw_chosen(axes, together.face, by_colour)
            _frame(axes, LEFT, TOP, WIDTH, HEIGHT)
    return figure


def clip_figure(clip: ClipEnergy) -> Figure:
    """Points down, time across. Frames without a face are left blank."""
    figure = Figure(figsize=(11, 3.9), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(clip.frames.T, COLOURS, vmin=0, aspect="auto", interpolation="nearest")
    axes.set_yticks(
        [np.mean(points) for points in REGIONS.values()],
        [f"{region} {points[0]}–{points[-1]}" for region, points in REGIONS.items()],
    )
    for points in list(REGIONS.values())[1:]:
        axes.axhline(points[0] - 0.5, color=LINES, linewidth=0.4)
    for peak in clip.peak_frames:
        axes.axvline(peak, color="black", linewidth=0.8, linestyle="--")
    rest = "its median shape" if clip.neutral_frame is None else f"its neutral frame, {clip.neutral_frame}"
    axes.set_title(f"{clip.clip_id} against {rest}", **_TEXT)
    axes.set_xlabel("frame (dashed: decided peak)" if clip.peak_frames else "frame", fontsize=FONT_SIZE)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.tick_params(labelsize=FONT_SIZE)
    _label_bar(figure.colorbar(image, fraction=0.03, pad=0.015, shrink=0.8), clip.formula)
    return figure


def for_print(figure: Figure, file_format: str) -> bytes:
    """Black on white, at 300 dots an inch."""
    file = io.BytesIO()
    figure.savefig(file, format=file_format, dpi=300)
    return file.getvalue()


def for_screen(figure: Figure) -> str:
    """An SVG with no background, for a light or a dark page. It recolours the figure."""
    for axes in figure.axes:
        axes.tick_params(colors=EITHER_THEME)
        axes.spines[:].set_color(EITHER_THEME)
    for text in figure.findobj(Text):
        if text.get_color() == "black":
            text.set_color(EITHER_THEME)
    file = io.StringIO()
    figure.savefig(file, format="svg", dpi=150, transparent=True)
    return file.getvalue()


def save_figure(project: Project, figure: Figure, out: Path) -> None:
    file_format = out.suffix.lower().removeprefix(".")
    if file_format not in FORMATS or out.is_dir():
        raise CuratorError(f"{out} cannot hold a figure. Name a file that ends in .png or .svg.")
    project.refuse_inside_raw_folder(out)
    write_bytes(out, for_print(figure, file_format))


def _axes_at(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """In inches."""
    wide, high = figure.get_size_inches()
    return figure.add_axes((left / wide, bottom / high, width / wide, height / high))


def _frame(axes: Axes, left: float, top: float, width: float, height: float) -> None:
    axes.set(xlim=(left, left + width), ylim=(top + height, top), aspect="equal", xticks=[], yticks=[])
    axes.set_axis_off()


def _label_bar(bar: Colorbar, formula: Formula) -> None:
    bar.set_label(f"{FORMULA_NAMES[formula]}:\n{UNITS[formula]}", fontsize=FONT_SIZE)
    bar.ax.tick_params(labelsize=FONT_SIZE - 1)


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
