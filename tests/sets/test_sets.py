import re
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

from curator.datasets.indexing import index_dataset
from curator.faces.tracking import track_datasets
from curator.marks.accounts import Account, Episode
from curator.marks.corrections import exclude_clips, merge_subjects
from curator.marks.saving import save_account
from curator.project.database import query
from curator.project.errors import CuratorError
from curator.sets.planning import plan_set
from curator.sets.recipes import Recipe, make_recipe
from curator.sets.rendering import render
from curator.sets.samples import samples_from_arrow
from curator.sets.selection import select_samples
from curator.sets.store import create_set, open_set
from curator.sets.variants import Variant
from fer_models.inputs import Window

JAFFE = Recipe(datasets=["jaffe"])
CLIP = "mmi/S005-002"
"""Labelled, with no frames of the dataset's own."""


def uses(project, name):
    sql = "FROM splits JOIN samples USING (set_name, sample_id) WHERE set_name = ? ORDER BY ALL"
    return query(project, sql, [name]).to_pandas()


def mark(project, *episodes, clip=CLIP, status="done"):
    episodes = [Episode(episode_id=str(n), **episode) for n, episode in enumerate(episodes)]
    save_account(project, clip, "ann", Account(status=status, episodes=episodes))


def samples_of(project, **choices):
    tables = []
    select_samples(project, Recipe(datasets=["mmi"], **choices), tables.append)
    samples = samples_from_arrow(pa.concat_tables(tables), {"mmi": Path()}) if tables else []
    return [sample for sample in samples if sample.clip_id == CLIP]


@pytest.fixture
def stills(drawn, tmp_path):
    """`LABEL/SUBJECT_1.tiff`, for three people and two labels."""
    for subject in ("KA", "NA", "KL"):
        for code, label in (("HA", "happy"), ("SU", "surprise")):
            (tmp_path / "raw" / label).mkdir(parents=True, exist_ok=True)
            shutil.copy(
                next(drawn.glob(f"jaffe/{subject}.{code}1.*")), tmp_path / f"raw/{label}/{subject}_1.tiff"
            )
    return tmp_path / "raw"


def take_in(project, root, pattern="{label}/{subject}_*.tiff"):
    index_dataset(project, root, "raw", pattern=pattern)
    track_datasets(project, workers=1)


def test_people_are_apart_tests_are_whole_and_training_is_level(tracked):
    made = create_set(tracked, "s", Recipe(datasets=["jaffe", "mmi"], accept_suggestions=True))
    rows = uses(tracked, "s")
    assert (made.summary.folds, made.summary.people) == (8, 8)
    assert rows.groupby(["split", "subject"])["part"].nunique().max() == 1
    assert not rows.query("part != 'train'")["variant"].any()
    assert sorted(rows.query("part == 'test'")["sample_id"]) == sorted(s.sample_id for s in made.samples())
    training = rows.query("part == 'train'").assign(original=lambda part: part["variant"] == 0)
    assert training.groupby(["split", "label", "original"]).size().groupby("split").nunique().max() == 1
    assert "mmi has no neutral" in made.summary.notes[0]


def test_merged_subjects_stay_together(tracked):
    merge_subjects(tracked, "jaffe/KA", "jaffe/NA", "ann")
    assert create_set(tracked, "s", JAFFE).summary.folds == 3
    pair = uses(tracked, "s").query("subject in ('jaffe/KA', 'jaffe/NA')")
    assert pair.groupby("split")["part"].nunique().max() == 1


def test_subjects_who_share_a_file_stay_together_even_if_its_label_is_not_asked_for(project, stills):
    (stills / "fear").mkdir()
    shutil.copy(stills / "happy/KA_1.tiff", stills / "fear/NA_1.tiff")
    take_in(project, stills)
    recipe = Recipe(datasets=["raw"], labels=["happy", "surprise"])
    assert plan_set(project, recipe).summary.people == 2
    exclude_clips(project, ["raw/fear/NA_1"], "ann")
    assert plan_set(project, recipe).summary.people == 3


def test_the_seed_alone_decides_the_splits_and_variants(tracked):
    first, again, other = (
        create_set(tracked, name, Recipe(datasets=["jaffe"], seed=seed))
        for name, seed in (("first", 1), ("again", 1), ("other", 2))
    )
    assert first.splits().assign(set_name="").equals(again.splits().assign(set_name=""))
    assert first.variants() == again.variants() != other.variants()


def test_a_set_never_changes(tracked):
    made = create_set(tracked, "s", JAFFE)
    before, sample = uses(tracked, "s"), made.samples()[0]
    mark(tracked, {"label": "fear"}, clip=sample.clip_id)
    exclude_clips(tracked, [made.samples()[1].clip_id], "ann")
    with pytest.raises(CuratorError, match="never changes"):
        create_set(tracked, "s", JAFFE)
    assert uses(tracked, "s").equals(before)
    later = create_set(tracked, "later", JAFFE)
    assert later.samples()[0].label == "fear"
    assert later.summary.left_out == {"the clip is excluded": 1}


def test_a_suggestion_counts_only_when_asked_for_and_never_over_a_mark(tracked):
    assert samples_of(tracked) == []
    (suggested,) = samples_of(tracked, accept_suggestions=True)
    assert suggested.frames_source == "suggestion"
    mark(tracked, {"neutral_frame": 39})
    (mixed,) = samples_of(tracked, accept_suggestions=True)
    assert (mixed.neutral_frame, mixed.peak_frame) == (39, suggested.peak_frame)
    mark(tracked, {"neutral_frame": 1, "peak_frame": 17})
    (marked,) = samples_of(tracked, accept_suggestions=True)
    assert (marked.frames_source, marked.neutral_frame, marked.peak_frame) == ("raters", 1, 17)


