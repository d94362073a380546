import pytest

from curator.runs.rows import FINAL, rows_for
from curator.sets.recipes import Recipe
from curator.sets.store import create_set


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
