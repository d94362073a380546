"""Raw folders of tiny files, for tests that are about names."""

import io
from zlib import crc32

from PIL import Image

from curator.project.database import query_rows


def tiny_image(seed, format="PNG"):
    image = Image.new("RGB", (8, 6), crc32(seed.encode()) & 0xFFFFFF)
    image.save(file := io.BytesIO(), format)
    return file.getvalue()


def write_tree(root, images=(), others=None):
    """An image of its own under each name in `images`, and `others` by name and content."""
    for name, content in ({name: tiny_image(name) for name in images} | (others or {})).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def clips_in(project, columns="subject, label, n_frames"):
    """By the clip's name within its dataset."""
    rows = query_rows(project, f"SELECT clip_id, {columns} FROM stored_clips")
    return {row.pop("clip_id").partition("/")[2]: tuple(row.values()) for row in rows}


def findings_in(project):
    return {(row["check_name"], row["path"]): row["message"] for row in query_rows(project, "FROM findings")}


def problems(indexed):
    return [finding for finding in indexed.findings if finding.severity != "info"]
