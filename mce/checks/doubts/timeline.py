"""The recent commits of the main line, and the files and folders that came and went in them.

A commit's *age* is the number of commits after it, so HEAD has age 0. What happened at an age below that of
a line happened after the line was written.
"""

import posixpath
from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from mce.checkout import is_foreign
from mce.evidence.pathset import PathSet
from mce.history import log

MOST_COMMITS = 1000


class Event(NamedTuple):
    age: int
    path: str
    verb: str
    """`gained` or `lost`."""


class Timeline:
    def __init__(self, top: Path, head: str | None, paths: PathSet) -> None:
        """`paths` are the files as they are now. Raises `GitError`."""
        options = ("--first-parent", "-m", "--raw", "--no-renames", f"-{MOST_COMMITS}")
        entries = log.read(top, *options, head, "--") if head else []
        self.commits = [entry.commit for entry in entries]
        self._ages = {commit.sha: age for age, commit in enumerate(self.commits)}
        self._times = list(accumulate((-commit.time for commit in self.commits), max))
        self.edits: dict[str, list[int]] = defaultdict(list)
        """The ages at which each file changed."""
        self._deleted: dict[str, int] = {}
        self._oldest: dict[str, tuple[int, str]] = {}
        for age, entry in enumerate(entries[:-1]):  # Nothing is known of the time before the last.
            for change in entry.changes:
                self._note(age, change, paths)
        self.gone = PathSet(path for path in self._deleted if path not in paths)
        self.entries: dict[str, list[Event]] = defaultdict(list)
        """For each folder, the entries that it gained or lost, newest first."""
        for event in sorted(self._events(paths)):
            self.entries[posixpath.dirname(event.path)].append(event)

    def _note(self, age: int, change: log.Change, paths: PathSet) -> None:
        if not is_foreign(change.path):
            self.edits[change.path].append(age)
            self._oldest[change.path] = age, change.status
            if change.status == "D" and change.path not in paths:
                self._deleted.setdefault(change.path, age)

    def _events(self, paths: PathSet) -> list[Event]:
        """A folder came with its oldest file, and went with its last."""
        came: dict[str, int] = {}
        for path in paths.spelling:
            age, status = self._oldest.get(path, (0, ""))
            age = age if status == "A" else MOST_COMMITS
            while path and came.get(path, -1) < age:
                came[path], path = age, posixpath.dirname(path)
        for path, age in list(self._deleted.items()):
            while (path := posixpath.dirname(path)) and path not in paths:
                self._deleted[path] = min(age, self._deleted.get(path, age))
        gained = [Event(age, path, "gained") for path, age in came.items() if age < MOST_COMMITS]
        return gained + [Event(age, path, "lost") for path, age in self._deleted.items()]

    def age_of(self, sha: str, time: int) -> int:
        """For a commit of another branch, or for no commit, that of the newest one by its time."""
        if sha in self._ages:
            return self._ages[sha]
        return max(min(bisect_left(self._times, -time), len(self.commits) - 1), 0)

    def loss_of(self, suffix: str) -> Event | None:
        """The latest loss of a file or folder whose path ends so."""
        paths = (path for path in self.gone.ending_in(suffix) if path in self._deleted)
        return min((Event(self._deleted[path], path, "lost") for path in paths), default=None)
