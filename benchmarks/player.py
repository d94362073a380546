"""How soon a key shows its picture, beside a stock Streamlit viewer: `python -m benchmarks.player`.

The clock runs from the key's own time stamp until the browser holds the new picture, decoded. For both
viewers it leaves out the wait for the screen's next refresh.
"""

import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.measuring import LAPTOP_SCREEN, chromium, p95, scratch, show, spread
from curator.datasets.indexing import index_dataset
from curator.demo.layouts import write_mmi, write_video
from curator.faces.tracking import track_datasets
from curator.media.frames import read_frames
from curator.project.clips import select_clips
from curator.project.folder import Project
from curator.project.records import View
from tests.serving import Server

HELD_KEY_S = 1 / 30
LOOKING_S = 0.7
TEN_MINUTES = 15_000

STOPWATCH = """() => {
    let pressed = null;
    window.delays = [];
    const stop = () => { if (pressed !== null) delays.push(performance.now() - pressed); pressed = null; };
    // Key presses are stopped at the window, so this must be the first listener there.
    addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
    window.timeClicks = () => addEventListener("pointerdown", (event) => (pressed = event.timeStamp), true);
    addEventListener("DOMContentLoaded", () =>
        document.addEventListener("load", ({ target }) => target.decode?.().then(stop), true));
    window.watch = (canvas) => new MutationObserver(([{ oldValue }]) => {
        if (!canvas.dataset.painted || canvas.dataset.painted === oldValue) return;
        canvas.getContext("2d").getImageData(0, 0, 1, 1); // Drawing is deferred until something needs it.
        stop();
    }).observe(canvas, { attributeFilter: ["data-painted"], attributeOldValue: true });
}"""


def main() -> None:
    with scratch() as folder, chromium() as browser:
        project = Project(folder / "project")
        write_mmi(folder / "mmi", people=8)
        for still in (folder / "mmi").rglob("*.jpg"):
            still.unlink()  # It has no label, so Enter would not leave it.
        index_dataset(project, folder / "mmi")
        (clip, *_) = select_clips(project, "n_frames > 40 AND label IS NOT NULL AND NOT two_views", [])
        (folder / "long").mkdir()
        frames = list(read_frames(clip.footage, View(90)))
        write_video(folder / "long" / "ten-minutes.avi", islice(cycle(frames), TEN_MINUTES))
        index_dataset(project, folder / "long", pattern="{clip}.avi")
        track_datasets(project)

        there_and_back = (["ArrowRight"] * 40 + ["ArrowLeft"] * 40) * 3
        stock = _stock_steps(browser, clip.footage.root / clip.footage.files[0], there_and_back[:80])
        show("Frame step, slider and st.image", spread(stock))
        with Server(project) as server:
            link = server.link(page="annotate")
            page = _player(browser, f"{link}&clip={clip.clip_id}")
            _delays(page, ["Home"], LOOKING_S)
            steps = _delays(page, there_and_back, HELD_KEY_S)
            show("Frame step, player", f"{spread(steps)}: {p95(stock) / p95(steps):.0f}× at p95")

            page = _player(browser, f"{link}&dataset=mmi")
            show("Enter to the next clip, nothing cached", spread(_delays(page, ["Enter"] * 45, LOOKING_S)))

            page = _player(browser, f"{link}&clip=long/ten-minutes")
            show("Ten-minute video: frame step", spread(_delays(page, ["ArrowRight"] * 240, HELD_KEY_S)))
            show(
                "Ten-minute video: to the next episode", spread(_delays(page, ["ArrowDown"] * 20, LOOKING_S))
            )
            show("Ten-minute video: a jump to an unseen place", spread(_jumps(page)))


def _opened(browser: Browser, link: str) -> Page:
    page = browser.new_page(viewport={"width": LAPTOP_SCREEN[0], "height": LAPTOP_SCREEN[1]})
    page.add_init_script(f"({STOPWATCH})()")
    page.goto(link)
    return page


def _player(browser: Browser, link: str) -> Page:
    for context in browser.contexts:
        context.close()
    page = _opened(browser, link)
    page.locator('canvas[data-painted*=":"]').evaluate("watch")
    page.wait_for_timeout(1000 * LOOKING_S)
    return page


def _delays(page: Page, keys: Sequence[str], pause_s: float) -> list[float]:
    page.evaluate("delays = []")
    for count, key in enumerate(keys, 1):
        page.keyboard.press(key)
        time.sleep(pause_s)
        page.wait_for_function("count => delays.length >= count", arg=count)
    return page.evaluate("delays")


def _jumps(page: Page) -> list[float]:
    page.evaluate("timeClicks()")
    page.evaluate("delays = []")
    for count in range(1, 21):
        page.locator(".timeline").click(position={"x": 150 + 57 * count, "y": 20})
        page.wait_for_timeout(1000 * LOOKING_S)
    return page.evaluate("delays")


def _stock_steps(browser: Browser, video: Path, keys: Sequence[str]) -> list[float]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    viewer = [str(Path(__file__).with_name("stock_viewer.py")), *options, "--browser.gatherUsageStats=false"]
    with subprocess.Popen(
        [sys.executable, "-m", "streamlit", "run", *viewer, "--", video], stdout=subprocess.PIPE
    ) as process:
        try:
            assert process.stdout and any(b"URL" in line for line in process.stdout)
            page = _opened(browser, f"http://127.0.0.1:{port}")
            page.locator("img").wait_for()
            page.get_by_role("slider").focus()
            return _delays(page, keys, HELD_KEY_S)
        finally:
            process.kill()


if __name__ == "__main__":
    main()
