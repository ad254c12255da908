"""The models' results, kept by a hash of the model and the text. Losing them costs only time."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mce.storage.state import is_writable

FILE = "vectors.db"
_WEEK = 7 * 24 * 3600
_WEEKS_KEPT = 8


class Cache:
    """One that is absent, busy or damaged knows nothing and keeps nothing."""

    def __init__(self, db: sqlite3.Connection | None) -> None:
        self._db = db
        self._week = int(time.time() // _WEEK)

    def get(self, keys: Iterable[bytes], *, size: int) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if db := self._db:
            with suppress(sqlite3.Error), db:
                older = []
                for key in set(keys):
                    row = db.execute("SELECT value, used FROM results WHERE key = ?", (key,)).fetchone()
                    if row and len(row[0]) == size:
                        found[key] = row[0]
                        older += [(self._week, key)] * (row[1] != self._week)
                if older:
                    db.executemany("UPDATE results SET used = ? WHERE key = ?", older)
                    db.execute("DELETE FROM results WHERE used < ?", (self._week - _WEEKS_KEPT,))
        return found

    def put(self, rows: Mapping[bytes, bytes]) -> None:
        if db := self._db:
            with suppress(sqlite3.Error), db:
                db.executemany(
                    "REPLACE INTO results VALUES (?, ?, ?)", [(*r, self._week) for r in rows.items()]
                )


@contextmanager
def opened(folder: Path | None) -> Iterator[Cache]:
    db = _connect(folder) if folder and is_writable(folder) else None
    try:
        yield Cache(db)
    finally:
        if db:
            db.close()


def purge(folder: Path) -> int:
    """Remove the whole cache, since no key says which note it came from. Returns 1 if there was one."""
    existed = (folder / FILE).exists()
    for name in (FILE, f"{FILE}-journal"):
        (folder / name).unlink(missing_ok=True)
    return int(existed)


def _connect(folder: Path) -> sqlite3.Connection | None:
    db = None
    try:
        db = sqlite3.connect(folder / FILE, timeout=2)
        db.execute("PRAGMA synchronous = OFF")
        db.execute(
            "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB NOT NULL, used INTEGER)"
        )
    except sqlite3.Error as error:
        if db:
            db.close()
        if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            purge(folder)
        return None
    return db
