"""Removing our copies of a forgotten note, and its line in our copies of indexes."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mce.files import is_within
from mce.gc.journal import Step
from mce.gc.purge import Purge, bytes_of, files_below, put, text_of
from mce.gc.relink import LINK, unlinked
from mce.gc.versions import drop_repeats, path_of
from mce.memory.document import has_index_name
from mce.memory.stores import BACKUP_NAME
from mce.storage.blobs import digest_of, drop_unused_blobs, read_blob, save_blob, unlisted_files


class Held(NamedTuple):
    """A text of a note that a run or a version holds."""

    path: Path
    store: Path
    digest: str


def held_texts(db: sqlite3.Connection) -> list[Held]:
    rows = db.execute(
        """SELECT path, store, hash FROM versions UNION SELECT path, store, before_hash FROM steps
        UNION SELECT path, store, after_hash FROM steps"""
    )
    return [Held(path_of(row), path_of(row, "store"), row["hash"]) for row in rows if row["hash"]]


def held_indexes(purge: Purge) -> list[Held]:
    # Another store's index may list another note of the same name.
    stores = set(purge.notes.values())
    return [each for each in held_texts(purge.db) if is_index(each.path) and each.store in stores]


def purge_backups(purge: Purge) -> None:
    purge.count("backups", sum(put(purge, file, None) for _, file in list(backed_up(purge.notes))))
    for backup in _backup_folders(purge.notes):
        purge.count("backups", sum(_unlist(purge, file) for file in files_below(backup, ["**/*"])))


def _backup_folders(notes: dict[Path, Path]) -> dict[Path, Path]:
    """The backups that `clear` made of the folders that held these notes, each with its folder."""
    folders = {folder for store in notes.values() for folder in (store, *store.parents[:3]) if folder.name}
    found = {}
    for folder in folders:
        with suppress(OSError):
            for backup in folder.parent.iterdir():
                ours = backup.name.startswith(f"{folder.name}.backup-") and BACKUP_NAME.search(backup.name)
                if ours and not backup.is_symlink():
                    found[backup] = folder
    return found


def backed_up(notes: dict[Path, Path]) -> Iterator[tuple[Path, Path]]:
    for backup, folder in _backup_folders(notes).items():
        for path in (path for path in notes if path.is_relative_to(folder)):
            if (file := backup / path.relative_to(folder)).is_file() and is_within(file, backup):
                yield path, file


def purge_archive(purge: Purge) -> None:
    """The rows let go of their blobs, and then the blobs that nothing else holds go."""
    db, keys = purge.db, [(bytes(path),) for path in purge.notes]
    _purge_strays(purge)
    with db:
        steps = "SELECT run, number FROM steps WHERE path = ?"
        db.executemany(f"UPDATE fixes SET summary = '' WHERE (run, step) IN ({steps})", keys)
        _release_merges(purge)
        _unlist_in_indexes(purge)
        for column in ("before_hash", "after_hash"):
            query = f"UPDATE steps SET {column} = NULL WHERE path = ? AND {column} IS NOT NULL"
            purge.count("archive", db.executemany(query, keys).rowcount)
    # The note is known by its versions until the last file has gone, so that a second try finds it.
    with db:
        purge.count("snapshots", db.executemany("DELETE FROM versions WHERE path = ?", keys).rowcount)
        for file, error in drop_unused_blobs(db).items():
            purge.left[file] = f"it could not be changed: {error.strerror}"


def _release_merges(purge: Purge) -> None:
    """Drop the text that another note had once this one was merged into it, unless that is its latest."""
    own = (step for step in purge.steps if step.path in purge.notes and step.action == "archive")
    merges = {finding for step in own for finding in step.findings}
    for step in purge.steps:
        if step.findings & merges and step.path not in purge.notes and _gained(purge, step):
            key = bytes(step.path), digest_of(step.after or b"")
            purge.db.execute("DELETE FROM versions WHERE path = ? AND hash = ? AND fate = ''", key)
            purge.db.execute("UPDATE steps SET after_hash = NULL WHERE path = ? AND after_hash = ?", key)
            purge.count("archive", 1)


def _gained(purge: Purge, step: Step) -> bool:
    if is_index(step.path) or step.before is None or step.after is None:
        return False
    added = set(step.after.splitlines()) - set(step.before.splitlines())
    return any(purge.traces.quoted_in(line.decode(errors="replace")) for line in added)


def _unlist_in_indexes(purge: Purge) -> None:
    db = purge.db
    for index in held_indexes(purge):
        data = read_blob(db, index.digest) or b""
        if (kept := unlisted(purge, data)) == data:
            continue
        change = save_blob(db, kept), bytes(index.path), index.digest
        query = "UPDATE versions SET hash = ? WHERE path = ? AND hash = ?"
        purge.count("snapshots", db.execute(query, change).rowcount)
        for column in ("before_hash", "after_hash"):
            query = f"UPDATE steps SET {column} = ? WHERE path = ? AND {column} = ?"
            purge.count("archive", db.execute(query, change).rowcount)
    drop_repeats(db)


def _purge_strays(purge: Purge) -> None:
    """What no row lists in the archive: rescued versions, and what a run that was cut off left."""
    names = {path.name for path in purge.notes}
    for file in files_below(purge.project.state_dir, ["archive/runs/*/*/*/*"]):
        is_copy = file.name in names or file.match(".mce-*.tmp")
        purge.count("archive", put(purge, file, None) if is_copy else _unlist(purge, file))
    own = {each.digest for each in held_texts(purge.db) if each.path in purge.notes}
    with purge.db as db:
        db.execute("BEGIN IMMEDIATE")  # A blob that another process is saving is no stray.
        for file in unlisted_files(db):
            data = bytes_of(file)
            if file.name in own or unlisted(purge, data) != data or purge.traces.quoted_in(text_of(file)):
                purge.count("archive", put(purge, file, None))


def is_index(path: Path) -> bool:
    """The store's index, or a topic index that a fold made."""
    return has_index_name(path) or path.match("index-*.md")


def _unlist(purge: Purge, file: Path) -> bool:
    """Take the note's entry out of a copy of an index."""
    if not is_index(file):
        return False
    data = bytes_of(file)
    return (kept := unlisted(purge, data)) != data and put(purge, file, kept)


def unlisted(purge: Purge, index: bytes) -> bytes:
    lines = index.splitlines(keepends=True)
    return b"".join(line for line in lines if not is_entry(purge, line.decode(errors="surrogateescape")))


def is_entry(purge: Purge, line: str) -> bool:
    """A line that also links another note is none, since it may be the only way to that one."""
    named = purge.traces.named_in
    if not all(named(link[2]) for link in LINK.finditer(line)):
        return False
    return named(line) or unlinked(line) in purge.entries
