"""Marks under load and under faults: `python -m benchmarks.saving`."""

import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import BrowserContext

from benchmarks.measuring import chromium, scratch, show, spread
from curator.datasets.indexing import index_dataset
from curator.demo.layouts import write_jaffe, write_mmi
from curator.faces.tracking import track_datasets
from curator.jobs import cancel_job, start_job
from curator.marks.protocol import change_protocol
from curator.project.folder import Project
from curator.sets.recipes import Recipe
from curator.sets.store import create_set
from tests.browser.storm import mark_through_a_storm
from tests.browser.tab import Tab
from tests.serving import Server

RATERS, CLIPS_EACH, MARKS_A_CLIP = 20, 12, 4
PAUSE_S = (0.3, 1.2)


def main() -> None:
    with scratch() as folder:
        project = Project(folder / "project")
        write_mmi(folder / "mmi", people=3)
        write_jaffe(folder / "jaffe", people=8)
        for name in ("mmi", "jaffe"):
            index_dataset(project, folder / name)
        track_datasets(project)
        with Server(project) as server:
            _storm(server)
            _crowd(server)


def _storm(server: Server) -> None:
    with chromium() as browser:

        def visit(link: str, profile: BrowserContext | None = None) -> Tab:
            page = (profile or browser.new_context()).new_page()
            page.goto(link)
            return Tab(page)

        pressed, logged, faults = mark_through_a_storm(
            server, visit, n_marks=1000, n_raters=4, marks_between_faults=50
        )
    made, kept = (sum(map(len, marks.values())) for marks in (pressed, logged))
    show(
        "Faults while 4 raters mark in Chromium",
        ", ".join(f"{count} {fault}" for fault, count in faults.items()),
    )
    show("Marks made, and in the log", f"{made:,} and {kept:,}; the same, in order: {pressed == logged}")


def _crowd(server: Server) -> None:
    project = server.project
    change_protocol(project, "owner", raters_per_clip=100)
    create_set(project, "stills", Recipe(datasets=["jaffe"]))
    training = start_job(project, "train", set_name="stills", model="jaffe-cnn", options={"epochs": 1000})
    while training.current_status().stage != "Training":
        time.sleep(0.2)
    with ThreadPoolExecutor(RATERS) as pool:
        delays = [delay for rater in pool.map(lambda n: _rate(server, n), range(RATERS)) for delay in rater]
    assert training.current_status().state == "running"
    cancel_job(training)
    show(f"Saving a mark, {RATERS} raters, during training", spread(delays))


def _rate(server: Server, number: int) -> list[float]:
    """Asks of the server what the player asks: a clip, its landmarks and frames, marks, then the queue."""
    name, rng, delays = f"crowd{number}", random.Random(number), []
    client = server.client(name)
    time.sleep(rng.uniform(0, MARKS_A_CLIP * PAUSE_S[1]))
    for _ in range(CLIPS_EACH):
        handle = client.get("/api/queue", params={"dataset": "mmi"}).json()["handles"][0]
        (brief,) = client.get("/api/clips", params={"clips": handle}).json()
        client.get(f"/api/clips/{handle}/landmarks")
        for start in range(0, len(brief["times"]), 32):
            client.get(
                f"/api/clips/{handle}/frames",
                params={"rotation": brief["view"]["rotation"], "start": start, "count": 32},
            )
        replaces = None
        for step in range(1, MARKS_A_CLIP + 1):
            time.sleep(rng.uniform(*PAUSE_S))
            account = {
                "status": "done" if step == MARKS_A_CLIP else "draft",
                "episodes": [{"episode_id": "e1", "peak_frame": 0}],
            }
            mark = {"id": uuid.uuid4().hex, "project": server.project.id, "rater": name, "clip": handle}
            sent = time.perf_counter()
            (receipt,) = client.post(
                "/api/marks", json=[mark | {"replaces": replaces, "account": account}]
            ).json()
            delays.append(1000 * (time.perf_counter() - sent))
            assert receipt["outcome"] == "saved"
            replaces = mark["id"]
    return delays


if __name__ == "__main__":
    main()
