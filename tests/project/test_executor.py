import os
from contextlib import closing
from itertools import count

import pytest

from curator.project.errors import CuratorError
from curator.project.executor import TASKS_AHEAD_PER_WORKER, in_processes, in_threads

each_executor = pytest.mark.parametrize(
    ("run", "workers"), [(in_threads, 2), (in_processes, 1), (in_processes, 2)]
)


@each_executor
def test_every_task_is_done_once(run, workers):
    assert sorted(run(abs, range(0, -30, -1), workers)) == list(range(30))


@each_executor
def test_tasks_are_taken_only_as_they_are_needed(run, workers):
    tasks = count()
    with closing(run(abs, tasks, workers)) as results:
        next(results)
    assert next(tasks) <= 2 * workers * TASKS_AHEAD_PER_WORKER


@each_executor
def test_a_tasks_error_reaches_the_caller(run, workers):
    with pytest.raises(ValueError, match="one"):
        list(run(int, ["0", "one"], workers))


def test_a_worker_that_dies_gives_one_message():
    with pytest.raises(CuratorError, match="fewer --workers"):
        list(in_processes(os._exit, [1], 2))
