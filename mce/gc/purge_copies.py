"""Removing our copies of a forgotten note, and its line in our copies of indexes."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mce.files import is_within
from mce.gc.contents import MAX_BYTES, content_of, digest_of, drop_unused_contents, save_content
from mce.gc.journal import Step
from mce.gc.purge import Purge, bytes_of, files_below, put, text_of
from mce.gc.relink import LINK, unlinked
from mce.gc.snapshots import path_of
from mce.gc.versions import Version, all_versions, drop_repeats
from mce.memory.document import has_index_name
from mce.memory.stores import BACKUP_NAME


def purge_backups(purge: Purge) -> int:
    changed = sum(put(purge, file, None) for _, file in list(backed_up(purge.notes)))
    for backup in _backup_folders(purge.notes):
        changed += sum(_unlist(purge, file) for file in files_below(backup, ["**/*"]))
    return changed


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


def purge_archive(purge: Purge) -> int:
    """The note's own steps go, and so does each later version of a note that it was merged into."""
    own = [step for step in purge.steps if step.path in purge.notes]
    merges = {finding for step in own if not step.after_copy for finding in step.findings}
    merged = [
        s for s in purge.steps if s.findings & merges and s.path not in purge.notes and _gained(purge, s)
    ]
    files = {file for step in own for file in (step.before_copy, step.after_copy) if file}
    names = {path.name for path in purge.notes}
    files |= {file for file in _strays(purge) if file.name in names or file.match(".mce-*.tmp")}
    with purge.db as db:
        keys = [(bytes(path),) for path in purge.notes]
        steps = "SELECT run, number FROM steps WHERE path = ?"
        db.executemany(f"UPDATE fixes SET summary = '' WHERE (run, step) IN ({steps})", keys)
        gained = [
            (bytes(step.path), digest_of(bytes_of(step.after_copy))) for step in merged if step.after_copy
        ]
        db.executemany("DELETE FROM versions WHERE path = ? AND hash = ?", gained)
    # A second try knows an unlinked line by the linked one, and a merge by the note's text, so those go last.
    indexes = sorted(index_copies(purge), key=lambda file: purge.traces.named_in(text_of(file)))
    changed = sum(_unlist(purge, file) for file in indexes)
    changed += sum(put(purge, step.after_copy, None) for step in merged if step.after_copy)
    return changed + sum(put(purge, file, None) for file in files)


def _strays(purge: Purge) -> list[Path]:
    """What no step lists in the archive: rescued versions, and a run cut off before its journal."""
    listed = {file for step in purge.steps for file in (step.before_copy, step.after_copy)}
    return [
        file for file in files_below(purge.project.state_dir, ["archive/runs/*/*/*/*"]) if file not in listed
    ]


def index_copies(purge: Purge) -> list[Path]:
    # Another store's index may list another note of the same name.
    stores = set(purge.notes.values())
    listed = (f for s in purge.steps if s.store in stores for f in (s.before_copy, s.after_copy) if f)
    return list(filter(is_index, (*listed, *_strays(purge))))


def _gained(purge: Purge, step: Step) -> bool:
    if is_index(step.path) or not (step.before_copy and step.after_copy):
        return False
    old = set(text_of(step.before_copy).splitlines())
    return any(
        line not in old and purge.traces.quoted_in(line) for line in text_of(step.after_copy).splitlines()
    )


def purge_snapshots(purge: Purge) -> int:
    with purge.db as db:
        keys = [(bytes(path),) for path in purge.notes]
        changed = db.executemany("DELETE FROM snapshots WHERE path = ?", keys).rowcount
        changed += db.executemany("DELETE FROM versions WHERE path = ?", keys).rowcount
        drop_unused_contents(db)
    return changed


def purge_index_snapshots(purge: Purge) -> int:
    changed = 0
    with purge.db as db:
        for row in outdated_snapshots(db):
            if is_index(path_of(row)) and path_of(row, "store") in purge.notes.values():
                digest = save_content(db, unlisted(purge, content_of(db, row["hash"])))
                db.execute("UPDATE snapshots SET hash = ? WHERE id = ?", (digest, row["id"]))
                changed += digest != row["hash"]
        for each in index_versions(purge):
            digest = save_content(db, unlisted(purge, content_of(db, each.digest)))
            query = "UPDATE versions SET hash = ? WHERE path = ? AND hash = ?"
            db.execute(query, (digest, bytes(each.path), each.digest))
            changed += digest != each.digest
        drop_repeats(db)
        drop_unused_contents(db)
    return changed


def index_versions(purge: Purge) -> list[Version]:
    stores = set(purge.notes.values())
    return [each for each in all_versions(purge.db) if is_index(each.path) and each.store in stores]


def outdated_snapshots(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """Those whose text is in no store: the note is gone, or it was emptied and we kept its last text."""
    rows = db.execute("SELECT * FROM snapshots").fetchall()
    return [row for row in rows if row["fate"] != "present" or not bytes_of(path_of(row), MAX_BYTES).strip()]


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
