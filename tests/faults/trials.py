"""Each writing command, each thing that can befall it, and what must hold afterwards."""

import hashlib
import re
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from itertools import count

from curator.datasets.indexing import index_dataset
from curator.demo.layouts import write_jaffe
from curator.exchange.importing import import_marks
from curator.exchange.releasing import release_set
from curator.faces.tracking import track_datasets
from curator.project.database import query_rows
from curator.project.folder import Project
from curator.runs.store import all_runs
from curator.runs.study_store import all_studies
from curator.runs.training import train_run
from curator.sets.recipes import Recipe
from curator.sets.store import create_set, open_set
from tests.faults.commands import NO_FAULT, run, run_together

COMMANDS = {
    "index": "index {raw} --name again",
    "track": "track later --workers 1",
    "check": "check stills",
    "marks import": "marks import {given}/marks.csv --rater ben",
    "set create": "set create new --dataset stills --folds 2",
    "export": "export faces {out}/faces --size 32",
    "export to a zip": "export faces {out}/faces.zip --size 32",
    "export to an empty folder": "export faces {out} --size 32",
    "export to a file": "export faces {out}/faces.parquet --size 32",
    "release": "release faces {out}/release",
    "rebuild": "rebuild {given}/release.json",
    "train": "train faces",
    "study": "study leak faces --model linear",
    "remove set": "remove set spare --yes",
    "remove run": "remove run first --yes",
    "remove dataset": "remove dataset later --yes",
    "restore": "restore",
}
ALREADY_DONE = re.compile("exists|There is no .* called|Another command")
OUTCOME = [
    "SELECT clip_id, label, n_found FROM clips",
    "SELECT clip_id, rater, label FROM marks",
    "SELECT dataset, check_name, message FROM findings",
    "SELECT set_name, sample_id, label FROM samples",
    "FROM splits",
    "SELECT DISTINCT sample_id, split, predicted FROM predictions",
]


class Stage:
    """A tiny project with marks, sets and a run. Each trial gets a copy of it."""

    def __init__(self, folder):
        self.folder, self.raw = folder, folder / "raw"
        self._numbers, self._undisturbed = count(), {}
        write_jaffe(self.raw, people=4, labels=["neutral", "happiness"], takes=1, workers=1)
        write_jaffe(folder / "later", people=1, labels=["anger"], seed=1, workers=1)
        self.project = project = Project(folder / "project")
        index_dataset(project, self.raw, "stills")
        track_datasets(project, workers=1)
        rows = [f"{row['clip_id']},{row['label']}" for row in query_rows(project, "FROM clips")]
        (folder / "marks.csv").write_text("\n".join(["clip,label", *rows]))
        index_dataset(project, folder / "later")
        import_marks(project, folder / "marks.csv", rater="ana")
        import_marks(project, folder / "marks.csv", rater="not backed up")
        for name in ("faces", "spare", "released"):
            create_set(project, name, Recipe(datasets=["stills"], folds=2))
        release_set(project, "released", folder / "release.json")
        shutil.rmtree(project.path("set", "released"))
        train_run(project, "faces", name="first", options={"gradients": False})

    def trial(self, command, place=None):
        return Trial(self, command, (place or self.folder) / f"trial-{next(self._numbers)}")

    def undisturbed(self, command):
        """How it ended, its seconds, and its outcome."""
        if command not in self._undisturbed:
            trial, start = self.trial(command), time.monotonic()
            ended = trial.run()
            assert ended.status == 0, ended.said
            self._undisturbed[command] = ended, time.monotonic() - start, trial.outcome()
        return self._undisturbed[command]

    @contextmanager
    def unplugged(self, leaves_mount_point):
        away = {
            folder: folder.rename(folder.with_suffix(".away")) for folder in (self.raw, self.folder / "later")
        }
        try:
            for folder in away if leaves_mount_point else ():
                folder.mkdir()
            yield
        finally:
            for folder, moved in away.items():
                moved.replace(folder)


class Trial:
    def __init__(self, stage, command, folder):
        self.stage, self.command, self.folder, self.out = stage, command, folder, folder / "out"
        self.project = Project(shutil.copytree(stage.project.folder, folder / "project"))
        self.out.mkdir()
        places = {"raw": stage.raw, "given": stage.folder, "out": self.out}
        self.words = [word.format(**places) for word in COMMANDS[command].split()]
        self._events = self.events()

    def run(self, fault=NO_FAULT):
        return run(self.project, *self.words, fault=fault)

    def run_twice_at_once(self):
        return run_together(self.project, [self.words] * 2)

    def events(self):
        with closing(sqlite3.connect(self.project.folder / "events.sqlite")) as log:
            return set(log.execute("SELECT * FROM events"))

    def outcome(self):
        """It reads all that the project lists, so a half-written file would raise."""
        project = self.project
        return {
            "rows": [sorted(map(repr, query_rows(project, sql))) for sql in OUTCOME],
            "datasets": project.names("dataset"),
            "sets": {name: len(open_set(project, name).samples()) for name in project.names("set")},
            "states": {each.status().state for each in [*all_runs(project), *all_studies(project)]},
            "figures": {repr(study.figures()) for study in all_studies(project)},
            "out": {
                # An archive holds the time at which it was made.
                str(path.relative_to(self.out)): hashlib.sha256(path.read_bytes()).hexdigest()
                if path.suffix != ".zip"
                else path.stat().st_size
                for path in self.out.rglob("*")
                if path.is_file()
            },
        }

    def recovers_from(self, *endings, killed=False):
        """Nothing is lost, and the same command then gives what it would have given undisturbed."""
        for ended in endings:
            assert "Traceback" not in ended.said, ended.said
            assert ended.status in (0, 1, 2, *[-9] * killed), ended
        self.outcome()
        assert self._events <= self.events(), "a mark is gone"
        again = self.run()
        assert again.status == 0 or (again.status == 2 and ALREADY_DONE.search(again.said)), again.said
        outcome, (_, _, expected) = self.outcome(), self.stage.undisturbed(self.command)
        differing = [part for part in expected if outcome[part] != expected[part]]
        assert not differing, f"other {differing}, after: {again.said}"
        left = [str(path) for path in self.folder.rglob(".*") if path.name != ".locks"]
        left += map(str, self.folder.glob("project/cache/tmp*"))
        assert not left, f"left behind: {left}"
