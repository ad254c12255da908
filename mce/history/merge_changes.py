"""What a merge did itself, which `git log` leaves out: files that it added, dropped, kept or renamed."""

import sqlite3
from collections import defaultdict
from pathlib import Path

from mce import git
from mce.errors import GitError
from mce.history import log
from mce.history.log import Change

# With more paths than this, reading whole diffs is cheaper than matching each against a list.
_MOST_PATHSPECS = 100

_LAST_BIRTH_OR_DEATH = """
SELECT path, alive, max(commit_id) FROM (
    SELECT path, status != 'D' AS alive, commit_id FROM changes WHERE status != 'M'
    UNION ALL SELECT old_path, 0, commit_id FROM changes WHERE old_path IS NOT NULL
) GROUP BY path
"""


def complete_merges(db: sqlite3.Connection, top: Path, head: str, merges: dict[str, int]) -> None:
    """Finish the rows of `merges` (commit ids by sha, oldest first), once all new commits are stored."""
    own: dict[str, dict[str, str]] = defaultdict(dict)
    for sha, path, status in db.execute(
        "SELECT sha, path, status FROM commits JOIN changes ON commit_id = id WHERE is_merge AND id >= ?",
        (min(merges.values()),),
    ):
        own[sha][path] = status
    for sha, change in _taken_from_one_parent(db, top, head, merges):
        own[sha].setdefault(change.path, change.status)

    rows = {sha: {path: Change(status, path) for path, status in own[sha].items()} for sha in own}
    for commit, _, _, made in log.read_renames_against_parents(top, list(own)):
        statuses, changes = own[commit.sha], rows[commit.sha]
        for change in made:
            if statuses.get(change.path) == "A" or statuses.get(change.old_path or "") == "D":
                changes[change.path] = change
    for sha, changes in rows.items():
        renamed = {change.old_path for change in changes.values()}
        kept = [(merges[sha], *change.row) for path, change in changes.items() if path not in renamed]
        db.execute("DELETE FROM changes WHERE commit_id = ?", (merges[sha],))
        db.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)", kept)
        db.execute("UPDATE commits SET size = ? WHERE id = ?", (len(kept), merges[sha]))


def _taken_from_one_parent(
    db: sqlite3.Connection, top: Path, head: str, merges: dict[str, int]
) -> list[tuple[str, Change]]:
    """Files that a merge dropped, or kept against a deletion, by siding with one parent.

    Comparing every merge with each parent is slow, and mostly repeats what the other side's commits did.
    So we ask only about the files on which the recorded history and `head` disagree.
    """
    try:
        listing = git.run(top, "ls-tree", "-r", "-z", "--name-only", head)
    except GitError:
        return []
    present = set(log.decode(listing).split("\0"))
    unexplained = {
        path: last for path, alive, last in db.execute(_LAST_BIRTH_OR_DEATH) if alive != (path in present)
    }
    if not unexplained:
        return []
    earliest = min(unexplained.values())
    suspects = [sha for sha, number in merges.items() if number > earliest]
    paths = list(unexplained) if len(unexplained) <= _MOST_PATHSPECS else []
    found = []
    for commit, _, _, made in log.read_paths_against_parents(top, suspects, paths):
        for change in made:
            later = change.path in unexplained and merges[commit.sha] > unexplained[change.path]
            if later and (change.status == "A") == (change.path in present):
                del unexplained[change.path]
                found.append((commit.sha, change))
    return found
