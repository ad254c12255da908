"""Reading commits and their changed files from `git log -z`."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mce import git
from mce.errors import GitError
from mce.redact import redact

# Commits per `git log`. It bounds memory, and how much one missing object costs in detail.
BATCH = 1000
# Git's search for inexact renames is quadratic, so past this many candidates it pairs only equal files.
RENAME_LIMIT = 2000
_LOG = ("log", "-z", "--stdin", "--no-walk=unsorted", "--no-abbrev", "--no-ext-diff", "--no-textconv")
_FORMAT = "--format=@%H%x00%ct%x00%an%x00%s"
_RENAMES = ("--raw", "-M", f"-l{RENAME_LIMIT}")
_EXACT_RENAMES = ("--raw", "-M100%")
_EMPTY_BLOBS = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # SHA-1, SHA-256
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+(?:\[bot\])?@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b")


class Change(NamedTuple):
    """A file added (A), modified (M), deleted (D) or renamed from `old_path` (R)."""

    status: str
    path: str
    old_path: str | None = None
    similarity: int | None = None
    added: int | None = None
    deleted: int | None = None


class Commit(NamedTuple):
    sha: str
    time: int
    author: str
    subject: str
    changes: list[Change]


def read_commits(top: Path, shas: Sequence[str], *, line_counts: bool) -> Iterator[list[Commit]]:
    """Ordinary commits, in batches, with as much detail as the objects at hand allow."""
    details: list[tuple[str, ...]] = [_RENAMES, _EXACT_RENAMES]
    if line_counts:
        details.insert(0, (*_RENAMES, "--numstat", "--diff-algorithm=myers"))
    return _in_batches(top, shas, details)


def read_merges(top: Path, shas: Sequence[str]) -> Iterator[list[Commit]]:
    """Merges, in batches, with the files that they add to or delete from every parent."""
    return _in_batches(top, shas, [("--raw", "-c", "--no-renames")])


def read_renames_against_parents(top: Path, shas: Sequence[str]) -> Iterator[Commit]:
    """Each merge once per parent, with the files renamed since that parent."""
    details = [(*renames, "-m", "--diff-filter=R") for renames in (_RENAMES, _EXACT_RENAMES)]
    return (commit for batch in _in_batches(top, shas, details) for commit in batch)


def read_paths_against_parents(top: Path, shas: Sequence[str], paths: Sequence[str]) -> Iterator[Commit]:
    """Each merge once per parent, with the files added or deleted since it: among `paths`, if any."""
    detail = ("--raw", "-m", "--no-renames", "--diff-filter=AD", "--full-history", "--sparse", "--")
    details = [(*detail, *(f":(literal){path}" for path in paths))]
    return (commit for batch in _in_batches(top, shas, details) for commit in batch)


def decode(output: bytes) -> str:
    """Git's output as text that SQLite can hold."""
    return output.decode(errors="backslashreplace")


def safe_subject(subject: str) -> str:
    """A commit's subject as the index may keep it: with no secret and no e-mail address."""
    # In this order, since the end of a password and its host look like an address.
    return _anonymous(redact(subject))


def _in_batches(top: Path, shas: Sequence[str], details: Sequence[tuple[str, ...]]) -> Iterator[list[Commit]]:
    def read(batch: Sequence[str]) -> bytes:
        stdin = "".join(f"{sha}\n" for sha in batch).encode()
        for detail in details:
            try:
                return git.run(top, *_LOG, _FORMAT, *detail, stdin=stdin)
            except GitError:
                continue  # A partial clone lacks blobs, or even trees.
        return git.run(top, *_LOG, _FORMAT, stdin=stdin)

    batches = [shas[start : start + BATCH] for start in range(0, len(shas), BATCH)]
    if len(batches) <= 1:
        yield from (_parse(read(batch)) for batch in batches)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
    try:
        yield from map(_parse, pool.map(read, batches))
    finally:
        pool.shutdown(cancel_futures=True)


def _parse(output: bytes) -> list[Commit]:
    """Each record's first field says how many follow, so no path or subject can pass for a record."""
    commits: list[Commit] = []
    changes: list[Change] = []
    counted = 0
    fields = iter(decode(output).split("\0"))
    for field in fields:
        field = field.lstrip("\n")
        if field.startswith("@"):
            changes, counted = [], 0
            time, author, subject = int(next(fields) or 0), next(fields), next(fields)
            commits.append(Commit(field[1:], time, _anonymous(author), safe_subject(subject), changes))
        elif field.startswith("::"):
            statuses, path = set(field.rpartition(" ")[2]), next(fields)
            if statuses in ({"A"}, {"D"}):
                changes.append(Change(statuses.pop(), path))
        elif field.startswith(":"):
            changes.append(_change(field, fields))
        elif field:
            added, deleted, path = field.split("\t", 2)
            if not path:  # A rename: both names follow.
                next(fields)
                path = next(fields)
            # Counts come in the order of the changes, though git may leave one out.
            while changes[counted].path != path:
                counted += 1
            if added != "-":
                changes[counted] = Change(*changes[counted][:4], int(added), int(deleted))
    return commits


def _change(record: str, fields: Iterator[str]) -> Change:
    _, _, old_blob, _, status = record.split(" ")
    if status[0] != "R":
        return Change(status if status in ("A", "D") else "M", next(fields))
    old_path = next(fields)
    # Git pairs any two empty files at 100%, which proves nothing.
    return Change("R", next(fields), old_path, 0 if old_blob.startswith(_EMPTY_BLOBS) else int(status[1:]))


def _anonymous(text: str) -> str:
    return _ADDRESS.sub("[e-mail]", text) if "@" in text else text
