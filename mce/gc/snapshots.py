"""Looking over the stores: keep a version of each untracked note, and settle what became of those that went.

The version that a note had when we last saw it carries the note's `fate`: `present`, `lost`, or `renamed`
to `heir`. `signature` tells an unchanged file without reading it, and `run` is our last one to touch it.
"""

import json
import os
import sqlite3
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from mce import git
from mce.checkout import Tracked
from mce.errors import GitError
from mce.gc.overwrites import clear_moved, compare, excuse
from mce.gc.renames import pair_renames
from mce.gc.versions import (
    clear_fate,
    hand_down,
    keep,
    latest_version,
    move_fate,
    path_of,
    read_bounded,
    thin,
    timestamp,
)
from mce.hosts.claude import native_store
from mce.memory.document import Store
from mce.memory.stores import find_stores, note_paths
from mce.project import Project, find_checkout, projects_folder
from mce.storage.blobs import MAX_BYTES, drop_unused_blobs, missing_blobs, read_blob, save_blobs
from mce.storage.state import read_only

RENAMED_DAYS = 90


def take_snapshot(db: sqlite3.Connection, project: Project) -> list[str]:
    """Copy what changed, and settle the fate of what went. Returns warnings. The caller holds the lock."""
    stores = find_stores(project, [])
    steps = _last_steps(db)
    warnings: list[str] = []
    seen: set[bytes] = set()
    arrivals: list[Path] = []
    in_git: list[Path] = []
    now = timestamp()
    with db:
        db.execute("BEGIN IMMEDIATE")
        # Somebody has deleted from the archive. The notes that are still there are copied again.
        missing = json.dumps(list(missing_blobs(db)))
        db.execute("DELETE FROM versions WHERE hash IN (SELECT value FROM json_each(?))", (missing,))
        held = {row["path"]: row for row in db.execute("SELECT * FROM versions WHERE fate = 'present'")}
        files = list(_files(project, stores))
        new = _read(path for _, path, tracked in files if not tracked and bytes(path) not in held)
        with suppress(OSError):  # This only saves time. Each note that has no copy gets its warning below.
            save_blobs(db, (data for _, data in new if data.strip()))
        for store, path, tracked in files:
            if (key := bytes(path)) in seen:
                continue
            seen.add(key)
            if key not in held:
                (in_git if tracked else arrivals).append(path)
            try:
                if not tracked:
                    _copy(db, project, store, path, held.get(key), steps.get(key, ("", False))[0], now)
                elif key in held:
                    db.execute("UPDATE versions SET fate = '' WHERE path = ? AND fate = 'present'", (key,))
            except OSError as error:
                warnings.append(f"{project.show(path)} has no new snapshot: {error.strerror}")
        unseen = watched(project, (row for key, row in held.items() if key not in seen))
        gone = [row for row in unseen if is_gone(path_of(row))]
        _settle(db, gone, [*arrivals, *_newer(in_git, gone)], steps)
        _expire_renames(db)
        clear_moved(db)
        thin(db)
        drop_unused_blobs(db)
    return warnings


def watched(project: Project, rows: Iterable[sqlite3.Row]) -> list[sqlite3.Row]:
    """The rows that this run answers for. Worktrees, sub-projects and narrowed runs share one table."""
    if not (rows := list(rows)):
        return []
    if folder := project.memory_dir:
        return [row for row in rows if path_of(row).is_relative_to(folder)]
    # The native store is named even if its folder has vanished.
    stores = {bytes(store.path) for store in (*find_stores(project, []), native_store(project, []))}
    return [row for row in rows if row["store"] in stores or row["project"] == bytes(project.root)]


def is_gone(path: Path) -> bool:
    """A folder that we may not enter proves nothing."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _files(project: Project, stores: list[Store]) -> Iterator[tuple[Store, Path, bool]]:
    tracked = Tracked(in_doubt=False)  # In doubt, a note is copied.
    for store in sorted(stores, key=lambda store: -len(store.path.parts)):
        for _, path in note_paths(project, store, []):
            yield store, path, path in tracked


def _copy(
    db: sqlite3.Connection,
    project: Project,
    store: Store,
    path: Path,
    old: sqlite3.Row | None,
    run: str,
    now: str,
) -> None:
    status = path.stat()
    # Unlike mtime, ctime cannot be set back by a writer.
    signature = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    if not stat.S_ISREG(status.st_mode) or (old and (old["signature"], old["run"]) == (signature, run)):
        return
    data, mode = read_bounded(path), stat.S_IMODE(status.st_mode)
    version = keep(db, path, store.path, data, mode, status.st_mtime_ns, now)
    compare(db, path, data)
    if not version:
        return  # An emptied note keeps its last copy.
    key = bytes(path)
    db.execute("UPDATE versions SET fate = '' WHERE path = ? AND fate = 'present'", (key,))
    # A folder that only --memory-dir names is no business of the project's other runs.
    earlier_owner = old["project"] if old else b""
    owner = earlier_owner if project.memory_dir else bytes(project.root)
    db.execute(
        """UPDATE versions SET fate = 'present', since = '', heir = NULL, loss_reported = 0,
        store = ?, project = ?, universal = ?, signature = ?, run = ? WHERE path = ? AND hash = ?""",
        (bytes(store.path), owner, store.universal, signature, run, key, version.digest),
    )


def _expire_renames(db: sqlite3.Connection) -> None:
    """Once we forget a note's old name, its versions must be found under the new one."""
    query = "SELECT * FROM versions WHERE fate = 'renamed' AND since < ? ORDER BY since"
    for row in db.execute(query, (timestamp(RENAMED_DAYS),)).fetchall():
        clear_fate(db, row["id"])
        reused = db.execute("SELECT 1 FROM versions WHERE path = ? AND fate != ''", (row["path"],)).fetchone()
        if not reused and (heir := latest_version(db, path_of(row, "heir"))):
            hand_down(db, path_of(row), heir.path, heir.store)


