"""Doing ahead, in the background, what each page's first visit would wait for."""

import ast
import gc
from contextlib import suppress
from functools import cache
from importlib import import_module
from threading import Thread

from threadpoolctl import threadpool_limits

from curator.project.database import limit_memory, state_of
from curator.project.errors import CuratorError
from curator.project.folder import Project
from curator.web.navigation import PAGES, PAGES_FOLDER, show_app

QUERY_MEMORY_MB = 240


def warm_up(project: Project) -> None:
    Thread(target=_open_database, args=[project], daemon=True).start()


def show_app_then_import() -> None:
    """Imports hold the GIL, so their time is while the first page is being read."""
    try:
        show_app()
    finally:
        _start_importing()


@cache
def _start_importing() -> None:
    Thread(target=_import_for_pages, daemon=True).start()


def _open_database(project: Project) -> None:
    with suppress(CuratorError):  # The page will say it.
        limit_memory(project, QUERY_MEMORY_MB)
        state_of(project)


def _import_for_pages() -> None:
    for page in PAGES:
        for node in ast.parse((PAGES_FOLDER / f"{page}.py").read_bytes()).body:
            if isinstance(node, ast.ImportFrom) and node.module:
                module = import_module(node.module)
                for name in (each.name for each in node.names if not hasattr(module, each.name)):
                    import_module(f"{node.module}.{name}")
    # After a small product, OpenBLAS's idle threads spin, on the cores that the page's queries need.
    threadpool_limits(1, "blas")
    # Or each full collection would walk through all that was imported, and hold up a page or a mark for 0.1 s.
    gc.collect()
    gc.freeze()
