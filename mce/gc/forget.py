"""Purging every copy that we hold of a note. No store is changed.

To purge a new place, add to `PURGERS`; for a new column of quotes in `state.db`, add to `QUOTE_COLUMNS`.
"""

import json
import os
import re
import sqlite3
import stat
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mce.files import is_within, write_atomically
from mce.gc.copies import adoptions, moves, pick, with_earlier_names
from mce.gc.history_quotes import purge_history, purge_signals
from mce.gc.journal import Step, read_runs
from mce.gc.relink import LINK, unlinked
from mce.gc.sent import purge_lists, purge_sent
from mce.gc.snapshots import content_of, drop_unused_contents, is_gone, path_of, save_content, take_snapshot
from mce.gc.traces import Traces
from mce.memory.document import INDEX_NAME
from mce.memory.own_output import is_own_output
from mce.memory.reflected import without_steps
from mce.memory.stores import BACKUP_NAME, find_stores, note_paths
from mce.project import OWN_FOLDER, Project
from mce.schedule import BRIEFING
from mce.semantic.cache import purge as purge_vectors
from mce.state import RECALL_FOLDER

# A value that names or quotes the note is replaced.
QUOTE_COLUMNS = (("fixes", "summary"),)

_ITEM = re.compile(r"^- .*\n?(?:  .*\n?)*", re.M)
_PAGES = ("inbox/*.report.md", "DREAMS.md", "semantic/dream-index.md")
_PATCHES = (
    "inbox/fixes*.patch",
    "inbox/skill-*.patch",
    "inbox/persona-*.patch",
    "inbox/claude-md.proposed*.patch",
    "inbox/memory-md.*patch",
    "inbox/global-memory.proposed.patch",
)


@dataclass
class Purge:
    db: sqlite3.Connection
    project: Project
    notes: dict[Path, Path]
    """Each note's store, by the note's path."""
    steps: list[Step]
    traces: Traces
    entries: set[str] = field(default_factory=set)
    """Its lines in indexes, without their links, as the fix for a dangling link leaves them."""
    purged: Counter[str] = field(default_factory=Counter)
    left: dict[Path, str] = field(default_factory=dict)
    """Where its text remains, and why."""


def forget(db: sqlite3.Connection, project: Project, names: Sequence[str]) -> Purge:
    """Purge the notes. The caller holds the lock. If this is cut off, it can be run again."""
    db.execute("PRAGMA secure_delete = ON")
    take_snapshot(db, project)
    runs = read_runs(db, project)
    steps = [step for run in runs for step in run.steps]
    rows = db.execute("SELECT * FROM snapshots").fetchall()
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
    versions = [(path, _bytes(file)) for path, file in (*files, *_backed_up(notes))]
    versions += [(path_of(row), content_of(db, row["hash"])) for row in rows if path_of(row) in notes]
    purge = Purge(db, project, notes, steps, Traces([*versions, *((path, b"") for path in notes)]))
    for file in _index_copies(purge):
        purge.entries.update(unlinked(line) for line in _text(file).splitlines() if _is_entry(purge, line))
    # Pages freed earlier may hold old versions, and once the last record is gone no second try gets this far.
    db.execute("VACUUM")
    for place, purger in PURGERS:
        if number := purger(purge):
            purge.purged[place] += number
    db.execute("VACUUM")
    _find_remains(purge)
    return purge


def _reports(purge: Purge) -> int:
    project, changed = purge.project, 0
    folders = {project.state_dir, *project.state_dir.glob("subprojects/*"), *purge.notes.values()}
    if is_within(project.root / OWN_FOLDER, project.root):
        folders.add(project.root / OWN_FOLDER)
    for folder in folders:
        for path in filter(is_own_output, _below(folder, _PAGES)):
            text = _text(path)
            kept = _ITEM.sub(lambda item: "" if purge.traces.found_in(item[0]) else item[0], text)
            changed += kept != text and _put(purge, path, kept.encode(errors="surrogateescape"))
            if purge.traces.quoted_in(kept):
                purge.left[path] = "it quotes the note outside its lists; delete it"
        # The next dream writes these anew.
        for path in (
            *filter(is_own_output, _below(folder, ["inbox/conflict-*.md"])),
            *_below(folder, _PATCHES),
        ):
            changed += purge.traces.found_in(_text(path)) and _put(purge, path, None)
    return changed


