"""What every step of `mce forget` shares: its record, and reading and changing our own files."""

import os
import sqlite3
import stat
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mce.files import is_within, write_atomically
from mce.gc.journal import Step
from mce.gc.traces import Traces
from mce.project import Project


@dataclass
class Purge:
    db: sqlite3.Connection
    project: Project
    notes: dict[Path, Path]
    """Each note's store, by the note's path."""
    steps: list[Step]
    traces: Traces
    entries: set[str] = field(default_factory=set)
    """Its lines in indexes, without their links, as the fix for a dangling link leaves them."""
    purged: Counter[str] = field(default_factory=Counter)
    left: dict[Path, str] = field(default_factory=dict)
    """Where its text remains, and why."""

    def count(self, place: str, number: int) -> None:
        if number:
            self.purged[place] += number


def files_below(folder: Path, patterns: Sequence[str]) -> list[Path]:
    found = (path for pattern in patterns for path in folder.glob(pattern))
    return [path for path in found if path.is_file() and not path.is_symlink() and is_within(path, folder)]


def bytes_of(path: Path, limit: int = -1) -> bytes:
    """Give a `limit` for a file in a store, which may be of any size."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(limit)
    return b""


def text_of(path: Path, limit: int = -1) -> str:
    return bytes_of(path, limit).decode(errors="surrogateescape")


def put(purge: Purge, path: Path, data: bytes | None) -> bool:
    """Rewrite or remove one of our files. One that resists does not end the purge."""
    try:
        if data is None:
            os.unlink(path)
        else:
            write_atomically(path, data, mode=stat.S_IMODE(path.stat().st_mode))
    except OSError as error:
        if not isinstance(error, FileNotFoundError):
            purge.left[path] = f"it could not be changed: {error.strerror}"
        return False
    return True
