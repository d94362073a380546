"""Raters mark in real browsers while the server is killed, tabs are closed and connections drop."""

import json
import random
from collections import Counter

from curator.marks.protocol import change_protocol
from curator.project.database import query_rows

LABELS = ["neutral", "anger", "contempt", "disgust", "fear", "happiness", "sadness", "surprise"]


def mark_through_a_storm(server, visit, *, n_marks, n_raters, marks_between_faults):
    """Returns what each rater pressed, what the log holds for each, and how many faults there were."""
    change_protocol(server.project, "owner", raters_per_clip=n_raters)
    rng, faults = random.Random(0), Counter()
    links = {f"rater{n}": f"{server.link(f'rater{n}', page='annotate')}&dataset=mmi" for n in range(n_raters)}
    tabs = {name: visit(link) for name, link in links.items()}
    pressed = {name: [] for name in tabs}

    def press(count):
        for _ in range(count):
            name, key = rng.choice(list(tabs)), rng.randrange(8)
            tabs[name].press(str(key + 1))
            pressed[name].append(LABELS[key])

    def open_a_video(tab):
        while tab.showing() and not tab.page.locator(".timeline").is_visible():
            name = tab.showing()[0]
            tab.press("]")
            tab.leaves(name)

    for tab in tabs.values():
        open_a_video(tab)
    for round_number in range(n_marks // marks_between_faults):
        name = rng.choice(list(tabs))
        profile, half = tabs[name].page.context, marks_between_faults // 2
        fault = ("kill", "offline", "close", "kill and close")[round_number % 4]
        faults[fault] += 1
        press(half)
        if "kill" in fault:
            server.kill()
        if fault == "offline":
            profile.set_offline(True)
        press(marks_between_faults - half)
        if "close" in fault:
            tabs[name].page.close()
        if "kill" in fault:
            server.start()
        profile.set_offline(False)
        if "close" in fault:
            tabs[name] = visit(f"{server.url}/annotate", profile)
        for tab in tabs.values():
            tab.showing()

    for tab in tabs.values():
        tab.is_saved()
    logged = {name: [] for name in tabs}
    for event in query_rows(server.project, "FROM events WHERE kind = 'mark' AND conflict = 0 ORDER BY seq"):
        logged[event["author"]].append(json.loads(event["payload"])["episodes"][0]["label"])
    return pressed, logged, faults
