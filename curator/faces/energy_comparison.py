"""The energies of datasets side by side. A large dataset may be measured by a sample."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from curator.faces.energy import Energy, measure_energy
from curator.project.database import narrowed_to_keys, query, query_rows
from curator.project.folder import Project
from curator.project.labels import NEUTRAL, canonical_label
from fer_models.energy import Formula

Formulas = Formula | Literal["both"]

SAMPLED_CLIPS, SAMPLED_A_PERSON, SAMPLED_NEUTRALS = 2_000, 40, 4

# People at random, and clips of each. A still is measured against its person's neutrals, so some of those come too.
_SAMPLE = f"""
WITH own AS NOT MATERIALIZED (
    SELECT key, hash(coalesce(subject, clip_id)) AS person,
           coalesce(list_contains(decided_labels, '{NEUTRAL}'), false) AS is_neutral,
           $label IS NULL OR coalesce(list_contains(decided_labels, $label), false) AS is_wanted
    FROM folded.clip_states WHERE dataset = $dataset
), people AS (
    SELECT person, sum(least(count(*), $a_person)) OVER (ORDER BY person) AS so_far
    FROM own WHERE is_wanted AND NOT is_neutral GROUP BY person QUALIFY so_far <= $clips
)
SELECT key FROM own SEMI JOIN people USING (person) WHERE is_wanted OR is_neutral
QUALIFY row_number() OVER (PARTITION BY person, is_neutral ORDER BY key)
        <= if(is_neutral, {SAMPLED_NEUTRALS}, $a_person)
"""


def sample_energy(
    project: Project, dataset: str, formula: Formula, *, label: str | None, accept_suggestions: bool
) -> Energy:
    """Of a small dataset whole, and of a large one by a sample, which is the same each time."""
    measure = partial(
        measure_energy, project, dataset, formula, label=label, accept_suggestions=accept_suggestions
    )
    if is_large(project, dataset):
        sizes = {"clips": SAMPLED_CLIPS, "a_person": SAMPLED_A_PERSON}
        sample = query(project, _SAMPLE, {"dataset": dataset, "label": canonical_label(label), **sizes})
        with narrowed_to_keys(sample["key"].to_pylist()):
            return replace(measure(), is_sampled=True)
    return measure()


def is_large(project: Project, dataset: str) -> bool:
    (row,) = query_rows(project, "SELECT count(*) AS clips FROM clips WHERE dataset = ?", [dataset])
    return bool(row["clips"] > SAMPLED_CLIPS)


def compare_energies(
    project: Project,
    datasets: Sequence[str],
    formula: Formulas,
    label: str | None,
    accept_suggestions: bool,
    *,
    sampled: bool = False,
) -> list[Energy]:
    """Every dataset by every formula asked for."""
    measure = sample_energy if sampled else measure_energy
    return [
        measure(project, dataset, one, label=label, accept_suggestions=accept_suggestions)
        for one in formulas_for(formula)
        for dataset in datasets
    ]


def formulas_for(choice: Formulas) -> list[Formula]:
    return ["distance", "paper"] if choice == "both" else [choice]
