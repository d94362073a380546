"""Refusing archives and XML that would take far more memory or time than their size suggests."""

import zipfile
from collections.abc import Sequence
from typing import IO
from xml.parsers import expat

from curator.project.errors import CuratorError

MAX_PACKING = 200
"""Unpacked size over packed size. Tables reach about a tenth of this."""
SMALL_BYTES = 2_000_000
MAX_XML_DEPTH = 100


def refuse_bomb(name: str, parts: Sequence[zipfile.ZipInfo], max_bytes: int) -> None:
    unpacked = sum(part.file_size for part in parts)
    if unpacked > max_bytes:
        raise CuratorError(f"{name} unpacks past the limit of {max_bytes:,} bytes.")
    for part in parts:
        # Python unpacks bzip2 and LZMA without regard to the size that the archive states.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise CuratorError(f"{name} is packed in an unusual way. Save it again, or use ordinary ZIP.")
    if unpacked > max(SMALL_BYTES, MAX_PACKING * sum(part.compress_size for part in parts)):
        raise CuratorError(f"{name} unpacks past the limit of {MAX_PACKING} times its size.")


def refuse_odd_xml(name: str, file: IO[bytes]) -> None:
    """Deep nesting and entities are refused. What is no XML at all is left to its reader."""
    depth = 0

    def enter(*element: object) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_XML_DEPTH:
            raise CuratorError(f"{name} is past the limit of {MAX_XML_DEPTH} levels of XML.")

    def leave(tag: str) -> None:
        nonlocal depth
        depth -= 1

    def declare(*entity: object) -> None:
        raise CuratorError(f"{name} declares XML entities, which are not read. Save it again.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = enter, leave, declare
    try:
        while chunk := file.read(1 << 20):
            parser.Parse(chunk)
    except expat.ExpatError, LookupError, ValueError:
        return
