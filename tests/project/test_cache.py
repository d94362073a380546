import os
import subprocess
import sys
import threading
import time

import pytest

from curator.media.frames import read_frame
from curator.media.pictures import as_jpeg
from curator.media.previews import preview_pack
from curator.project.cache import DEFAULT_GB, LIMIT_VARIABLE, cache_limit, in_use, trim_cache
from curator.project.clips import select_clips
from curator.project.records import View
from curator.runs.training import train_run
from curator.sets.recipes import Recipe
from curator.sets.store import create_set

INPUTS = "sets/s/inputs/key"


@pytest.fixture
def limit(monkeypatch):
    return lambda size: monkeypatch.setenv(LIMIT_VARIABLE, str(size / 1e9))


def fill(project, hours_ago):
    """Files of 1,000 bytes."""
    for name, hours in hours_ago.items():
        (path := project.cache / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(1000))
        for each in (path, path.parent):
            os.utime(each, (time.time() - 3600 * hours,) * 2)


def kept(project):
    return {path.relative_to(project.cache).as_posix() for path in project.cache.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("size", "left"), [(5000, 5), (4900, 4), (3500, 2), (1500, 1), (0, 0)])
def test_what_was_used_longest_ago_goes_first_and_inputs_go_whole(project, limit, size, left):
    hours = {
        "previews/new": 1,
        "sets/s/networks/key/a": 2,
        f"{INPUTS}/a": 3,
        f"{INPUTS}/b": 99,
        "downloads/a": 30,
    }
    fill(project, hours)
    limit(size)
    trim_cache(project)
    assert kept(project) == set(list(hours)[:left])


def test_what_may_be_in_use_without_saying_so_stays_for_a_day(project, limit):
    recent = ["downloads/a.zip", "uploads/one/a.csv", "sets/s/inputs/.a.partial/a.npy", "tmp1/ck"]
    old = ["downloads/b.zip", "uploads/two/a.csv", "sets/s/inputs/.b.partial/a.npy", "previews/hash-0/a"]
    fill(project, dict.fromkeys(recent, 23) | dict.fromkeys([*old, "queries/spilled"], 25))
    limit(0)
    trim_cache(project)
    assert kept(project) == {*recent, "queries/spilled"}


def test_an_entry_stays_until_its_last_user_ends_or_is_killed(project, limit):
    fill(project, {f"{INPUTS}/a": 99})
    limit(0)
    script = (
        "import sys; from curator.project.cache import Project, in_use; project = Project(sys.argv[1])\n"
        "with in_use(project, project.cache / sys.argv[2]): print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, project.folder, INPUTS]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        with in_use(project, project.cache / INPUTS):
            other.stdout.readline()
        trim_cache(project)
        assert kept(project)
        other.kill()
    trim_cache(project)
    assert not kept(project)


def test_nothing_is_deleted_through_a_link(project, limit, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "precious").write_text("kept")
    (project.cache / "sets").mkdir(parents=True)
    for name in ("previews", "sets/s"):
        (project.cache / name).symlink_to(outside)
    limit(0)
    trim_cache(project)
    assert (outside / "precious").exists()


@pytest.mark.parametrize("text", ["lots", "-1", "nan"])
def test_a_limit_that_is_no_size_gives_a_warning_and_the_default(monkeypatch, caplog, text):
    monkeypatch.setenv(LIMIT_VARIABLE, text)
    assert cache_limit() == DEFAULT_GB * 1e9 and LIMIT_VARIABLE in caplog.text


def test_previews_keep_to_the_limit_and_one_seen_again_stays(tracked, limit):
    def show(clip):
        before = set(threading.enumerate())
        preview_pack(tracked, clip.footage, View(), [0])
        for trimming in set(threading.enumerate()) - before:
            trimming.join()

    first, *others = select_clips(tracked, "dataset = 'jaffe'", [])
    limit(room := 4 * len(as_jpeg(read_frame(first.footage, View(), 0))))
    show(first)
    (favourite,) = kept(tracked)
    for clip in others:
        show(first)
        show(clip)
        assert favourite in kept(tracked)
    assert sum((tracked.cache / name).stat().st_size for name in kept(tracked)) <= room


def test_a_preview_is_right_though_its_file_is_damaged_or_cannot_be_written(tracked):
    clip, *_ = select_clips(tracked, "dataset = 'jaffe'", [])
    sound = preview_pack(tracked, clip.footage, View(), [0])
    (file,) = tracked.cache.glob("previews/*")
    for content in (b"", bytes(len(sound)), file.read_bytes()[:-1]):
        file.write_bytes(content)
        assert preview_pack(tracked, clip.footage, View(), [0]) == sound
    file.unlink()
    file.mkdir()
    assert preview_pack(tracked, clip.footage, View(), [0]) == sound


def test_a_run_keeps_what_it_uses_in_a_cache_with_no_room(tracked, limit):
    create_set(tracked, "s", Recipe(datasets=["jaffe"], labels=["happiness", "surprise"], folds=2))
    fill(tracked, {"previews/old": 1})
    limit(0)
    run = train_run(tracked, "s", progress=lambda *report: trim_cache(tracked))
    assert run.weights_file("final").exists() and "previews/old" not in kept(tracked)
    trim_cache(tracked)
    assert not [name for name in kept(tracked) if name.startswith("sets/")]
