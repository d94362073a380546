"""`1/` is a project of synthetic faces, as format 1 wrote it. It is never written again."""

import shutil
from pathlib import Path

import pytest

from curator.marks.accounts import Account, Episode
from curator.marks.saving import save_account
from curator.project.database import query, query_rows
from curator.project.folder import Project
from curator.runs.results import run_results
from curator.runs.saved import final_model
from curator.runs.store import open_run
from curator.runs.study_store import open_study
from curator.sets.store import open_set

ROWS = {"clips": 7, "subjects": 3, "frames": 86, "faces": 86, "suggestions": 7, "events": 3, "marks": 2}
ROWS |= {"decisions": 6, "findings": 2, "samples": 6, "splits": 16, "predictions": 6}


@pytest.fixture
def old(tmp_path):
    return Project(shutil.copytree(Path(__file__).with_name("1"), tmp_path / "old"))


def test_a_project_in_format_1_opens_whole(old):
    assert {view: query(old, f"FROM {view}").num_rows for view in ROWS} == ROWS
    decided = "SELECT label, peak_frame, frames_source FROM decisions WHERE clip_id = 'ck/S005_001'"
    assert query_rows(old, decided) == [{"label": "happiness", "peak_frame": 5, "frames_source": "raters"}]
    assert query_rows(old, "SELECT clip_id FROM clips WHERE excluded") == [{"clip_id": "ck/S005_003"}]

    faces = open_set(old, "faces")
    uses = set(faces.splits()[["sample_id", "variant"]].itertuples(index=False, name=None))
    assert len(faces.samples()) == 6 and uses <= set(faces.variants())
    assert run_results(old, "faces-linear").accuracy == 5 / 6
    assert final_model(open_run(old, "faces-linear")).about.labels == ["happiness", "surprise"]
    assert len(open_study(old, "faces-leak").figures()) == 2


def test_it_takes_new_marks(old):
    save_account(old, "ck/S008_001", "rater-1", Account(episodes=[Episode(episode_id="1", peak_frame=9)]))
    assert query(old, "FROM marks").num_rows == 3
