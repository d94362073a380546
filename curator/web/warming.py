"""Doing ahead, in the background, what each page's first visit would wait for."""

import ast
import threading
import time
from contextlib import suppress
from importlib import import_module

from curator.project.database import limit_memory, state_of
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.web.navigation import PAGES, PAGES_FOLDER

QUERY_MEMORY_MB = 240
FIRST_PAGE_S = 2
"""Imports hold the GIL, so they wait until the first page is likely drawn."""


def warm_up(project: Project) -> None:
    threading.Thread(target=_warm_up, args=[project], daemon=True).start()


def _warm_up(project: Project) -> None:
    with suppress(CuratorError):  # The page will say it.
        limit_memory(project, QUERY_MEMORY_MB)
        state_of(project)
    time.sleep(FIRST_PAGE_S)
    for page in PAGES:
        for node in ast.parse((PAGES_FOLDER / f"{page}.py").read_bytes()).body:
            if isinstance(node, ast.ImportFrom) and node.module:
                module = import_module(node.module)
                for name in (each.name for each in node.names if not hasattr(module, each.name)):
                    import_module(f"{node.module}.{name}")
