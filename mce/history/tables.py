"""The history of HEAD in SQLite: commits, changed files and renames, kept current by reading what is new.

Paths are relative to the top of the checkout. A commit's `id` is greater than those of its ancestors.
"""

import sqlite3
import zlib
from collections.abc import Callable
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from mce import git
from mce.errors import MceError
from mce.project import Checkout, Project

SCHEMA = """
CREATE TABLE IF NOT EXISTS history_state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS commits (
    id INTEGER PRIMARY KEY,
    sha TEXT NOT NULL UNIQUE,
    time INTEGER NOT NULL,
    author TEXT NOT NULL,
    subject TEXT NOT NULL,
    is_merge INTEGER NOT NULL,
    size INTEGER NOT NULL,
    lacks_counts INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS commits_by_time ON commits (time);
CREATE INDEX IF NOT EXISTS commits_lacking_counts ON commits (id) WHERE lacks_counts;
CREATE TABLE IF NOT EXISTS changes (
    commit_id INTEGER NOT NULL,
    status TEXT NOT NULL,
    path TEXT NOT NULL,
    old_path TEXT,
    similarity INTEGER,
    added INTEGER,
    deleted INTEGER,
    PRIMARY KEY (commit_id, path)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS changes_by_path ON changes (path);
CREATE INDEX IF NOT EXISTS changes_by_old_path ON changes (old_path) WHERE old_path IS NOT NULL;
CREATE TABLE IF NOT EXISTS former_names (
    path TEXT NOT NULL,
    until INTEGER NOT NULL,
    current TEXT NOT NULL,
    PRIMARY KEY (path, until)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS former_names_by_current ON former_names (current);
"""
_FOREVER = 2**62
_MAX_AGE = "--max-age="

Progress = Callable[[str, int, int], None]


class _Entry(NamedTuple):
    sha: str
    parents: list[str]


def update_history(
    db: sqlite3.Connection,
    project: Project,
    *,
    max_commits: int | None = None,
    since: str | date | None = None,
    line_counts: bool = True,
    progress: Progress | None = None,
) -> int:
    """Make the tables match HEAD, inside the caller's transaction. Returns the number of new commits.

    Without `line_counts` the log is several times faster, and a later call with them fills them in.
    """
    limits = [] if max_commits is None else [f"--max-count={max_commits}"]
    if since is not None:
        limits.append(f"{_MAX_AGE}{max(timestamp(since), 0)}")
    head = project.checkout and git.ask(project.top, "rev-parse", "-q", "--verify", "HEAD^{commit}")
    old = dict(db.execute("SELECT key, value FROM history_state"))
    state = {
        "head": head or "",
        "limits": " ".join(limits),
        "prefix": project.prefix,
        "shallow": _shallow_boundary(project.checkout),
    }
    new: list[_Entry] = []
    if state != old:
        if not head or state["shallow"] != old.get("shallow"):
            _clear(db)
        if head:
            base = "" if limits or old.get("limits") else old.get("head", "")
            new = _drop_unwanted(db, project.top, head, base, limits)
            _append(db, project.top, head, new, line_counts, progress)
        _trace_renames(db)
        db.executemany("INSERT OR REPLACE INTO history_state VALUES (?, ?)", state.items())
    if line_counts:
        _fill_counts(db, project.top, progress)
    return len(new)


def stored_since(db: sqlite3.Connection) -> int | None:
    """The time from which the tables hold every commit: 0 if they hold all, None if that is not known."""
    row = db.execute("SELECT value FROM history_state WHERE key = 'limits'").fetchone()
    if row is None:
        return None
    since = row[0].removeprefix(_MAX_AGE) or "0"
    return int(since) if since.isdecimal() else None


def is_at(db: sqlite3.Connection, project: Project, head: str | None) -> bool:
    """Whether the tables were last brought up to this commit, in a clone of today's depth."""
    state = dict(db.execute("SELECT key, value FROM history_state"))
    return (state.get("head"), state.get("shallow")) == (head or "", _shallow_boundary(project.checkout))


def timestamp(when: str | date) -> int:
    """Seconds since the epoch for a date or an ISO 8601 text, in local time unless it names a zone."""
    try:
        text = when.strip() if isinstance(when, str) else when.isoformat()
        return int(datetime.fromisoformat(text).timestamp())
    except (ValueError, OverflowError, OSError):
        raise MceError(f"{when!r} is not a date", hint="Write it as YYYY-MM-DD.") from None


def _shallow_boundary(checkout: Checkout | None) -> str:
    """A value that changes when a shallow clone is deepened; empty for a full one."""
    try:
        return str(zlib.crc32((checkout.common_dir / "shallow").read_bytes())) if checkout else ""
    except FileNotFoundError:
        return ""


