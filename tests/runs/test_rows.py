from dataclasses import replace

import pandas as pd
import pytest

from curator.runs.rows import FINAL, rows_for
from curator.sets.random_access import VariantsByRow
from curator.sets.recipes import Recipe
from curator.sets.store import create_set
from curator.sets.variants import draw_variant


@pytest.mark.parametrize("joins", [False, True])
def test_each_row_of_a_split_leads_to_its_own_sample_and_variant(tracked, joins):
    made = create_set(tracked, "s", Recipe(datasets=["jaffe"], folds=2))
    rows = rows_for(made, leaky=False, joins=joins)
    assert list(rows.splits) == [0, 1, FINAL] and not rows.uses.duplicated().any()
    for split in (0, 1):
        coded = rows.splits[split].query("part != 'join'")
        uses = rows.uses.take(coded["row"])
        named = zip(
            coded["part"], rows.roster["sample_id"].take(uses["sample"]), uses["variant"], strict=True
        )
        assert (
            list(map(list, named)) == made.splits(split)[["part", "sample_id", "variant"]].to_numpy().tolist()
        )


def test_a_row_gets_its_stored_variant_or_else_the_one_that_the_recipe_draws(tracked):
    made = create_set(tracked, "s", Recipe(datasets=["jaffe"], folds=2))
    stored = made.variants()
    first = next(use for use in stored if use[1])
    uses = [first, (first[0], 999), *reversed(stored), first]
    reseeded = replace(made, recipe=made.recipe.model_copy(update={"seed": 7}))
    variants = VariantsByRow(reseeded, pd.DataFrame(uses, columns=["sample_id", "variant"]))
    assert [variants[row] for row in range(len(uses))] == [stored.get(u) or draw_variant(7, *u) for u in uses]
