"""The model's results, kept by a hash of the model and the text. Losing them costs only time."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from mce.storage.cache import cache_path, discard_if_damaged, open_cache

_SCHEMA = "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB NOT NULL, used INTEGER)"
_WEEK = 7 * 24 * 3600
_WEEKS_KEPT = 8


class Cache:
    """One that is busy or damaged knows nothing and keeps nothing."""

    def __init__(self, db: sqlite3.Connection, path: Path | None) -> None:
        self._db, self._path = db, path
        self._week = int(time.time() // _WEEK)

    def get(self, keys: Iterable[bytes], *, size: int) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        with self._transaction() as db:
            used_again = []
            for key in set(keys):
                row = db.execute("SELECT value, used FROM results WHERE key = ?", (key,)).fetchone()
                if row and len(row[0]) == size:
                    found[key] = row[0]
                    if row[1] != self._week:
                        used_again.append((self._week, key))
            if used_again:
                db.executemany("UPDATE results SET used = ? WHERE key = ?", used_again)
                db.execute("DELETE FROM results WHERE used < ?", (self._week - _WEEKS_KEPT,))
        return found

    def put(self, rows: Mapping[bytes, bytes]) -> None:
        with self._transaction() as db:
            values = [(key, value, self._week) for key, value in rows.items()]
            db.executemany("REPLACE INTO results VALUES (?, ?, ?)", values)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._db:
                yield self._db
        except sqlite3.Error as error:
            discard_if_damaged(self._path, error)


def vectors_path(state_dir: Path) -> Path:
    return cache_path(state_dir, "vectors", 1)


@contextmanager
def opened(state_dir: Path | None) -> Iterator[Cache]:
    path = vectors_path(state_dir) if state_dir else None
    with open_cache(path, _SCHEMA) as db:
        yield Cache(db, path)
