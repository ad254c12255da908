"""The exact bytes of notes, for runs and versions alike: a file in `archive/blobs/`, named by its SHA-256.

`state.db` lists the blobs. A column that is declared `REFERENCES blobs` keeps those that it names.
Files are written and removed only inside a write transaction, so two processes never race over one.
"""

import hashlib
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from mce.files import make_folder, write_atomically

MAX_BYTES = 16 * 1024 * 1024
"""We make no copy of a larger file."""
TOO_LARGE = f"it is larger than the limit of {MAX_BYTES >> 20} MiB"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def blob_folder(db: sqlite3.Connection) -> Path:
    """`open_state` gives each connection the function that says where it is."""
    return Path(os.fsdecode(db.execute("SELECT state_folder()").fetchone()[0]), "archive", "blobs")


def read_blob_file(file: Path) -> bytes | None:
    """None if it is missing, unreadable, or not the bytes that it is named for."""
    try:
        data = file.read_bytes()
    except OSError:
        return None
    return data if digest_of(data) == file.name else None


def read_blob(db: sqlite3.Connection, digest: str) -> bytes | None:
    return read_blob_file(blob_folder(db) / digest)


def save_blob(db: sqlite3.Connection, data: bytes) -> str:
    """Put `data` on the disk, and return its hash. Refer to it in the same transaction. Raises `OSError`."""
    digest = digest_of(data)
    is_new = db.execute("INSERT OR IGNORE INTO blobs VALUES (?)", (digest,)).rowcount
    file = blob_folder(db) / digest
    # A file that no row lists was left by a process that was cut off, and may not have reached the disk.
    if is_new or read_blob_file(file) is None:
        if not file.parent.is_dir():
            make_folder(file.parent)
            file.parent.chmod(0o700)
        write_atomically(file, data, mode=0o600)
    return digest


def drop_unused_blobs(db: sqlite3.Connection) -> dict[Path, OSError]:
    """Remove the blobs that no row refers to. Returns those that resisted.

    Call it last in a write transaction: if that is rolled back, the files are gone all the same.
    """
    columns = db.execute(
        """SELECT name, "from" FROM sqlite_master, pragma_foreign_key_list(name) AS key
        WHERE type = 'table' AND key."table" = 'blobs'"""
    )
    used = " UNION ".join(f"SELECT {column} FROM {table}" for table, column in columns)
    folder, failures = blob_folder(db), {}
    for (digest,) in db.execute(f"SELECT hash FROM blobs EXCEPT SELECT * FROM ({used})").fetchall():
        try:
            (folder / digest).unlink(missing_ok=True)
            db.execute("DELETE FROM blobs WHERE hash = ?", (digest,))
        except OSError as error:
            failures[folder / digest] = error
    return failures


def missing_blobs(db: sqlite3.Connection) -> set[str]:
    """Those whose files somebody has deleted. A folder that we may not list proves nothing."""
    listed = {digest for (digest,) in db.execute("SELECT hash FROM blobs")}
    try:
        return listed.difference(os.listdir(blob_folder(db)))
    except OSError as error:
        return listed if isinstance(error, FileNotFoundError) else set()


def unlisted_files(db: sqlite3.Connection) -> list[Path]:
    """What a process that was cut off left behind, or an earlier `state.db`. We never drop these unasked."""
    listed = {digest for (digest,) in db.execute("SELECT hash FROM blobs")}
    with suppress(OSError):
        return [file for file in blob_folder(db).iterdir() if file.name not in listed]
    return []
