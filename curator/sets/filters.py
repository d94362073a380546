"""Leaving clips out by their length, their subject, or a column of their details or their subject's."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from curator.project.database import query, query_rows
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.sets.recipes import Recipe

SUBJECT = "subject"
MOST_NAMED = 12
MOST_OFFERED = 1_000

_FACTS = """
WITH chosen AS (SELECT dataset, clip_id, subject, details FROM stored_clips WHERE dataset IN $1),
entries AS (
    SELECT clip_id, unnest(map_entries(details), recursive := true) FROM chosen
    UNION ALL SELECT clip_id, unnest(map_entries(s.details), recursive := true)
              FROM chosen JOIN stored_subjects s USING (dataset, subject)
    UNION ALL SELECT clip_id, 'subject', dataset || '/' || subject FROM chosen WHERE subject IS NOT NULL
)
SELECT clip_id, lower(key) AS name, value FROM entries
"""


@dataclass(frozen=True)
class Filtered:
    reasons: dict[str, str]
    """By the id of each clip that is left out."""
    notes: list[str]


def apply_filters(project: Project, recipe: Recipe) -> Filtered:
    if recipe.min_frames == 1 and not recipe.only and not recipe.without:
        return Filtered({}, [])
    sql = "SELECT clip_id, n_frames FROM stored_clips WHERE dataset IN ?"
    clips = query(project, sql, [recipe.datasets]).to_pandas()
    short = clips["clip_id"][clips["n_frames"] < recipe.min_frames]
    reasons, notes = dict.fromkeys(short, f"the clip has fewer than {recipe.min_frames} frames"), []
    if not recipe.only and not recipe.without:
        return Filtered(reasons, [])

    names = [column.lower() for column in (*recipe.only, *recipe.without)]
    facts = query(project, f"FROM ({_FACTS}) WHERE name IN $2", [recipe.datasets, names]).to_pandas()
    for keeps, columns in ((True, recipe.only), (False, recipe.without)):
        for column, values in columns.items():
            known = facts[facts["name"] == column.lower()]
            if known.empty:
                lack = f"No clip or subject has a column {column}"
                if keeps:
                    offered = query(project, f"SELECT DISTINCT name FROM ({_FACTS})", [recipe.datasets])
                    raise CuratorError(f"{lack}. Filter by one of: {_some(offered['name'].to_pandas())}.")
                notes.append(f"{lack}, so that filter left nothing out.")
            matching = set()
            for value in values:
                found = known["clip_id"][_matches(known["value"], value, column)]
                if found.empty and (keeps or column.lower() == SUBJECT):
                    raise CuratorError(
                        f"No clip has the {column} {value}. There are: {_some(known['value'])}."
                    )
                matching.update(found)
            dropped = set(clips["clip_id"]) - matching if keeps else matching
            reasons = dict.fromkeys(dropped, f"its {column} was filtered out") | reasons
    return Filtered(reasons, notes)


def filter_choices(project: Project, datasets: Sequence[str]) -> list[str]:
    """`COLUMN=VALUE` for what these datasets hold, columns with few values first."""
    sql = f"""SELECT name || '=' || value AS choice FROM (SELECT DISTINCT name, value FROM ({_FACTS}))
              WHERE value <> '' ORDER BY count(*) OVER (PARTITION BY name), name, value LIMIT $2"""
    return [row["choice"] for row in query_rows(project, sql, [datasets, MOST_OFFERED])] if datasets else []


def _matches(values: pd.Series, wanted: str, column: str) -> pd.Series:
    """Whatever the letter case. A subject needs no dataset before it, and `18..30` is a range of numbers."""
    lowered, wanted = values.str.lower(), wanted.lower()
    if column.lower() == SUBJECT:
        return (lowered == wanted) | (lowered.str.replace(r"^[^/]*/", "", regex=True) == wanted)
    ends = pd.to_numeric(wanted.split(".."), errors="coerce")
    if len(ends) == 2 and not pd.isna(ends).any():
        return pd.to_numeric(values, errors="coerce").between(*ends)
    return lowered == wanted


def _some(values: pd.Series) -> str:
    distinct = sorted(set(values.dropna()))
    return (", ".join(distinct[:MOST_NAMED]) or "none") + (" and more" if len(distinct) > MOST_NAMED else "")
