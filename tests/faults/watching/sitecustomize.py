"""On `PYTHONPATH`, this notes each Python process and each host that it looks up or sends to. It stops nothing."""

import json
import os
import sys

NOTES = os.environ["WATCHED_HOSTS"]


def note(**what):
    with open(NOTES, "a", encoding="utf-8") as file:  # noqa: PTH123
        file.write(json.dumps(what, default=repr) + "\n")


def watch(event, details):
    if event in ("socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"):
        if isinstance(details[1], tuple):
            note(host=details[1][0])
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        note(host=details[0])


note(started=" ".join(sys.orig_argv))
sys.addaudithook(watch)
