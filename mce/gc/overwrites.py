"""Telling a note that another writer overwrote from one that was edited, split, or changed by a run.

A version waits to be `compared` with the note's next text. If most of it is missing there, it is flagged as
`overwritten`, and is then never thinned.
"""

import re
import sqlite3
from collections.abc import Container
from pathlib import Path

from mce.checkout import Tracked
from mce.gc.journal import Run, Step
from mce.gc.renames import pairs_of, words_of
from mce.gc.versions import keep, timestamp, version_from
from mce.storage.blobs import digest_of, read_blob

# A shorter note states one fact, and changing that is an ordinary edit.
_FEWEST_WORDS = 25
_FEWEST_ENTRIES = 8
_ENTRY = re.compile(rb"^[ \t]*(?:[-*+|]|\d+[.)]) ", re.MULTILINE)


def compare(db: sqlite3.Connection, path: Path, data: bytes) -> None:
    """Hold a note's present text against the versions seen since the last comparison."""
    query = "SELECT id, hash FROM versions WHERE path = ? AND NOT compared AND hash != ?"
    if not (rows := db.execute(query, (bytes(path), digest_of(data))).fetchall()):
        return
    new = words_of(path, data)
    lost = []
    for number, digest in rows:
        text = read_blob(db, digest) or b""
        if _is_overwritten(old := words_of(path, text), new, len(_ENTRY.findall(text))):
            lost.append((len(old), number))
    if lost:
        db.execute("UPDATE versions SET overwritten = 1 WHERE id = ?", (max(lost)[1],))
    db.executemany("UPDATE versions SET compared = 1 WHERE id = ?", [(number,) for number, _ in rows])


def excuse(db: sqlite3.Connection, path: Path) -> None:
    """The note's next text owes nothing to its versions so far: it is gone, or a run has changed it."""
    db.execute("UPDATE versions SET compared = 1 WHERE path = ?", (bytes(path),))


def keep_run(db: sqlite3.Connection, run: Run) -> None:
    """Keep what a run found and what it left, so that its own edits are never taken for a loss."""
    tracked, now = Tracked(in_doubt=False), timestamp()
    for step in run.made:
        if step.forgotten or step.path in tracked or not _is_note(db, run, step):
            continue
        if step.before is not None:
            keep(db, step.path, step.store, step.before, step.mode, step.mtime_ns, now)
            compare(db, step.path, step.before)
        excuse(db, step.path)
        if run.command == "restore" and step.after is not None:
            _unflag_restored(db, step.path, step.after)
        if step.after is not None:
            keep(db, step.path, step.store, step.after, step.mode, step.mtime_ns, now)


def _is_note(db: sqlite3.Connection, run: Run, step: Step) -> bool:
    """A step on an instruction file or on the anchors has the checkout in place of a store."""
    if not run.project.is_relative_to(step.store):
        return True
    return bool(db.execute("SELECT 1 FROM versions WHERE path = ?", (bytes(step.path),)).fetchone())


def _unflag_restored(db: sqlite3.Connection, path: Path, data: bytes) -> None:
    """An index comes back with its newer lines after the old ones, and so under another hash."""
    query = "SELECT id, hash FROM versions WHERE path = ? AND overwritten"
    for number, digest in db.execute(query, (bytes(path),)).fetchall():
        if (old := read_blob(db, digest)) and data.startswith(old):
            db.execute("UPDATE versions SET overwritten = 0 WHERE id = ?", (number,))


def clear_moved(db: sqlite3.Connection) -> None:
    """Unflag the versions whose text is in notes written since, as after a split. Call it before a report."""
    flagged = db.execute("SELECT * FROM versions WHERE overwritten AND NOT overwrite_reported").fetchall()
    if not flagged:
        return
    last_written: dict[int, str] = {}
    query = "SELECT * FROM versions WHERE replaced = '' AND NOT compared AND seen > ? ORDER BY seen"
    for each in map(version_from, db.execute(query, (min(row["seen"] for row in flagged),))):
        last_written |= dict.fromkeys(
            pairs_of(words_of(each.path, read_blob(db, each.digest) or b"")), each.seen
        )
    for row in flagged:
        pairs = pairs_of(words_of(version_from(row).path, read_blob(db, row["hash"]) or b""))
        if _share(pairs, {pair for pair in pairs if last_written.get(pair, "") > row["seen"]}) >= 1 / 2:
            db.execute("UPDATE versions SET overwritten = 0 WHERE id = ?", (row["id"],))


def _is_overwritten(old: list[str], new: list[str], entries: int) -> bool:
    if not new:
        return bool(old)
    is_short = len(old) < _FEWEST_WORDS and entries < _FEWEST_ENTRIES
    if is_short or _share(pairs_of(old), pairs_of(new)) >= 1 / 2:
        return False
    # A rewording has about as many words, and many of the same.
    return len(new) < len(old) / 2 or _share(set(map(hash, old)), set(map(hash, new))) < 1 / 3


def _share(items: set[int], kept: Container[int]) -> float:
    return sum(item in kept for item in items) / len(items) if items else 1
