"""The audit of what went to Mem0, and purging a note from it and from the embedded store.

The purge needs no Mem0: the embedded store is Qdrant's SQLite files, with one row for each point.
"""

import sqlite3
from contextlib import AbstractContextManager, closing
from pathlib import Path

from mce.gc.purge import Purge
from mce.project import Project
from mce.storage.state import LOCK_SECONDS, lock_file, make_private

EMBEDDED = "embedded"
CANDIDATE_LISTS = "inbox/writeback-*.jsonl"


def mem0_folder(project: Project) -> Path:
    return project.state_dir / "mem0"


def store_locked(project: Project) -> AbstractContextManager[None]:
    """The embedded store admits one process, so the others wait here. Take the state's lock first."""
    return lock_file(make_private(mem0_folder(project)) / "lock", LOCK_SECONDS)


def purge_mem0(purge: Purge) -> None:
    """Purge the embedded store and the audit's quotes, and name the stores that are not ours."""
    db, project, left, paths = purge.db, purge.project, purge.left, set(map(bytes, purge.notes))
    rows = db.execute("SELECT * FROM writebacks ORDER BY id").fetchall()
    own = [row for row in rows if row["path"] in paths]
    changed = _purge_points(project, own, [row for row in rows if row["path"] not in paths]) if own else 0
    for row in {(row["target"], row["org"]): row for row in own if row["target"] != EMBEDDED}.values():
        config = Path(row["target"])
        if row["action"] == "withdraw" and row["done"]:
            left.setdefault(config, "the note was withdrawn from this Mem0 store; its backups may hold it")
        else:
            left[config] = (
                f"this Mem0 store holds the note for org {row['org']}; "
                "`mce writeback --mode apply` with that org and this --mem0-config withdraws it"
            )
    for history in {row["history"] for row in own if row["history"]}:
        left[Path(history)] = "this history file of your Mem0 configuration quotes the note"
    with db:
        ids = [(row["id"],) for row in own if row["text"]]
        db.executemany("UPDATE writebacks SET text = '' WHERE id = ?", ids)
    purge.count("Mem0", changed + len(ids))


def _purge_points(project: Project, own: list[sqlite3.Row], others: list[sqlite3.Row]) -> int:
    """An entity stays if it also links another note's memory."""
    marks, kept = _marks(own), _marks(others) - _marks(own)
    changed = 0
    with store_locked(project):
        for file in mem0_folder(project).glob("store/collection/*/storage.sqlite"):
            with closing(sqlite3.connect(file)) as points:
                doomed = [
                    (key,)
                    for key, point in points.execute("SELECT id, point FROM points").fetchall()
                    if any(mark in point for mark in marks) and not any(mark in point for mark in kept)
                ]
                with points:
                    points.executemany("DELETE FROM points WHERE id = ?", doomed)
                points.execute("VACUUM")  # Freed pages hold the earlier versions too.
            changed += len(doomed)
    return changed


def _marks(rows: list[sqlite3.Row]) -> set[bytes]:
    return {row[column].encode() for row in rows for column in ("note", "memory") if row[column]}
