"""Figures of landmark energy. Matplotlib's object API alone is used, since pyplot is not safe in threads."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from scipy.spatial import ConvexHull

from curator.faces.energy import ClipEnergy, Energy, Expression
from curator.faces.geometry import Points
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
COLOURS = "YlOrRd"
SKIN, LINES, CHOSEN, MIRROR = "#f1f2f0", "#56615f", "#d55e00", "#0072b2"
EITHER_THEME = "#788684"
"""Ink that reads on white and on black."""
BLUR = 0.15
"""How far a point's energy spreads in the heatmap, in eye distances."""
FONT_SIZE = 9

_OPEN_LINES = [range(17), range(17, 22), range(22, 27), range(27, 31), range(31, 36)]
_LOOPS = [range(36, 42), range(42, 48), range(48, 60), range(60, 68)]
_LINES = [*map(list, _OPEN_LINES), *([*loop, loop[0]] for loop in _LOOPS)]


def energy_figure(energies: Sequence[Energy], kind: Kind = "faces") -> Figure:
    if kind == "selection":
        return _selection_figure(energies)
    return _expressions_figure(energies, ["points", "heatmap"] if kind == "faces" else [kind])


def _expressions_figure(energies: Sequence[Energy], styles: Sequence[Style]) -> Figure:
    """A column for all together and one for each expression. Faces of one formula share a colour scale."""
    labels = list(dict.fromkeys(label for energy in energies for label in energy.expressions))
    columns = [None, *labels[:MOST_EXPRESSIONS]] if len(labels) > 1 else [labels[0]]
    formulas = list(dict.fromkeys(energy.formula for energy in energies))
    datasets = len(energies) // len(formulas)
    # One expression would make a tall, thin figure, so its faces stand in a row.
    rows, across = (datasets * len(styles), len(columns)) if len(columns) > 1 else (1, datasets * len(styles))
    side = float(np.clip(11.5 / across, 1.4, 2.6))
    size = (side * across + 1.3, (side + 0.4) * rows * len(formulas))
    figure = Figure(figsize=size, layout="constrained")
    grid = figure.subplots(rows * len(formulas), across, squeeze=False)

    for formula, block in zip(formulas, np.split(grid, len(formulas)), strict=True):
        alike = [energy for energy in energies if energy.formula == formula]
        highest = max(one.points.max() for energy in alike for one in energy.expressions.values())
        scale = Normalize(0, highest or 1)
        panels = [(energy, style, label) for style in styles for energy in alike for label in columns]
        for axes, (energy, style, label) in zip(block.flat, panels, strict=True):
            shown = energy.expressions.get(label) if label else energy.together
            name = _short(label or "all together")
            _frame(axes, f"{name} ({shown.samples if shown else 0:,})")
            if label == columns[0]:
                axes.set_ylabel(_short(energy.dataset), fontsize=FONT_SIZE, weight="bold", parse_math=False)
            if shown and style == "points":
                _draw_points(axes, shown, scale, side)
            elif shown:
                _draw_heatmap(axes, shown, scale)
        _colour_bar(figure, ScalarMappable(scale, COLOURS), list(block.flat), formula)
    if len(labels) > MOST_EXPRESSIONS:
        note = f"{MOST_EXPRESSIONS} of {len(labels):,} expressions are drawn. All together counts every one."
        figure.supxlabel(note, fontsize=FONT_SIZE)
    return figure


