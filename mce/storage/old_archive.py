"""Moving what 0.1.0 kept into the store of blobs: a table of compressed notes, and a folder for each run.

The old copies go only after the migration is committed, so one that is cut off loses nothing.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mce.files import read_if_there
from mce.storage.blobs import blob_folder, read_blob, save_blob, save_blobs


def copy_into_blobs(db: sqlite3.Connection) -> None:
    save_blobs(db, _old_texts(db))
    for step, side, file in _old_copies(db):
        # A copy that is missing was purged by `mce forget`.
        if (data := read_if_there(file)) is not None:
            query = f"UPDATE steps SET {side}_hash = ? WHERE run = ? AND number = ?"
            db.execute(query, (save_blob(db, data), step["run"], step["number"]))


def remove_copied(db: sqlite3.Connection) -> None:
    """Remove each old file whose bytes are in a blob. What cannot go now is tried again next time."""
    runs = blob_folder(db).with_name("runs")
    if not any(runs.glob("*/before")) and not any(runs.glob("*/after")):
        return
    for step, side, file in _old_copies(db):
        with suppress(OSError):
            data, digest = read_if_there(file), step[f"{side}_hash"]
            if data is not None and digest and data == read_blob(db, digest):
                file.unlink()
    for folder, _, _ in os.walk(runs, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)


def _old_texts(db: sqlite3.Connection) -> Iterator[bytes]:
    for (compressed,) in db.execute("SELECT data FROM contents"):
        with suppress(zlib.error):  # One spoilt copy must not lock the user out of the others.
            yield zlib.decompress(compressed)
    for _, _, file in _old_copies(db):
        if (data := read_if_there(file)) is not None:
            yield data


def _old_copies(db: sqlite3.Connection) -> Iterator[tuple[sqlite3.Row, str, Path]]:
    runs = blob_folder(db).with_name("runs")
    for step in db.execute("SELECT * FROM steps").fetchall():
        name = Path(os.fsdecode(step["path"])).name
        for side, is_file in (("before", step["existed"]), ("after", step["remains"])):
            if is_file:
                yield step, side, runs / step["run"] / side / str(step["number"]) / name