def _clear(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM changes")
    db.execute("DELETE FROM commits")


def _drop_unwanted(
    db: sqlite3.Connection, top: Path, head: str, base: str, limits: list[str]
) -> list[_Entry]:
    """Delete the commits that no longer belong, and list the missing ones, oldest first.

    `base` is a commit whose whole history is stored, if there is one.
    """
    if base and _is_stored(db, base) and git.ask(top, "merge-base", "--is-ancestor", base, head) is not None:
        # Where commit dates are out of order, git may list more than the difference.
        return [entry for entry in _list(top, head, f"^{base}") if not _is_stored(db, entry.sha)]
    unwanted = {sha for (sha,) in db.execute("SELECT sha FROM commits")}
    new: dict[str, _Entry] = {}
    for entry in _list(top, *limits, head):
        # A stored commit is read again if its parent is new, to keep the ids in order.
        if entry.sha in unwanted and not any(parent in new for parent in entry.parents):
            unwanted.remove(entry.sha)
        else:
            new[entry.sha] = entry
    _delete(db, list(unwanted))
    return list(new.values())


def _list(top: Path, *revisions: str) -> list[_Entry]:
    output = git.run(top, "rev-list", "--topo-order", "--reverse", "--parents", *revisions, "--")
    return [_Entry(shas[0], shas[1:]) for shas in map(str.split, output.decode().splitlines())]


def _is_stored(db: sqlite3.Connection, sha: str) -> bool:
    return db.execute("SELECT 1 FROM commits WHERE sha = ?", (sha,)).fetchone() is not None


def _delete(db: sqlite3.Connection, shas: list[str]) -> None:
    rows = [(sha,) for sha in shas]
    db.executemany("DELETE FROM changes WHERE commit_id = (SELECT id FROM commits WHERE sha = ?)", rows)
    db.executemany("DELETE FROM commits WHERE sha = ?", rows)


def _append(
    db: sqlite3.Connection,
    top: Path,
    head: str,
    new: list[_Entry],
    line_counts: bool,
    progress: Progress | None,
) -> None:
    from mce.history import log as history_log
    from mce.history import merge_changes as history_merges

    (first,) = db.execute("SELECT coalesce(max(id), 0) + 1 FROM commits").fetchone()
    ids = {entry.sha: number for number, entry in enumerate(new, first)}
    merges = {entry.sha: ids[entry.sha] for entry in new if len(entry.parents) > 1}
    ordinary = [sha for sha in ids if sha not in merges]
    done = 0
    for batch in chain(
        history_log.read_commits(top, ordinary, line_counts=line_counts),
        history_log.read_merges(top, list(merges)),
    ):
        for (sha, time, subject), author, _, changes in batch:
            is_merge = sha in merges
            row = (
                ids[sha],
                sha,
                time,
                author,
                subject,
                is_merge,
                len(changes),
                not (line_counts or is_merge),
            )
            db.execute("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        db.executemany(
            "INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((ids[entry.commit.sha], *change.row) for entry in batch for change in entry.changes),
        )
        done += len(batch)
        if progress:
            progress("Reading history", done, len(new))
    if merges:
        history_merges.complete_merges(db, top, head, merges)


def _fill_counts(db: sqlite3.Connection, top: Path, progress: Progress | None) -> None:
    ids = dict(db.execute("SELECT sha, id FROM commits WHERE lacks_counts ORDER BY id"))
    if not ids:
        return
    from mce.history import log as history_log

    done = 0
    for batch in history_log.read_commits(top, list(ids), line_counts=True):
        db.executemany(
            "UPDATE changes SET added = ?, deleted = ? WHERE commit_id = ? AND path = ?",
            ((c.added, c.deleted, ids[each.commit.sha], c.path) for each in batch for c in each.changes),
        )
        done += len(batch)
        if progress:
            progress("Counting lines", done, len(ids))
    db.execute("UPDATE commits SET lacks_counts = 0 WHERE lacks_counts")


def _trace_renames(db: sqlite3.Connection) -> None:
    """Rebuild `former_names`: up to commit `until`, the file at `path` is the one now called `current`."""
    rows = []
    current: dict[str, str] = {}
    reused_in: dict[str, int] = {}
    for number, path, old_path in db.execute(
        """SELECT commit_id, path, old_path FROM changes WHERE old_path IS NOT NULL
           UNION ALL SELECT commit_id, path, NULL FROM changes
           WHERE status = 'A' AND path IN (SELECT old_path FROM changes WHERE old_path IS NOT NULL)
           ORDER BY 1 DESC, 2"""
    ):
        if old_path:
            current[old_path] = current.get(path, path)
            # The old name holds until another file takes it: a parallel branch may go on using it.
            rows.append((old_path, reused_in.get(old_path, _FOREVER) - 1, current[old_path]))
        reused_in[path] = number
    db.execute("DELETE FROM former_names")
    db.executemany("INSERT OR IGNORE INTO former_names VALUES (?, ?, ?)", rows)
