"""The cache: databases in the state folder's `cache/` that hold only what can be worked out again.

A database that is damaged is deleted, and one of another version is never opened. `mce forget` deletes them
all, so a cache may quote notes. What is derived from the code alone belongs in the index instead.
"""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from mce.storage.state import is_damage, is_writable, read_only

_FOLDER = "cache"
_SUFFIX = ".cache.db"
_OLD_PLACES = ("recall/*.db*", "vectors.db*")
"""Where 0.1.0 kept its caches."""
_UNUSED_SECONDS = 30 * 24 * 3600
_BUSY_SECONDS = 0.2

Update = Callable[[sqlite3.Connection], object]


def cache_path(state_dir: Path, name: str, version: int) -> Path:
    """Raise `version` when the schema changes, or the same input would give other rows."""
    return state_dir / _FOLDER / f"{name}-{version}{_SUFFIX}"


@contextmanager
def open_cache(
    path: Path | None, schema: str, update: Update = lambda _: None
) -> Iterator[sqlite3.Connection]:
    """Open a cache, call `update` on it, and commit at the end. Each statement of `schema` has IF NOT EXISTS.

    If the file is busy, damaged or forbidden by a sandbox, or `path` is None, the database is in memory.
    """
    saved = (_on_disk(path, schema, update) or _copy_in_memory(path, schema, update)) if path else None
    with closing(saved or _prepared(sqlite3.connect(":memory:"), schema, update)) as db:
        try:
            yield db
            with suppress(sqlite3.OperationalError):  # The next call can work it out again.
                db.commit()
        except sqlite3.Error as error:
            discard_if_damaged(path, error)
            raise


def discard_if_damaged(path: Path | None, error: Exception) -> None:
    if path and is_damage(error):
        with suppress(OSError):
            path.unlink()


def cache_files(state_dir: Path) -> list[Path]:
    """All of the cache, with SQLite's journals. Any of them can be deleted at any time."""
    patterns = (f"{_FOLDER}/*{_SUFFIX}*", *_OLD_PLACES)
    return [file for pattern in patterns for file in state_dir.glob(pattern)]


def _on_disk(path: Path, schema: str, update: Update) -> sqlite3.Connection | None:
    if not (is_writable(path.parent.parent) and is_writable(path.parent)):
        return None
    try:
        if not path.exists():
            _drop_unused(path.parent.parent)
        return _prepared(sqlite3.connect(path, timeout=_BUSY_SECONDS), schema, update)
    except (OSError, sqlite3.DatabaseError) as error:
        discard_if_damaged(path, error)
        return None


def _copy_in_memory(path: Path, schema: str, update: Update) -> sqlite3.Connection | None:
    """A file that cannot be written may still be read."""
    with suppress(sqlite3.DatabaseError), read_only(path.absolute(), _BUSY_SECONDS) as saved:
        saved.execute("BEGIN")
        saved.execute("SELECT 1 FROM sqlite_master")  # `backup` would wait for a lock without end.
        saved.backup(db := sqlite3.connect(":memory:"))
        return _prepared(db, schema, update)
    return None


def _prepared(db: sqlite3.Connection, schema: str, update: Update) -> sqlite3.Connection:
    try:
        db.execute("PRAGMA secure_delete = ON")
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            db.executescript(f"BEGIN IMMEDIATE; {schema}; COMMIT;")
        update(db)
    except BaseException:
        db.close()
        raise
    return db


def _drop_unused(state_dir: Path) -> None:
    """The caches of removed worktrees and of earlier versions."""
    for file in cache_files(state_dir):
        with suppress(OSError):
            if file.parent.name != _FOLDER or time.time() - file.stat().st_mtime > _UNUSED_SECONDS:
                file.unlink()
