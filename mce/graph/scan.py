"""Reading, hashing and parsing one file."""

import os
from typing import Any, NamedTuple

from mce.decoding import EncodingError, refuse_wide
from mce.graph.blobs import pack
from mce.graph.languages import MAX_SOURCE_BYTES


class Job(NamedTuple):
    root: str
    path: str
    size: int
    parse: bool
    known_hash: bytes | None  # If the file still has this hash, it is not parsed.


class Scanned(NamedTuple):
    hash: bytes = b""
    lines: int = 0
    symbols: list[tuple[Any, ...]] | None = None
    outline: bytes = b""
    uses: bytes = b""
    problem: str = ""


def scan(job: Job) -> Scanned:
    import hashlib

    try:
        with open(os.path.join(job.root, job.path), "rb") as file:
            source = last = file.read(MAX_SOURCE_BYTES + 1) if job.size > MAX_SOURCE_BYTES else file.read()
            digest, lines = hashlib.sha256(source), source.count(b"\n")
            while len(source) > MAX_SOURCE_BYTES and (more := file.read(MAX_SOURCE_BYTES)):
                digest.update(last := more)
                lines += more.count(b"\n")
    except OSError as error:
        return Scanned(problem=error.strerror or str(error))
    if last and not last.endswith(b"\n"):
        lines += 1
    plain = Scanned(digest.digest()[:16], lines)
    if not job.parse or plain.hash == job.known_hash or len(source) > MAX_SOURCE_BYTES:
        return plain
    from mce.graph.extract import extract

    try:
        refuse_wide(source[:8])  # Further on, a NUL may be part of a string.
        symbols, outline, uses = extract(job.path, source)
    except EncodingError as error:
        return plain._replace(problem=str(error))
    except Exception as error:  # One bad file, or one missing grammar, never ends a run.
        return plain._replace(problem=f"{type(error).__name__}: {error}")
    return plain._replace(symbols=sorted(map(tuple, symbols)), outline=pack(outline), uses=pack(uses))
