"""Purging every copy that we hold of a note. No store is changed.

To purge a new place, add to `PURGERS`; for a new column of quotes in `state.db`, add to `QUOTE_COLUMNS`.
"""

import sqlite3
from collections.abc import Callable, Sequence

from mce.gc.contents import MAX_BYTES, content_of
from mce.gc.copies import adoptions, moves, pick, with_earlier_names
from mce.gc.history_quotes import purge_history, purge_signals
from mce.gc.journal import read_runs
from mce.gc.purge import Purge, bytes_of, text_of
from mce.gc.purge_copies import (
    backed_up,
    index_copies,
    index_versions,
    is_entry,
    is_index,
    outdated_snapshots,
    purge_archive,
    purge_backups,
    purge_index_snapshots,
    purge_snapshots,
    unlisted,
)
from mce.gc.purge_quotes import (
    purge_bookmarks,
    purge_briefings,
    purge_columns,
    purge_proposals,
    purge_recall_caches,
    purge_reports,
)
from mce.gc.relink import unlinked
from mce.gc.sent import purge_lists, purge_sent
from mce.gc.snapshots import is_gone, path_of, take_snapshot
from mce.gc.traces import Traces
from mce.memory.stores import find_stores, note_paths
from mce.project import Project

# A value that names or quotes the note is replaced.
QUOTE_COLUMNS = (("fixes", "summary"),)


# What identifies the note goes last, so that a purge which is cut off can be run again.
PURGERS: tuple[tuple[str, Callable[[Purge], int]], ...] = (
    ("reports", purge_reports),
    ("reports", purge_briefings),
    ("reports", lambda purge: purge_lists(purge.project, purge.traces.found_in)),
    ("Mem0", lambda purge: purge_sent(purge.db, purge.project, purge.notes, purge.left)),
    ("records", lambda purge: purge_columns(purge, QUOTE_COLUMNS)),
    ("conversations", lambda purge: purge_history(purge.project, purge.traces, purge.left)),
    ("records", purge_bookmarks),
    ("proposals", purge_proposals),
    ("signals", lambda purge: purge_signals(purge.traces)),
    ("search caches", purge_recall_caches),
    ("backups", purge_backups),
    ("snapshots", purge_index_snapshots),
    ("archive", purge_archive),
    ("snapshots", purge_snapshots),
)


def forget(db: sqlite3.Connection, project: Project, names: Sequence[str]) -> Purge:
    """Purge the notes. The caller holds the lock. If this is cut off, it can be run again."""
    db.execute("PRAGMA secure_delete = ON")
    take_snapshot(db, project)
    runs = read_runs(db, project)
    steps = [step for run in runs for step in run.steps]
    rows = _copies(db)
    known = {step.path: step.store for step in steps} | {path_of(r): path_of(r, "store") for r in rows}
    offered = {path for path in known if path.is_relative_to(project.memory_dir or path)}
    moved = moves(db, project)
    # Its earlier names are the same note, and so are both ends of an adoption.
    same = [*moved, *((new, old) for old, new in adoptions(project, runs))]
    chosen = with_earlier_names(pick(project, names, offered, moved), same) & known.keys()
    notes = {path: known[path] for path in sorted(chosen)}
    files = [
        (s.path, file) for s in steps if s.path in notes for file in (s.before_copy, s.after_copy) if file
    ]
    versions = [(path, bytes_of(file)) for path, file in (*files, *backed_up(notes))]
    versions += [(path_of(row), content_of(db, row["hash"])) for row in rows if path_of(row) in notes]
    purge = Purge(db, project, notes, steps, Traces([*versions, *((path, b"") for path in notes)]))
    indexes = [
        *map(bytes_of, index_copies(purge)),
        *(content_of(db, v.digest) for v in index_versions(purge)),
    ]
    lines = {line for data in indexes for line in data.decode(errors="surrogateescape").splitlines()}
    purge.entries.update([unlinked(line) for line in lines if is_entry(purge, line)])
    # Pages freed earlier may hold old versions, and once the last record is gone no second try gets this far.
    db.execute("VACUUM")
    for place, purger in PURGERS:
        if number := purger(purge):
            purge.purged[place] += number
    db.execute("VACUUM")
    _find_remains(purge)
    return purge


def _copies(db: sqlite3.Connection) -> list[sqlite3.Row]:
    query = "SELECT path, store, hash FROM snapshots UNION SELECT path, store, hash FROM versions"
    return db.execute(query).fetchall()


def _find_remains(purge: Purge) -> None:
    """Other notes are never cut, for they may be lost in their turn. So name those that share its text."""
    db, project, left, quoted = purge.db, purge.project, purge.left, purge.traces.quoted_in
    stores = find_stores(project, [])
    for path in (path for store in stores for _, path in note_paths(project, store, [])):
        index = bytes_of(path, MAX_BYTES) if is_index(path) and path.parent in purge.notes.values() else b""
        if unlisted(purge, index) != index:
            left[path] = "it still has a line for the note; remove that line"
        elif path not in purge.notes and quoted(text_of(path, MAX_BYTES)):
            left[path] = "it shares text with the note; edit it, then forget it too"
    held = [(s.path, bytes_of(f)) for s in purge.steps for f in (s.before_copy, s.after_copy) if f]
    rows = [*outdated_snapshots(db), *db.execute("SELECT path, hash FROM versions")]
    for path, data in (*held, *((path_of(row), content_of(db, row["hash"])) for row in rows)):
        if path not in left and quoted(data.decode(errors="replace")):
            left[path] = "our copy of it shares text with the note; forget it too"
    for path in purge.notes:
        if not is_gone(path):
            left[path] = "the note is still in its store, and the next run copies it again"
    for store in stores:
        if store.universal and store.path in purge.notes.values():
            left[store.path] = "all projects share this store; forget the note in the others too"
