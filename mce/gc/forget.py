"""Purging every copy and quote that we hold of a note. No store is changed.

A new cache, table or inbox file needs nothing here: the whole cache goes, and every table and inbox is
searched. `mce.storage.quotes` has the rule for tables.
"""

import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

from mce.gc.copies import adoptions, moves, pick, with_earlier_names
from mce.gc.journal import Run, read_runs
from mce.gc.purge import Purge, bytes_of, text_of
from mce.gc.purge_copies import (
    Held,
    backed_up,
    held_indexes,
    held_texts,
    is_entry,
    is_index,
    purge_archive,
    purge_backups,
    unlisted,
)
from mce.gc.purge_quotes import drop_cache, purge_databases, purge_inboxes
from mce.gc.relink import unlinked
from mce.gc.snapshots import is_gone, take_snapshot
from mce.gc.traces import Traces
from mce.memory.stores import find_stores, note_paths
from mce.project import Project
from mce.storage.blobs import MAX_BYTES, read_blob


def forget(
    db: sqlite3.Connection,
    project: Project,
    names: Sequence[str],
    purge_elsewhere: Callable[[Purge], None] = lambda _: None,
) -> Purge:
    """Purge the notes. The caller holds the lock. If this is cut off, it can be run again.

    `purge_elsewhere` is for the copies that an integration made in another program's store.
    """
    db.execute("PRAGMA secure_delete = ON")
    # A purge that was cut off leaves versions without blobs, which the snapshot drops.
    earlier = held_texts(db)
    take_snapshot(db, project)
    runs = read_runs(db, project)
    notes = _chosen(db, project, runs, [*earlier, *held_texts(db)], names)
    texts = [(each.path, read_blob(db, each.digest) or b"") for each in held_texts(db) if each.path in notes]
    texts += [(path, bytes_of(file)) for path, file in backed_up(notes)]
    traces = Traces([*texts, *((path, b"") for path in notes)])
    purge = Purge(db, project, notes, [step for run in runs for step in run.steps], traces)
    indexes = (read_blob(db, each.digest) or b"" for each in held_indexes(purge))
    lines = {line for data in indexes for line in data.decode(errors="surrogateescape").splitlines()}
    purge.entries.update([unlinked(line) for line in lines if is_entry(purge, line)])

    purge_inboxes(purge)
    purge_elsewhere(purge)
    purge_databases(purge)
    drop_cache(purge)
    db.execute("VACUUM")  # Pages that were freed earlier may still hold quotes.
    # The copies say what to look for, so they go last. Until then a second try finds all that this one did.
    purge_backups(purge)
    purge_archive(purge)
    _find_remains(purge)
    return purge


def _chosen(
    db: sqlite3.Connection, project: Project, runs: Sequence[Run], held: Sequence[Held], names: Sequence[str]
) -> dict[Path, Path]:
    """The notes that `names` mean, each with its store."""
    known = {step.path: step.store for run in runs for step in run.steps}
    known |= {each.path: each.store for each in held}
    offered = {path for path in known if path.is_relative_to(project.memory_dir or path)}
    moved = moves(db, project)
    # Its earlier names are the same note, and so are both ends of an adoption.
    same = [*moved, *((new, old) for old, new in adoptions(project, runs))]
    chosen = with_earlier_names(pick(project, names, offered, moved), same) & known.keys()
    return {path: known[path] for path in sorted(chosen)}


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
    for each in held_texts(db):
        if each.path not in left and quoted((read_blob(db, each.digest) or b"").decode(errors="replace")):
            left[each.path] = "our copy of it shares text with the note; forget it too"
    for path in purge.notes:
        if not is_gone(path):
            left[path] = "the note is still in its store, and the next run copies it again"
    for store in stores:
        if store.universal and store.path in purge.notes.values():
            left[store.path] = "all projects share this store; forget the note in the others too"
