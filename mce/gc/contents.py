"""The bytes of our copies of notes: compressed, and stored once under their SHA-256."""

import hashlib
import sqlite3
import zlib

MAX_BYTES = 16 * 1024 * 1024
"""We make no copy of a larger file."""
TOO_LARGE = f"it is larger than the limit of {MAX_BYTES >> 20} MiB"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def content_of(db: sqlite3.Connection, digest: str) -> bytes:
    return zlib.decompress(db.execute("SELECT data FROM contents WHERE hash = ?", (digest,)).fetchone()[0])


def save_content(db: sqlite3.Connection, data: bytes) -> str:
    """Returns the hash. Refer to it in the same transaction, or the bytes may be dropped as unused."""
    digest = digest_of(data)
    db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, zlib.compress(data)))
    return digest


def drop_unused_contents(db: sqlite3.Connection) -> None:
    used = "SELECT hash FROM snapshots UNION SELECT hash FROM versions"
    db.execute(f"DELETE FROM contents WHERE hash NOT IN ({used})")
