"""A run's results as one HTML file, with no script and nothing fetched from elsewhere."""

import base64
import io
from collections.abc import Iterator
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from curator.faces.thumbnails import thumbnail
from curator.project.errors import CuratorError
from curator.runs.attention import has_attention
from curator.runs.report_figures import attended_faces, attention_figure, curves_figure
from curator.runs.result_tables import Reading, Table, all_tables
from curator.runs.results import how_tested, notes_on
from curator.runs.tables import holds_figures, in_percent, text_rows

MOST_ROWS = 200
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def report_html(reading: Reading, faces: bool = False) -> str:
    """With `faces`, it shows the likely mislabelled samples and the model's attention."""
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    title = escape(f"Results of {reading.results.run}")
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
            '<meta name="viewport" content="width=device-width">',
            f"<title>{title}</title><style>{style}</style></head><body><h1>{title}</h1>",
            *_body(reading, faces),
            "</body></html>\n",
        ]
    )


def _body(reading: Reading, faces: bool) -> Iterator[str]:
    run = reading.tested.run
    yield f"<p>{escape(how_tested(reading.results))}</p>"
    notes = notes_on(reading.all_results)
    if faces:
        notes.append("This file shows faces. Share it only as far as the dataset's licence allows.")
    yield from (f'<p class="note">{escape(note)}</p>' for note in notes)

    for table in all_tables(reading):
        pictures = _suspects(reading, table.rows) if faces and table.name == "mislabelled" else ""
        yield _section(table.title, table.explanation, pictures + _table(table))
    if not (history := run.history()).empty:
        yield _section(
            "Curves", "A line for each fold.", _figure(curves_figure(history), "Loss and accuracy")
        )
    if faces and has_attention(run):
        drawn = _figure(attention_figure(attended_faces(reading.tested)), "Attention over faces")
        yield _section("Attention", "Each face is drawn by the fold that tested it.", drawn)

    config = run.config.model_dump(exclude_defaults=True)
    options = config.pop("options")
    settings = pd.DataFrame([(key, str(value)) for key, value in [*config.items(), *options.items()]])
    table = Table("settings", "Settings", "", settings.set_axis(["setting", "value"], axis=1))
    yield _section(table.title, "What the run was trained with, in FER Curator.", _table(table))


def _section(title: str, explanation: str, content: str) -> str:
    return f"<section><h2>{escape(title)}</h2><p>{escape(explanation)}</p>{content}</section>"


def _table(table: Table) -> str:
    if table.rows.empty:
        return "<p>None.</p>" * bool(len(table.rows.columns))
    shown = in_percent(table.rows.head(MOST_ROWS))
    rows = text_rows(shown)
    sides = [' class="figures"' * figures for figures in holds_figures(rows, shown.shape[1])]
    lines = ["".join(f"<th{side}>{escape(name)}</th>" for side, name in zip(sides, shown, strict=True))]
    for place, row in enumerate(rows):
        shades = _shades(shown.iloc[place, 1:]) if table.name == "confusion" else [""] * len(row)
        cells = zip(sides, shades, row, strict=True)
        lines.append("".join(f"<td{side}{shade}>{escape(cell)}</td>" for side, shade, cell in cells))
    rest = f"<p>The first {MOST_ROWS} of {len(table.rows):,} rows.</p>" * (len(table.rows) > MOST_ROWS)
    return "<table>" + "\n".join(f"<tr>{line}</tr>" for line in lines) + f"</table>{rest}"


def _shades(counts: pd.Series) -> list[str]:
    """For a row of the confusion matrix, whose first cell is its label."""
    shares = np.array(counts, float) / max(counts.sum(), 1)
    return ["", *(f' style="background: rgba(20, 163, 148, {0.7 * share:.2f})"' for share in shares)]


def _suspects(reading: Reading, rows: pd.DataFrame) -> str:
    figures = []
    for row in rows.itertuples():
        try:
            picture = _image(
                thumbnail(reading.tested.project, row.clip_id, row.peak_frame), "jpeg", row.clip_id
            )
        except CuratorError:
            picture = "Its file cannot be read now."
        caption = escape(f"{row.clip_id}: {row.label}, taken for {row.predicted}")
        figures.append(f"<figure>{picture}<figcaption>{caption}</figcaption></figure>")
    return f"<div>{''.join(figures)}</div>"


def _figure(figure: Figure, description: str) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=130)
    return _image(file.getvalue(), "png", description)


def _image(content: bytes, kind: str, description: str) -> str:
    return f'<img alt="{escape(description)}" src="data:image/{kind};base64,{base64.b64encode(content).decode()}">'
