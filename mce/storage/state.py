"""The state folder and `state.db`. They are the user's data: migrated, never rebuilt or overwritten."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from mce.errors import MceError
from mce.storage.old_archive import copy_into_blobs, remove_copied

LOCK_SECONDS = 120
HISTORY_FOLDER = "history"
"""In the state folder: what was read from transcripts."""

Migrations = tuple[tuple[str | Callable[[sqlite3.Connection], None], ...], ...]

# Only ever append: a step's position is the version that it leads to.
MIGRATIONS: Migrations = (
    (
        """CREATE TABLE runs (
            id TEXT PRIMARY KEY, command TEXT NOT NULL, project BLOB NOT NULL, started TEXT NOT NULL,
            finished INTEGER NOT NULL DEFAULT 0)""",
        # A step's bytes are in the archive. `reason` says why it was skipped, if it was.
        """CREATE TABLE steps (
            run TEXT NOT NULL REFERENCES runs, number INTEGER NOT NULL, path BLOB NOT NULL,
            store BLOB NOT NULL, existed INTEGER NOT NULL, remains INTEGER NOT NULL, mode INTEGER,
            mtime_ns INTEGER, reason TEXT NOT NULL,
            PRIMARY KEY (run, number))""",
        # The record of marks and merges, which outlives a host's rewriting of frontmatter.
        """CREATE TABLE fixes (
            run TEXT NOT NULL REFERENCES runs, step INTEGER NOT NULL, finding TEXT NOT NULL,
            kind TEXT NOT NULL, summary TEXT NOT NULL, PRIMARY KEY (run, step, finding))""",
    ),
    (
        "ALTER TABLE runs ADD COLUMN undoes TEXT REFERENCES runs",
        "ALTER TABLE steps ADD COLUMN done INTEGER NOT NULL DEFAULT 0",
        "UPDATE steps SET done = 1 WHERE reason = '' AND run IN (SELECT id FROM runs WHERE finished)",
    ),
    (
        # Compressed, by SHA-256.
        "CREATE TABLE contents (hash TEXT PRIMARY KEY, data BLOB NOT NULL)",
        # `fate` is present, lost or renamed (to `heir`). `run` is our last one to touch the file before this.
        """CREATE TABLE snapshots (
            id INTEGER PRIMARY KEY, path BLOB NOT NULL, store BLOB NOT NULL, project BLOB NOT NULL,
            universal INTEGER NOT NULL, hash TEXT NOT NULL, mode INTEGER NOT NULL, mtime_ns INTEGER NOT NULL,
            signature TEXT NOT NULL, run TEXT NOT NULL, fate TEXT NOT NULL DEFAULT 'present',
            since TEXT NOT NULL DEFAULT '', heir BLOB, reported INTEGER NOT NULL DEFAULT 0)""",
        "CREATE INDEX snapshots_by_path ON snapshots (path)",
    ),
    (
        # The review ledger. `evidence` and `detail` are JSON.
        """CREATE TABLE proposals (
            project BLOB NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, title TEXT NOT NULL,
            evidence TEXT NOT NULL, detail TEXT NOT NULL, origin TEXT NOT NULL, status TEXT NOT NULL,
            reason TEXT NOT NULL, created TEXT NOT NULL, decided TEXT NOT NULL, run TEXT NOT NULL,
            gone INTEGER NOT NULL, PRIMARY KEY (project, id))""",
    ),
    (
        # The audit of Mem0. A row is written before its step; `basis` is `confirmed` or `approved`.
        """CREATE TABLE writebacks (
            id INTEGER PRIMARY KEY, at TEXT NOT NULL, target TEXT NOT NULL, history TEXT NOT NULL,
            org TEXT NOT NULL, repository TEXT NOT NULL, action TEXT NOT NULL, path BLOB NOT NULL,
            note TEXT NOT NULL, memory TEXT NOT NULL, text TEXT NOT NULL, basis TEXT NOT NULL DEFAULT '',
            done INTEGER NOT NULL DEFAULT 0)""",
    ),
    (
        # An agent's signals, each with its quote, and the messages that it has been through.
        """CREATE TABLE signals (
            item_id TEXT PRIMARY KEY, conversation_id TEXT NOT NULL, message_id TEXT NOT NULL,
            workspace_path TEXT NOT NULL, signal_text TEXT NOT NULL, confidence INTEGER NOT NULL,
            quote TEXT NOT NULL, host TEXT NOT NULL, at TEXT NOT NULL)""",
        """CREATE TABLE processed (
            conversation_id TEXT NOT NULL, message_id TEXT NOT NULL,
            PRIMARY KEY (conversation_id, message_id))""",
    ),
    (
        # A row for each run of `mce reflect`.
        """CREATE TABLE scorecard (
            project BLOB NOT NULL, date TEXT NOT NULL, source TEXT NOT NULL, total INTEGER NOT NULL,
            passed INTEGER NOT NULL, clusters INTEGER NOT NULL, proposals INTEGER NOT NULL,
            approvals INTEGER NOT NULL)""",
    ),
    (
        # A row for each dream. `counts` is JSON, and holds only numbers.
        "CREATE TABLE dreams (project BLOB NOT NULL, date TEXT NOT NULL, counts TEXT NOT NULL)",
    ),
    (
        # All copies of notes move to one store of blobs: see `blobs.py`.
        "CREATE TABLE blobs (hash TEXT PRIMARY KEY)",
        # A hash is NULL where there was no file, or where `mce forget` purged the copy.
        "ALTER TABLE steps ADD COLUMN before_hash TEXT REFERENCES blobs",
        "ALTER TABLE steps ADD COLUMN after_hash TEXT REFERENCES blobs",
        copy_into_blobs,
        # The texts that each note has had: see `mce/gc/versions.py`. `compared` and the next two columns
        # belong to `overwrites.py`. `fate` and the rest belong to `snapshots.py`, and are set only on the
        # version that a note had when we last saw it.
        """CREATE TABLE versions (
            id INTEGER PRIMARY KEY, path BLOB NOT NULL, store BLOB NOT NULL,
            hash TEXT NOT NULL REFERENCES blobs, mode INTEGER, mtime_ns INTEGER, seen TEXT NOT NULL,
            replaced TEXT NOT NULL DEFAULT '', compared INTEGER NOT NULL DEFAULT 0,
            overwritten INTEGER NOT NULL DEFAULT 0, overwrite_reported INTEGER NOT NULL DEFAULT 0,
            fate TEXT NOT NULL DEFAULT '', since TEXT NOT NULL DEFAULT '', heir BLOB,
            loss_reported INTEGER NOT NULL DEFAULT 0, project BLOB NOT NULL DEFAULT x'',
            universal INTEGER NOT NULL DEFAULT 0, signature TEXT NOT NULL DEFAULT '',
            run TEXT NOT NULL DEFAULT '')""",
        "CREATE INDEX versions_by_path ON versions (path)",
        # A snapshot from before one of our runs must not make that run's edit look like a loss.
        """INSERT INTO versions (path, store, hash, mode, mtime_ns, seen, replaced, compared,
                fate, since, heir, loss_reported, project, universal, signature, run)
            SELECT path, store, hash, mode, mtime_ns, strftime('%Y-%m-%dT%H:%M:%S+00:00', 'now'), since,
                fate != 'present'
                OR run < IFNULL((SELECT MAX(run) FROM steps WHERE steps.path = snapshots.path AND done), ''),
                fate, since, heir, reported, project, universal, signature, run
            FROM snapshots WHERE hash IN blobs ORDER BY fate = 'present', id""",
        "DROP TABLE snapshots",
        "DROP TABLE contents",
    ),
    (
        # The audit's verdict on each statement: see `mce/anchors/store.py`. `anchors` is JSON.
        """CREATE TABLE answers (
            path BLOB NOT NULL, statement TEXT NOT NULL, verdict TEXT NOT NULL, anchors TEXT NOT NULL,
            head TEXT NOT NULL, time INTEGER NOT NULL, PRIMARY KEY (path, statement))""",
    ),
)


def stamp() -> str:
    """The time in UTC, as a name that sorts in order."""
    return datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")[:-3]


def make_private(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def is_writable(folder: Path) -> bool:
    """Whether the state folder can be made and written. Inside a host's sandbox it often cannot."""
    try:
        return os.access(make_private(folder), os.W_OK) and not _is_read_only(folder / "state.db")
    except OSError:
        return False


