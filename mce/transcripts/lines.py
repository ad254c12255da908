"""Streaming JSON lines from a file that may be huge, compressed, damaged or still being written."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from mce.transcripts.events import Record

LONGEST_LINE = 16 * 1024 * 1024
_BUFFER = 256 * 1024


@dataclass
class Cursor:
    offset: int = 0
    """Just past the last whole line that was read."""
    too_long: int = 0
    damaged: int = 0


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".zst"


@contextmanager
def _opened(path: Path, offset: int) -> Iterator[BinaryIO]:
    with path.open("rb", buffering=_BUFFER) as file:
        if not is_compressed(path):
            file.seek(offset)
            yield file
            return
        import zstandard

        stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        try:
            stream.seek(offset)
            yield io.BufferedReader(stream, _BUFFER)
        except zstandard.ZstdError as error:
            raise OSError(str(error)) from None


def records(path: Path, cursor: Cursor, wanted: re.Pattern[bytes] | None = None) -> Iterator[Record]:
    """The records after `cursor`, which moves along. Only lines that hold `wanted` are parsed."""
    with _opened(path, cursor.offset) as file:
        while line := file.readline(LONGEST_LINE):
            size, whole = len(line), line.endswith(b"\n")
            if not whole and size == LONGEST_LINE:
                while (line := file.readline(_BUFFER)) and not line.endswith(b"\n"):
                    size += len(line)
                if line:
                    cursor.offset += size + len(line)
                    cursor.too_long += 1
                continue
            record = None
            if wanted.search(line) if wanted else line.removeprefix(codecs.BOM_UTF8).strip():
                record = _parse(line)
                cursor.damaged += whole and record is None
            # A last line that does not parse is still being written, and is read again next time.
            if whole or record is not None:
                cursor.offset += size
            if record is not None:
                yield record


def _parse(line: bytes) -> Record | None:
    try:
        record = json.loads(line.removeprefix(codecs.BOM_UTF8).decode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
