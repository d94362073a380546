"""Whole commands, from a raw folder to results: `python -m benchmarks.road`."""

import os
import time
from pathlib import Path

from benchmarks.measuring import chromium, scratch, show, timed_command
from curator.project.folder import Project
from curator.runs.results import run_results
from curator.web.navigation import PAGES
from tests.serving import Server


def main() -> None:
    with scratch() as folder:
        _london(Project(folder / "london"), folder / "export")
        _demo(Project(folder / "demo"))


def _london(project: Project, export: Path) -> None:
    london = Path(os.environ["CURATOR_TEST_DATA"]) / "london"
    steps: dict[str, list[object]] = {
        "index": ["index", london, "--pattern", "{label}/{subject}_*.jpg"],
        "track": ["track"],
        "set": ["set", "create", "london", "--dataset", "london"],
        "train": ["train", "london", "--name", "linear"],
    }
    seconds = {name: timed_command(project, *words) for name, words in steps.items()}
    parts = ", ".join(f"{name} {taken:.1f}" for name, taken in seconds.items())
    show("London set, raw folder to results", f"{sum(seconds.values()):.1f} s ({parts})")
    show("Its accuracy, people apart", f"{run_results(project, 'linear').accuracy:.1%}")
    show("Its export", f"{timed_command(project, 'export', 'london', export):.1f} s")
    show("curator --help", f"{timed_command(project, '--help'):.2f} s")


def _demo(project: Project) -> None:
    with chromium() as browser:
        page = browser.new_page()
        start = time.perf_counter()
        timed_command(project, "demo", "--no-serve")
        with Server(project) as server:
            page.goto(server.printed_link)
            page.get_by_text("Mark clips").first.wait_for()
            show("The demo, from nothing to its first page", f"{time.perf_counter() - start:.0f} s")
            taken = {}
            for title in [each.title for each in PAGES.values()][::-1]:
                start = time.perf_counter()
                page.get_by_role("banner").get_by_role("link", name=title, exact=True).click()
                drawn = page.get_by_role("heading", name=title, exact=True)
                (page.locator(".player[data-shows]") if title in ("Annotate", "Decide") else drawn).wait_for()
                page.locator('[data-test-script-state="notRunning"]').wait_for()
                taken[title] = time.perf_counter() - start
            show("Its pages, first visit, s", ", ".join(f"{title} {s:.1f}" for title, s in taken.items()))


if __name__ == "__main__":
    main()