def _bookmarks(purge: Purge) -> int:
    changed = 0
    for path in _below(purge.project.state_dir, ["subagents/*.json", "subprojects/*/subagents/*.json"]):
        if kept := without_steps(_bytes(path), purge.traces.found_in):
            changed += _put(purge, path, kept)
    return changed


def _quotes(purge: Purge) -> int:
    changed = 0
    with purge.db as db:
        for table, column in QUOTE_COLUMNS:
            rows = db.execute(f"SELECT rowid, {column} FROM {table}").fetchall()
            ids = [(number,) for number, text in rows if text and purge.traces.found_in(text)]
            db.executemany(f"UPDATE {table} SET {column} = '(forgotten)' WHERE rowid = ?", ids)
            changed += len(ids)
    return changed


def _recall_caches(purge: Purge) -> int:
    """The next `mce retrieve` builds its own anew."""
    return sum(_put(purge, file, None) for file in _below(purge.project.state_dir, [f"{RECALL_FOLDER}/*"]))


def _briefings(purge: Purge) -> int:
    """What the SessionStart hook would say. The next dream chooses it anew."""
    files = _below(purge.project.state_dir, [BRIEFING, f"subprojects/*/{BRIEFING}"])
    return sum(_put(purge, file, None) for file in files if purge.traces.found_in(_text(file)))


def _proposals(purge: Purge) -> int:
    """A proposal is its evidence, so the whole row goes."""

    def strings(value: object) -> Iterator[str]:
        if isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                yield from strings(each)
        elif isinstance(value, str):
            yield value

    with purge.db as db:
        rows = db.execute("SELECT rowid, title, reason, evidence, detail FROM proposals").fetchall()
        ids = [
            (number,)
            for number, title, reason, *held in rows
            if any(map(purge.traces.found_in, strings([title, reason, *map(json.loads, held)])))
        ]
        db.executemany("DELETE FROM proposals WHERE rowid = ?", ids)
    return len(ids)


def _backups(purge: Purge) -> int:
    changed = sum(_put(purge, file, None) for _, file in list(_backed_up(purge.notes)))
    for backup in _backup_folders(purge.notes):
        changed += sum(_unlist(purge, file) for file in _below(backup, ["**/*"]))
    return changed


def _archive(purge: Purge) -> int:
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
    # A second try knows an unlinked line by the linked one, and a merge by the note's text, so those go last.
    indexes = sorted(_index_copies(purge), key=lambda file: purge.traces.named_in(_text(file)))
    changed = sum(_unlist(purge, file) for file in indexes)
    changed += sum(_put(purge, step.after_copy, None) for step in merged if step.after_copy)
    return changed + sum(_put(purge, file, None) for file in files)


def _strays(purge: Purge) -> list[Path]:
    """What no step lists in the archive: rescued versions, and a run cut off before its journal."""
    listed = {file for step in purge.steps for file in (step.before_copy, step.after_copy)}
    return [file for file in _below(purge.project.state_dir, ["archive/runs/*/*/*/*"]) if file not in listed]


def _index_copies(purge: Purge) -> list[Path]:
    # Another store's index may list another note of the same name.
    stores = set(purge.notes.values())
    listed = (f for s in purge.steps if s.store in stores for f in (s.before_copy, s.after_copy) if f)
    return list(filter(_is_index, (*listed, *_strays(purge))))


def _gained(purge: Purge, step: Step) -> bool:
    if _is_index(step.path) or not (step.before_copy and step.after_copy):
        return False
    old = set(_text(step.before_copy).splitlines())
    return any(
        line not in old and purge.traces.quoted_in(line) for line in _text(step.after_copy).splitlines()
    )


def _snapshots(purge: Purge) -> int:
    with purge.db as db:
        keys = [(bytes(path),) for path in purge.notes]
        changed = db.executemany("DELETE FROM snapshots WHERE path = ?", keys).rowcount
        drop_unused_contents(db)
    return changed


def _index_snapshots(purge: Purge) -> int:
    changed = 0
    with purge.db as db:
        for row in _outdated_snapshots(db):
            if _is_index(path_of(row)) and path_of(row, "store") in purge.notes.values():
                digest = save_content(db, _unlisted(purge, content_of(db, row["hash"])))
                db.execute("UPDATE snapshots SET hash = ? WHERE id = ?", (digest, row["id"]))
                changed += digest != row["hash"]
        drop_unused_contents(db)
    return changed


