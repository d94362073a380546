import json
import os
import subprocess
import sys

import pytest

from curator.project.database import query
from curator.sets.recipes import Recipe
from curator.sets.store import create_set


def test_set_export_train_and_results_each_print_one_json_document(curator, tracked, tmp_path):
    def document(*words):
        return json.loads(curator(tracked, *words, "--json").stdout)

    made = document("set", "create", "s", "--dataset", "jaffe", "--labels", "Happy, ANG", "--folds", "LOSO")
    assert (made["samples"], made["folds"]) == ({"anger": 8, "happiness": 8}, 4)
    assert document("export", "s", "out")["images"] == len(list(tmp_path.glob("out/*/*/*.png")))
    trained = document("train", "s", "--name", "r")
    assert 0 <= trained["accuracy"] <= 1 and 0 <= trained["macro_f1"] <= 1
    assert document("results", "r", "r") == [trained, trained]
    assert document("sql", "SELECT run, sum(1) AS n FROM predictions GROUP BY run") == [{"run": "r", "n": 16}]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["set", "create", "s", "--dataset", "jaffe", "--folds", "many"], "or loso"),
        (["train", "s", "--option", "epochs"], "NAME=VALUE"),
        (["results", "r"], "no run called 'r'"),
        (["sql", "FROM nowhere"], "nowhere"),
        (["sql", "COPY clips TO 'out.csv'"], "read-only"),
        (["sql", "SELECT 1; DELETE FROM events"], "read-only"),
    ],
)
def test_bad_input_gets_status_2_and_a_message_and_writes_nothing(curator, tracked, tmp_path, words, message):
    done = curator(tracked, *words, status=2)
    assert message in done.stderr and done.stdout == ""
    assert list(tmp_path.iterdir()) == [tracked.folder]


@pytest.mark.parametrize(("answer", "status", "left"), [("y\n", 0, []), ("n\n", 0, ["s"]), ("", 2, ["s"])])
def test_remove_asks_first(curator, tracked, answer, status, left):
    create_set(tracked, "s", Recipe(datasets=["jaffe"]))
    curator(tracked, "remove", "set", "s", input=answer, status=status)
    assert tracked.names("set") == left


def test_help_indexing_and_marking_never_import_torch(curator, project, drawn):
    listing_imports = {"env": os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}}
    marking = (
        "import sys; from curator.marks.saving import *;"
        "save_account(Project(sys.argv[1]), sys.argv[2], 'ann', Account(status='unusable'))"
    )
    runs = [curator(project, *words, **listing_imports) for words in (["--help"], ["index", drawn / "jaffe"])]
    command = [
        sys.executable,
        "-c",
        marking,
        project.folder,
        query(project, "FROM clips")["clip_id"][0].as_py(),
    ]
    runs.append(subprocess.run(command, capture_output=True, text=True, check=True, **listing_imports))
    for done in runs:
        imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
        assert "curator" in imported and "torch" not in imported