def test_one_suggestion_does_not_serve_two_episodes(tracked):
    mark(tracked, *({"label": label, "onset_frame": n} for label, n in (("fear", 1), ("anger", 10))))
    assert samples_of(tracked, accept_suggestions=True) == []


def test_a_draft_gives_no_sample(tracked):
    mark(tracked, {"peak_frame": 17}, status="draft")
    assert samples_of(tracked) == []


def test_a_neutral_clip_gives_its_middle_but_a_neutral_episode_its_own_frame(tracked):
    mark(tracked, {"label": "neutral", "peak_frame": 3})
    (sample,) = samples_of(tracked)
    assert (sample.peak_frame, sample.neutral_frame) == (sample.footage.n_frames // 2, 0)
    mark(tracked, {"label": "neutral", "peak_frame": 3}, {"label": "surprise", "peak_frame": 22})
    assert [(s.label, s.peak_frame) for s in samples_of(tracked)] == [("neutral", 3), ("surprise", 22)]


def test_neutral_is_cut_once_a_clip_and_only_when_named(tracked):
    mark(tracked, *({"label": "surprise", "neutral_frame": 1, "peak_frame": peak} for peak in (20, 26)))
    assert [sample.label for sample in samples_of(tracked)] == ["surprise"] * 2
    (cut,) = samples_of(tracked, labels=["neutral", "anger"])
    assert (cut.label, cut.label_source, cut.peak_frame) == ("neutral", "neutral-cut", 1)
    assert cut.neutral_frame > 30


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"folds": 5}, "5 folds need as many people, and there are 4"),
        ({"folds": "1"}, "a number from 2, or loso"),
        ({"labels": ["anger", "fear"]}, "No sample has the label fear"),
        ({"labels": ["anger"]}, "needs two labels"),
        ({"datasets": ["ck"]}, "no dataset called 'ck'"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_recipe_that_cannot_work_is_refused_and_leaves_nothing(tracked, choices, message):
    with pytest.raises(CuratorError, match=message):
        create_set(tracked, "s", make_recipe(**{"datasets": ["jaffe"]} | choices))
    assert tracked.names("set") == []


def test_an_untracked_dataset_is_refused_even_beside_a_tracked_one(tracked, stills):
    index_dataset(tracked, stills, pattern="{label}/{subject}_*.tiff")
    with pytest.raises(CuratorError, match=r"raw is not tracked.*curator track"):
        plan_set(tracked, Recipe(datasets=["jaffe", "raw"]))


def test_one_person_is_refused_before_tracking_is_asked_for(project, stills):
    index_dataset(project, stills, pattern="{label}/KA_{subject}.tiff")
    with pytest.raises(CuratorError, match=r"one person \(raw/1\)"):
        plan_set(project, Recipe(datasets=["raw"]))


def test_people_merged_into_one_are_refused(tracked):
    for other in ("NA", "KL", "KM"):
        merge_subjects(tracked, "jaffe/KA", f"jaffe/{other}", "ann")
    with pytest.raises(CuratorError, match="one person"):
        plan_set(tracked, JAFFE)


def test_clips_without_subjects_are_refused_with_a_pattern_that_works(project, stills):
    take_in(project, stills, pattern=None)
    with pytest.raises(CuratorError, match="--no-subjects") as refusal:
        plan_set(project, Recipe(datasets=["raw"]))
    assert "share people" in plan_set(project, Recipe(datasets=["raw"], no_subjects=True)).summary.notes[-1]
    take_in(project, stills, re.search(r'curator index .* --pattern "(.*)"', str(refusal.value))[1])
    assert plan_set(project, Recipe(datasets=["raw"])).summary.people == 3


def test_no_pattern_is_offered_that_makes_each_file_a_person(project, stills):
    for number, file in enumerate(sorted(stills.glob("*/*"))):
        file.rename(file.with_stem(f"img_{7 * number}"))
    take_in(project, stills, pattern=None)
    with pytest.raises(CuratorError, match="in the manner of"):
        plan_set(project, Recipe(datasets=["raw"]))


def test_no_pattern_is_offered_that_takes_the_labels_for_people(project, stills):
    for usual, own in (("happy", "calm"), ("surprise", "pain")):
        (stills / usual).rename(stills / own)
    take_in(project, stills, "{label}/*.tiff")
    with pytest.raises(CuratorError, match=r'--pattern "\{label\}/'):
        plan_set(project, Recipe(datasets=["raw"]))


def test_a_set_follows_a_renamed_file_and_refuses_a_changed_one(project, stills):
    take_in(project, stills)
    create_set(project, "s", Recipe(datasets=["raw"]))
    renamed = (stills / "happy/KA_1.tiff").rename(stills / "happy/KA_2.tiff")
    index_dataset(project, stills)
    render(open_set(project, "s").samples()[0], [Variant()], Window(32))
    shutil.copy(stills / "surprise/KA_1.tiff", renamed)
    with pytest.raises(CuratorError, match=r"KA_2.tiff has changed.*make a new set"):
        render(open_set(project, "s").samples()[0], [Variant()], Window(32))