def _outdated_snapshots(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """Those whose text is in no store: the note is gone, or it was emptied and we kept its last text."""
    rows = db.execute("SELECT * FROM snapshots").fetchall()
    return [row for row in rows if row["fate"] != "present" or not _bytes(path_of(row)).strip()]


# What identifies the note goes last, so that a purge which is cut off can be run again.
PURGERS: tuple[tuple[str, Callable[[Purge], int]], ...] = (
    ("reports", _reports),
    ("reports", _briefings),
    ("reports", lambda purge: purge_lists(purge.project, purge.traces.found_in)),
    ("Mem0", lambda purge: purge_sent(purge.db, purge.project, purge.notes, purge.left)),
    ("records", _quotes),
    ("conversations", lambda purge: purge_history(purge.project, purge.traces, purge.left)),
    ("records", _bookmarks),
    ("proposals", _proposals),
    ("signals", lambda purge: purge_signals(purge.traces)),
    ("search caches", _recall_caches),
    ("search caches", lambda purge: purge_vectors(purge.project.state_dir)),
    ("backups", _backups),
    ("snapshots", _index_snapshots),
    ("archive", _archive),
    ("snapshots", _snapshots),
)


def _find_remains(purge: Purge) -> None:
    """Other notes are never cut, for they may be lost in their turn. So name those that share its text."""
    db, project, left, quoted = purge.db, purge.project, purge.left, purge.traces.quoted_in
    stores = find_stores(project, [])
    for path in (path for store in stores for _, path in note_paths(project, store, [])):
        index = _bytes(path) if _is_index(path) and path.parent in purge.notes.values() else b""
        if _unlisted(purge, index) != index:
            left[path] = "it still has a line for the note; remove that line"
        elif path not in purge.notes and quoted(_text(path)):
            left[path] = "it shares text with the note; edit it, then forget it too"
    held = [(s.path, _bytes(f)) for s in purge.steps for f in (s.before_copy, s.after_copy) if f]
    rows = _outdated_snapshots(db)
    for path, data in (*held, *((path_of(row), content_of(db, row["hash"])) for row in rows)):
        if path not in left and quoted(data.decode(errors="replace")):
            left[path] = "our copy of it shares text with the note; forget it too"
    for path in purge.notes:
        if not is_gone(path):
            left[path] = "the note is still in its store, and the next run copies it again"
    for store in stores:
        if store.universal and store.path in purge.notes.values():
            left[store.path] = "all projects share this store; forget the note in the others too"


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


def _backed_up(notes: dict[Path, Path]) -> Iterator[tuple[Path, Path]]:
    for backup, folder in _backup_folders(notes).items():
        for path in (path for path in notes if path.is_relative_to(folder)):
            if (file := backup / path.relative_to(folder)).is_file() and is_within(file, backup):
                yield path, file


def _is_index(path: Path) -> bool:
    """The store's index, or a topic index that a fold made."""
    return path.name.lower() == INDEX_NAME.lower() or path.match("index-*.md")


def _unlist(purge: Purge, file: Path) -> bool:
    """Take the note's entry out of a copy of an index."""
    if not _is_index(file):
        return False
    data = _bytes(file)
    return (kept := _unlisted(purge, data)) != data and _put(purge, file, kept)


def _unlisted(purge: Purge, index: bytes) -> bytes:
    lines = index.splitlines(keepends=True)
    return b"".join(line for line in lines if not _is_entry(purge, line.decode(errors="surrogateescape")))


def _is_entry(purge: Purge, line: str) -> bool:
    """A line that also links another note is none, since it may be the only way to that one."""
    named = purge.traces.named_in
    if not all(named(link[2]) for link in LINK.finditer(line)):
        return False
    return named(line) or unlinked(line) in purge.entries


def _below(folder: Path, patterns: Sequence[str]) -> list[Path]:
    found = (path for pattern in patterns for path in folder.glob(pattern))
    return [path for path in found if path.is_file() and not path.is_symlink() and is_within(path, folder)]


def _bytes(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            return path.read_bytes()
    return b""


def _text(path: Path) -> str:
    return _bytes(path).decode(errors="surrogateescape")


def _put(purge: Purge, path: Path, data: bytes | None) -> bool:
    """Rewrite or remove one of our files. One that resists does not end the purge."""
    try:
        if data is None:
            os.unlink(path)
        else:
            write_atomically(path, data, mode=stat.S_IMODE(path.stat().st_mode))
    except OSError as error:
        if not isinstance(error, FileNotFoundError):
            purge.left[path] = f"it could not be changed: {error.strerror}"
        return False
    return True
