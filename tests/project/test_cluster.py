"""A real Dask scheduler and two worker processes, on loopback."""

import os
import shutil
import socket
import sys
import time

import distributed
import psutil
import pytest

from curator.datasets.indexing import index_dataset
from curator.faces.tracking import track_datasets
from curator.jobs import SCHEDULER_VARIABLE, start_job
from curator.project import cluster as cluster_module
from curator.project.database import query
from curator.project.errors import CuratorError
from curator.project.executor import Processes
from curator.project.folder import Project
from curator.runs.store import open_run
from curator.runs.studies import run_study
from curator.runs.training import train_run
from curator.sets.recipes import Recipe
from curator.sets.store import create_set


def start_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=None,
    )


@pytest.fixture(scope="module")
def cluster():
    with start_cluster(2) as started:
        yield started


def tasks_done(cluster):
    return cluster.scheduler.n_tasks


def rows(project, view):
    return query(project, f"FROM {view} ORDER BY ALL").to_pylist()


def test_indexing_and_tracking_equal_the_local_run_though_a_worker_is_killed(cluster, drawn, project):
    address, killed = cluster.scheduler_address, []

    def kill_a_busy_worker(stage, done, total):
        busy = [worker for worker in list(cluster.scheduler.workers.values()) if worker.processing]
        if done and busy and not killed:
            killed.append(busy[0].pid)
            psutil.Process(busy[0].pid).kill()

    for name in ("mmi", "jaffe"):
        before = tasks_done(cluster)
        index_dataset(project, drawn / name, scheduler=address)
        assert tasks_done(cluster) > before
    track_datasets(project, scheduler=address, progress=kill_a_busy_worker)
    assert killed
    for view in ("stored_clips", "stored_tracks", "findings"):
        assert rows(project, view) == rows(Project(drawn / "project"), view)


def test_training_and_a_study_equal_the_local_ones(cluster, tracked, tmp_path):
    create_set(tracked, "s", Recipe(datasets=["jaffe"], labels=["happiness", "surprise"], folds=2))
    local = Project(shutil.copytree(tracked.folder, tmp_path / "local"))
    outputs, before = [], tasks_done(cluster)
    for project, scheduler in ((local, None), (tracked, cluster.scheduler_address)):
        train_run(project, "s", name="r", scheduler=scheduler)
        study = run_study(project, "leak", ["s"], scheduler=scheduler)
        weights = open_run(project, "r").weights_file("final").stat().st_size
        outputs.append((rows(project, "predictions"), study.figures(), weights))
    assert outputs[0] == outputs[1]
    assert tasks_done(cluster) - before == 3 + 2 * 2


def test_a_servers_jobs_go_to_its_cluster(cluster, drawn, project, monkeypatch):
    monkeypatch.setenv(SCHEDULER_VARIABLE, cluster.scheduler_address)
    before, job = tasks_done(cluster), start_job(project, "index", path=drawn / "jaffe")
    while job.current_status().state == "running":
        time.sleep(0.05)
    assert job.current_status().state == "done" and tasks_done(cluster) > before


@pytest.mark.parametrize(
    ("work", "task", "shared", "error", "message"),
    [
        (int, "one", [], ValueError, "one"),
        (abs, 1, ["elsewhere"], CuratorError, "cannot see .*elsewhere"),
        (__import__, "not_installed_there", [], CuratorError, "same environment"),
    ],
)
def test_a_workers_trouble_reaches_the_caller(cluster, tmp_path, work, task, shared, error, message):
    with Processes(scheduler=cluster.scheduler_address) as processes, pytest.raises(error, match=message):
        list(processes.run(work, [task], [tmp_path / name for name in shared]))


def test_a_task_that_ends_every_worker_gives_one_message(cluster, monkeypatch):
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", 0)
    with (
        Processes(scheduler=cluster.scheduler_address) as processes,
        pytest.raises(CuratorError, match="memory"),
    ):
        list(processes.run(os._exit, [1]))


def test_work_waits_for_a_worker_and_ends_when_the_scheduler_is_lost(caplog):
    with start_cluster(0) as empty, Processes(scheduler=empty.scheduler_address) as processes:

        def tasks():
            yield 1
            empty.close()

        with pytest.raises(CuratorError, match="was lost"):
            list(processes.run(abs, tasks()))
    assert "no workers yet" in caplog.text


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "smoke://127.0.0.1:{port}", "127.0.0.1:port"])
def test_an_address_where_nobody_answers_is_refused(tracked, monkeypatch, address):
    monkeypatch.setattr(cluster_module, "CONNECT_WITHIN_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(CuratorError, match="No Dask scheduler answers"):
            track_datasets(tracked, scheduler=address.format(port=deaf.getsockname()[1]))


def test_without_the_extra_the_message_says_how_to_install_it(tracked, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "curator.project.cluster")
    with pytest.raises(CuratorError, match=r"fer-curator\[cluster\]"):
        track_datasets(tracked, scheduler="tcp://127.0.0.1:0")
