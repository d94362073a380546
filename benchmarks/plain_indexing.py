"""The least that indexing can do, as a script of its own: `python -m benchmarks.plain_indexing read|stat FOLDER`."""

import os
import sys
from collections.abc import Iterator


def walk(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in os.scandir(folder):
        if entry.is_dir():
            yield from walk(entry.path)
        else:
            yield entry


def read(path: str) -> tuple[str, tuple[int, int]]:
    import hashlib
    from io import BytesIO

    from PIL import Image

    with open(path, "rb") as file:  # noqa: PTH123
        content = file.read()
    return hashlib.sha256(content).hexdigest(), Image.open(BytesIO(content)).size


if __name__ == "__main__":
    job, root = sys.argv[1:]
    if job == "stat":
        print(len([entry.stat() for entry in walk(root)]))
    else:
        from multiprocessing import get_context

        # Forking starts sooner than Python's default does.
        with get_context("fork" if sys.platform == "linux" else None).Pool() as pool:
            print(
                len(pool.map(read, [each.path for each in walk(root) if not each.name.endswith(".txt")], 256))
            )