def _selection_figure(energies: Sequence[Energy]) -> Figure:
    """For each energy, our 23 points beside the paper's top 13 and their mirror images."""
    figure = Figure(figsize=(7.6, 4.1 * len(energies)), layout="constrained")
    for energy, (ours, papers) in zip(
        energies, figure.subplots(len(energies), 2, squeeze=False), strict=True
    ):
        together, top = energy.together, top_13(energy.together.points)
        source = f"{_short(energy.dataset)}, by {FORMULA_NAMES[energy.formula]}"
        mirrors = missing_mirrors(top)
        _frame(ours, f"Top 3 midline points and 10 mirror pairs\n{source}")
        _draw_chosen(ours, together.face, {CHOSEN: symmetric_points(together.points)})
        _frame(papers, f"Top 13 (orange) and {len(mirrors)} mirrored (blue)\n{source}")
        _draw_chosen(papers, together.face, {CHOSEN: top, MIRROR: mirrors})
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
    axes.set_title(f"{clip.clip_id} against {rest}", fontsize=FONT_SIZE, parse_math=False)
    axes.set_xlabel("frame (dashed: decided peak)" if clip.peak_frames else "frame", fontsize=FONT_SIZE)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.tick_params(labelsize=FONT_SIZE)
    _colour_bar(figure, image, [axes], clip.formula)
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


def _frame(axes: Axes, title: str) -> None:
    axes.set(xlim=(-1.3, 1.3), ylim=(2.15, -0.65), aspect="equal", xticks=[], yticks=[])
    axes.set_title(title, fontsize=FONT_SIZE, parse_math=False)
    axes.spines[:].set_visible(False)


def _draw_face(axes: Axes, face: Points) -> Polygon:
    """Returns its outline, which leaves room for the dots on the jaw and brows."""
    turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    padded = (face[:, None] + 0.1 * np.column_stack([np.cos(turns), np.sin(turns)])).reshape(-1, 2)
    outline = Polygon(padded[ConvexHull(padded).vertices], facecolor=SKIN, zorder=-1)
    axes.add_patch(outline)
    for line in _LINES:
        axes.plot(*face[line].T, color=LINES, linewidth=0.5, zorder=1)
    return outline


def _draw_points(axes: Axes, shown: Expression, scale: Normalize, side: float) -> None:
    """`side` is the width of the face's panel, in inches."""
    _draw_face(axes, shown.face)
    order = np.argsort(shown.points)
    x, y, energy = *shown.face[order].T, shown.points[order]
    areas = side**2 * (0.5 + 18 * scale(energy))
    axes.scatter(x, y, areas, energy, cmap=COLOURS, norm=scale, edgecolors=LINES, linewidths=0.3, zorder=2)


def _draw_heatmap(axes: Axes, shown: Expression, scale: Normalize) -> None:
    """A weighted mean of the nearest points. A sum would make the crowded lips look hotter than they are."""
    outline = _draw_face(axes, shown.face)
    (left, top), (right, bottom) = outline.xy.min(0), outline.xy.max(0)
    places = np.stack(np.meshgrid(np.linspace(left, right, 80), np.linspace(top, bottom, 80)), -1)
    distances = ((places[:, :, None] - shown.face) ** 2).sum(-1)
    weights = (distances + BLUR**2) ** -2.0
    heat = weights @ shown.points / weights.sum(-1)
    image = axes.imshow(heat, COLOURS, scale, extent=(left, right, bottom, top), interpolation="bicubic")
    image.set_clip_path(outline)


def _draw_chosen(axes: Axes, face: Points, by_colour: dict[str, list[int]]) -> None:
    _draw_face(axes, face)
    axes.scatter(face[:, 0], face[:, 1], s=5, color=LINES, linewidths=0)
    for colour, points in by_colour.items():
        disc = {"boxstyle": "circle, pad=0.15", "facecolor": colour, "edgecolor": "white", "linewidth": 0.4}
        # The inner lips go first, so that they lie under the corners of the mouth.
        for point in sorted(points, reverse=True):
            x, y = face[point]
            axes.text(x, y, str(point), color="white", size=6, ha="center", va="center", bbox=disc)


def _colour_bar(figure: Figure, colours: ScalarMappable, beside: list[Axes], formula: Formula) -> None:
    bar = figure.colorbar(colours, ax=beside, fraction=0.03, pad=0.015, shrink=0.8)
    bar.set_label(f"{FORMULA_NAMES[formula]}: {UNITS[formula]}", fontsize=FONT_SIZE)
    bar.ax.tick_params(labelsize=FONT_SIZE - 1)


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