def why_unwritable(folder: Path) -> str:
    if _is_read_only(path := folder / "state.db") and os.access(folder, os.W_OK):
        return f"{path} cannot be written"
    return f"the state folder {folder} cannot be written"


def _is_read_only(path: Path) -> bool:
    return os.path.exists(path) and not os.access(path, os.W_OK)


@contextmanager
def lock_file(path: Path, seconds: float) -> Iterator[None]:
    """Hold a lock, waiting that long for it. The system frees it if the process dies."""
    deadline = time.monotonic() + seconds
    # SQLite is the portable file lock that is loaded already; a locking library doubles our start-up time.
    # It waits a second at a time, since it does not notice Ctrl-C.
    with closing(sqlite3.connect(path, timeout=min(seconds, 1))) as lock:
        while True:
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.Error as error:
                if error.sqlite_errorname == "SQLITE_NOTADB" and not path.is_symlink():
                    path.write_bytes(b"")
                elif error.sqlite_errorname != "SQLITE_BUSY":
                    raise MceError(f"cannot lock {path.parent}: {error}") from None
                elif time.monotonic() >= deadline:
                    hint = "Wait for it to finish."
                    raise MceError(f"another run is using {path.parent}", hint=hint) from None
        yield


def locked(folder: Path) -> AbstractContextManager[None]:
    """Keep other runs out of a state folder."""
    return lock_file(make_private(folder) / "lock", LOCK_SECONDS)


