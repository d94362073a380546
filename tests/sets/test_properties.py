"""What holds for any datasets and any recipe."""

from itertools import count

from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from curator.marks.corrections import merge_subjects
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.sets.recipes import Recipe
from tests.sets.made_up import planned, take_in

LABELS = st.sampled_from(["anger", "fear", "happiness"])
PEOPLE = st.lists(
    st.lists(st.tuples(LABELS, st.integers(0, 40)), min_size=2, max_size=4), min_size=3, max_size=6
)
"""Each person's stills: a label, and a number. Those with one label and one number under 4 are copies."""
RECIPES = st.builds(
    Recipe,
    datasets=st.just(["a", "b"]),
    merge=st.sampled_from([{}, {"fear": "surprise"}, {"fear": "anger"}]),
    without=st.sampled_from([{}, {"subject": ["a/p2"]}]),
    folds=st.sampled_from([None, 2, 3, "loso", "single"]),
    balance=st.sampled_from(["augment", "undersample", "weights", "none"]),
    augmentation=st.sampled_from([{}, {"scheme": "djstn-6"}]),
    seed=st.integers(0, 99),
)
NUMBERS = count()


@settings(max_examples=8, suppress_health_check=list(HealthCheck), phases=["generate"])
@given(st.tuples(PEOPLE, PEOPLE), st.lists(RECIPES, min_size=3, max_size=3, unique_by=repr))
def test_people_are_apart_tests_whole_training_level_and_the_seed_decides(tmp_path, datasets, recipes):
    folder = tmp_path / str(next(NUMBERS))
    project = Project(folder / "project")
    for name, people in zip("ab", datasets, strict=True):
        stills = {
            f"{label}/p{person}_{take}.png": f"{label} {number if number < 4 else (name, person, take)}"
            for person, shown in enumerate(people)
            for take, (label, number) in enumerate(shown)
        }
        take_in(project, folder / name, stills, pattern="{label}/{subject}_*.png")
    merge_subjects(project, "a/p0", "b/p1", "ann")

    for recipe in recipes:
        try:
            plan = planned(project, recipe)
        except CuratorError:
            reject()
        about = {
            s.sample_id: (s.subject.replace("b/p1", "a/p0"), s.footage.content_hash, s.label)
            for s in plan.samples
        }
        rows = plan.splits.copy()
        rows[["person", "content", "label"]] = [about[sample_id] for sample_id in rows["sample_id"]]
        for _, split in rows.groupby("split"):
            assert split.groupby("person")["part"].nunique().max() == 1
            assert split.groupby("content")["part"].nunique().max() == 1
            test, train = (split[split["part"] == part] for part in ("test", "train"))
            theirs = [sample_id for sample_id, (person, *_) in about.items() if person in set(test["person"])]
            assert theirs and sorted(test["sample_id"]) == sorted(theirs)
            assert not split[split["part"] != "train"]["variant"].any()
            if recipe.balance in ("augment", "undersample"):
                assert train.groupby("label").size().nunique() == 1
                assert (train["variant"] > 0).groupby(train["label"]).mean().nunique() == 1
        tested = rows[rows["part"] == "test"]["sample_id"]
        assert tested.is_unique and (len(tested) < len(about)) == (recipe.folds == "single")
    assert planned(project, recipe).splits.equals(plan.splits)
