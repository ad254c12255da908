"""Whether git's pairing of an old file with a new one can be trusted.

Git records no renames: it pairs the files that a commit removed with those that it added, by content. Where
several have the same content, it picks one pairing of many, and often a crosswise one.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from mce.errors import GitError
from mce.history import log
from mce.history.events import Event


class Pairings:
    """Reads each commit once."""

    def __init__(self, top: Path) -> None:
        self._of_commit = cache(lambda sha: _Moves.read(top, sha))

    def is_sure(self, rename: Event) -> bool:
        """Whether no other file of the commit could have taken either side of the rename."""
        commit = self._of_commit(rename.commit.sha)
        return commit is not None and commit.is_sure(rename)

    def by_neighbours(self, rename: Event) -> str | None:
        """The new file that stands where the rest of the old one's folder went, if there is one."""
        commit = self._of_commit(rename.commit.sha)
        return commit.by_neighbours(rename.path) if commit else None


class _Side:
    """The files that a commit removed, or those that it added."""

    def __init__(self, blobs: dict[str, str]) -> None:
        self.blobs = blobs
        self.by_blob = _grouped((blob, path) for path, blob in blobs.items())
        self.by_name = _grouped((posixpath.basename(path), path) for path in blobs)
        self._endings = Counter(ending for path in blobs for ending in _endings(path))

    def is_alone_with(self, ending: str) -> bool:
        return self._endings[ending] == 1

    def has_rival(self, path: str, *, is_changed: bool) -> bool:
        """An unchanged file can only be mistaken for its copy. A changed one, also for its namesake."""
        has_copy = len(self.by_blob[self.blobs[path]]) > 1
        return has_copy or (is_changed and len(self.by_name[posixpath.basename(path)]) > 1)


class _Moves:
    """The files that one commit removed and added, each with the id of its content."""

    def __init__(self, removed: dict[str, str], added: dict[str, str]) -> None:
        self._removed, self._added = _Side(removed), _Side(added)
        self._new_folders: dict[str, set[str]] = defaultdict(set)
        for blob, (old, *copies) in self._removed.by_blob.items():
            if not copies and len(new := self._added.by_blob.get(blob, [])) == 1:
                self._note_folders(old, new[0])

    def _note_folders(self, old: str, new: str) -> None:
        """Record where each folder above a moved file went, as far up as the two paths agree."""
        while posixpath.basename(old) == posixpath.basename(new) and "/" in old and "/" in new:
            old, new = posixpath.dirname(old), posixpath.dirname(new)
            self._new_folders[old].add(new)

    @classmethod
    def read(cls, top: Path, sha: str) -> "_Moves | None":
        try:
            entries = log.read(top, "--no-walk", "-m", "--raw", "--no-renames", "--diff-filter=AD", sha, "--")
        except GitError:
            return None
        changes = [change for entry in entries for change in entry.changes]
        removed = {change.path: change.old_blob for change in changes if change.status == "D"}
        added = {change.path: change.new_blob for change in changes if change.status == "A"}
        return cls(removed, added)

    def is_sure(self, rename: Event) -> bool:
        old, new = rename.path, rename.new_path
        if old not in self._removed.blobs or new not in self._added.blobs:
            return False
        is_changed = self._removed.blobs[old] != self._added.blobs[new]
        sides = ((self._removed, old), (self._added, new))
        if not any(side.has_rival(path, is_changed=is_changed) for side, path in sides):
            return True
        shared = set(_endings(old)).intersection(_endings(new))
        if any(self._removed.is_alone_with(each) and self._added.is_alone_with(each) for each in shared):
            return True  # As `a/api/util.py` and `b/api/util.py`, beside `a/web/util.py`.
        return self.by_neighbours(old) == new

    def by_neighbours(self, old: str) -> str | None:
        folder = old
        while folder := posixpath.dirname(folder):
            if homes := self._new_folders.get(folder):
                new = min(homes) + old.removeprefix(folder)
                return new if len(homes) == 1 and new in self._added.blobs else None
        return None


def _endings(path: str) -> list[str]:
    """`a/b.py` and `b.py`, for `a/b.py`."""
    parts = path.split("/")
    return ["/".join(parts[position:]) for position in range(len(parts))]


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for key, path in pairs:
        groups[key].append(path)
    return groups