def _as_it_last_stood(db: sqlite3.Connection, row: sqlite3.Row) -> sqlite3.Row:
    """A run or a hook may have seen a later text than the last snapshot did."""
    query = "SELECT * FROM versions WHERE path = ? ORDER BY id DESC LIMIT 1"
    if (latest := db.execute(query, (row["path"],)).fetchone()["id"]) != row["id"]:
        move_fate(db, row["id"], latest)
    updated: sqlite3.Row = db.execute(query, (row["path"],)).fetchone()
    return updated


def _last_steps(db: sqlite3.Connection) -> dict[bytes, tuple[str, bool]]:
    """For each file that we ever changed: the last run that did, and whether it removed the file."""
    rows = db.execute(
        "SELECT path, run, remains FROM steps JOIN runs ON id = run WHERE done ORDER BY runs.rowid"
    )
    return {path: (run, not remains) for path, run, remains in rows}


def _removed_by_other_projects(rows: list[sqlite3.Row]) -> set[bytes]:
    """Any project's run may archive a note of a store that all projects share."""
    shared = {row["path"] for row in rows if row["universal"]}
    removed: set[bytes] = set()
    for path in projects_folder().glob("*/mce/state.db") if shared else ():
        with suppress(sqlite3.Error), read_only(path, 0.2) as other:
            removed |= {key for key, (_, gone) in _last_steps(other).items() if gone}
    return removed & shared


def _newer(tracked: list[Path], gone: list[sqlite3.Row]) -> Iterator[Path]:
    """We keep no list of tracked notes, but one that is older than a note is no successor."""
    changes = (int(row["signature"].split()[2]) for row in gone)
    if (oldest := min(changes, default=None)) is not None:
        for path in tracked:
            with suppress(OSError):
                if path.stat().st_ctime_ns > oldest:
                    yield path


def _committed_since(rows: list[sqlite3.Row]) -> set[bytes]:
    """A note that was committed after our copy, and left with a change of branch, is git's to bring back."""

    @cache
    def committed(store: Path, seconds: int) -> set[Path]:
        folder = next(each for each in (store, *store.parents) if os.path.isdir(each))
        log = ("log", "--branches", "--remotes", f"--max-age={seconds}", "--diff-filter=AM", "--no-renames")
        with suppress(GitError):  # Then it counts as lost, which keeps our copy.
            if find_checkout(folder):
                names = git.paths(folder, *log, "--format=", "--name-only", "--relative", "-z")
                return {folder / name for name in names}
        return set()

    times = [max((row["mtime_ns"] or 0) // 10**9, 0) for row in rows]
    # The first question is one for the whole store, and settles nearly every note.
    oldest = min(times, default=0)
    return {
        row["path"]
        for row, seconds in zip(rows, times, strict=True)
        if all(path_of(row) in committed(path_of(row, "store"), since) for since in (oldest, seconds))
    }


def _settle(
    db: sqlite3.Connection,
    gone: list[sqlite3.Row],
    arrivals: list[Path],
    steps: dict[bytes, tuple[str, bool]],
) -> None:
    elsewhere = _removed_by_other_projects([row for row in gone if row["path"] not in steps])
    now = datetime.now(UTC).isoformat(timespec="seconds")
    elsewhere |= _committed_since(gone)
    missing = {}
    for row in gone:
        excuse(db, path_of(row))
        run, removed = steps.get(row["path"], ("", False))
        if (removed and run != row["run"]) or row["path"] in elsewhere:
            clear_fate(db, row["id"])
        else:
            missing[path_of(row)] = _as_it_last_stood(db, row)
    if not missing:
        return
    db.executemany(
        "UPDATE versions SET fate = 'lost', since = ? WHERE id = ?",
        [(now, row["id"]) for row in missing.values()],
    )
    # A twin that was in another store all along is no successor: this store's reader has lost the note.
    twins: dict[tuple[str, bytes | None], Path] = {}
    new = set(arrivals)
    for row in db.execute("SELECT hash, path, store FROM versions WHERE fate = 'present'"):
        if not is_gone(path := path_of(row)):
            twins[row["hash"], None if path in new else row["store"]] = path
    heirs = {
        path: twin
        for path, row in missing.items()
        if (twin := twins.get((row["hash"], None)) or twins.get((row["hash"], row["store"])))
    }
    rest = {path: read_blob(db, row["hash"]) or b"" for path, row in missing.items() if path not in heirs}
    taken = set(heirs.values())
    heirs |= pair_renames(rest, _read(path for path in arrivals if rest and path not in taken))
    db.executemany(
        "UPDATE versions SET fate = 'renamed', heir = ? WHERE id = ?",
        [(bytes(heir), missing[path]["id"]) for path, heir in heirs.items()],
    )


def _read(paths: Iterable[Path]) -> Iterator[tuple[Path, bytes]]:
    for path in paths:
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= MAX_BYTES:
                yield path, path.read_bytes()