@contextmanager
def open_state(folder: Path, seconds: float = LOCK_SECONDS) -> Iterator[sqlite3.Connection]:
    """Open `state.db`, migrated, waiting that long for a writer. `with db:` makes a transaction."""
    path = make_private(folder) / "state.db"
    is_new = not path.exists()
    try:
        with closing(sqlite3.connect(path, timeout=seconds, isolation_level="IMMEDIATE")) as db:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA fullfsync = ON")  # Only macOS needs it, and other systems ignore it.
            db.create_function("state_folder", 0, lambda: bytes(folder))
            if not is_new:
                _require_whole(db, path)
            migrate(db, path, MIGRATIONS)
            remove_copied(db)
            yield db
    except sqlite3.OperationalError as error:
        raise unusable(path, error) from None
    except sqlite3.DatabaseError as error:
        # The caller may have been reading another database.
        if not is_damage(error) or is_sound(path):
            raise
        raise damaged(path, str(error)) from None


def read_only(path: Path, seconds: float = LOCK_SECONDS) -> AbstractContextManager[sqlite3.Connection]:
    """Open a database without making, migrating or changing it, waiting that long for a writer."""
    return closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=seconds))


def is_damage(error: Exception) -> bool:
    """A busy or full database raises a subclass of `DatabaseError`. Only a damaged one raises it bare."""
    return type(error) is sqlite3.DatabaseError


def damaged(path: Path, cause: str) -> MceError:
    hint = "It was left as it is. Restore it from a backup, or move it aside to start a new one."
    return MceError(f"{path} is damaged: {cause}", hint=hint)


def unusable(path: Path, error: sqlite3.OperationalError) -> MceError:
    return MceError(f"cannot use {path}: {error}", hint="Check the disk and its permissions.")


def is_sound(path: Path) -> bool:
    """Whether every page of a database can be read."""
    try:
        with read_only(path) as db:
            return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError as error:
        return not is_damage(error)


def _require_whole(db: sqlite3.Connection, path: Path) -> None:
    """SQLite takes an emptied file for a new one, and fills a last page that is cut short with zeros."""
    pages, page_size = db.execute("SELECT * FROM pragma_page_count, pragma_page_size").fetchone()
    if path.stat().st_size % page_size:
        raise damaged(path, "it is cut short")
    if not pages and any(path.parent.glob("archive/*/*")):
        raise damaged(path, "it is empty, though the archive holds runs")


def migrate(db: sqlite3.Connection, path: Path, migrations: Migrations) -> None:
    """Bring a database up to date in one transaction, so that a kill leaves it old or new."""
    if _version(db) == len(migrations):
        return
    try:
        with db:
            db.execute("BEGIN IMMEDIATE")
            if (version := _version(db)) > len(migrations):
                raise MceError(f"{path} was written by a newer code-dreaming", hint="Upgrade code-dreaming.")
            if version and db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise damaged(path, "some of its pages cannot be read")
            for migration in migrations[version:]:
                for step in migration:
                    if isinstance(step, str):
                        db.execute(step)
                    else:
                        step(db)
            db.execute(f"PRAGMA user_version = {len(migrations)}")
    except OSError as error:
        hint = "Nothing is lost. Check the disk and its permissions."
        raise MceError(f"cannot upgrade {path}: {error}", hint=hint) from None


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
