import os
import subprocess
import sys
import time

import pytest

from curator.jobs import cancel_job, list_jobs, start_job
from curator.runs.store import open_run
from curator.sets.recipes import Recipe
from curator.sets.store import create_set


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


def ended(job):
    wait_until(lambda: job.current_status().state != "running")
    return job.current_status()


@pytest.fixture(autouse=True)
def _leave_no_job(project, tracked):
    yield
    for job in list_jobs(project) + list_jobs(tracked):
        cancel_job(job)


def test_a_job_outlives_the_process_that_started_it(project, drawn):
    script = (
        "import os, sys; from curator.jobs import Project, start_job;"
        "start_job(Project(sys.argv[1]), 'index', path=sys.argv[2]); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, project.folder, drawn / "jaffe"], check=True)
    (job,) = list_jobs(project, "index")
    assert ended(job).state == "done"
    assert project.names("dataset") == ["jaffe"] and list_jobs(project, "train") == []


def test_a_job_has_its_own_process_and_says_why_it_failed(project, tmp_path):
    status = ended(start_job(project, "index", path=tmp_path / "nowhere"))
    assert status.pid != os.getpid()
    assert status.state == "failed" and "nowhere does not exist" in status.error


def test_a_job_can_be_cancelled_as_it_starts(project, drawn):
    job = start_job(project, "index", path=drawn / "mmi")
    cancel_job(job)
    assert job.current_status().state == "cancelled" and job.status.process() is None


def test_a_killed_job_is_interrupted(project, drawn):
    job = start_job(project, "index", path=drawn / "mmi")
    job.status.process().kill()
    assert ended(job).state == "interrupted"


def test_training_waits_its_turn_and_cancelling_stops_the_process_and_the_run(tracked):
    create_set(tracked, "s", Recipe(datasets=["jaffe"]))
    job = start_job(tracked, "train", set_name="s", name="r", model="jaffe-cnn", options={"epochs": 10_000})
    behind = start_job(tracked, "study", study="leak", sets=["s"])
    wait_until(lambda: job.current_status().stage == "Training" or job.current_status().state != "running")
    wait_until(lambda: behind.current_status().stage != "Starting")
    assert behind.current_status().stage == "Waiting in the queue, behind 1"
    cancel_job(job)
    assert job.current_status().state == open_run(tracked, "r").status().state == "cancelled"
    assert job.status.process() is None
    assert ended(behind).state == "done"
