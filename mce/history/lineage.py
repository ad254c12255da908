"""What became of a path, by the indexed history. Paths are relative to the top of the checkout."""

from pathlib import Path
from typing import NamedTuple, Self

from mce.graph.schema import open_reader


class Event(NamedTuple):
    """A commit added (A), modified (M) or deleted (D) `path`, or renamed it to `new_path` (R).

    `similarity` is a rename's percentage of unchanged content: 0 for an empty file, which proves nothing.
    """

    sha: str
    time: int
    subject: str
    status: str
    path: str
    new_path: str | None
    similarity: int | None


class Fate(NamedTuple):
    """Where a file ended up: at `path`, or deleted if that is None.

    `steps` are the renames on the way, and then the deletion if there was one.
    `similarity` is the lowest of those renames', or 100 if there was none.
    """

    path: str | None
    steps: tuple[Event, ...]
    similarity: int

    @property
    def first(self) -> Event:
        """What took it from the path asked about."""
        return self.steps[0]

    @property
    def last(self) -> Event:
        return self.steps[-1]


_EVENTS = """
SELECT id, sha, time, subject, status, coalesce(old_path, path),
       CASE WHEN old_path IS NOT NULL THEN path END, similarity
FROM changes JOIN commits ON id = commit_id WHERE path = ?1 OR old_path = ?1 ORDER BY id DESC
"""
# In bytewise order, "0" follows "/".
_LAST_LOSS = """
SELECT sha FROM changes JOIN commits ON id = commit_id
WHERE status = 'D' AND (path = ?1 OR path > ?1 || '/' AND path < ?1 || '0')
   OR old_path = ?1 OR old_path > ?1 || '/' AND old_path < ?1 || '0'
ORDER BY id DESC LIMIT 1
"""


class Lineage:
    """A context manager on an index's path."""

    def __init__(self, db_path: Path | str) -> None:
        self._db = open_reader(Path(db_path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def gone(self) -> set[str]:
        """Every path that was ever deleted or renamed away, even if it came back."""
        return self._paths("SELECT path FROM changes WHERE status = 'D'")

    def ever(self) -> set[str]:
        """Every path that a commit touched."""
        return self._paths("SELECT DISTINCT path FROM changes")

    def last_loss(self, path: str) -> str:
        """The newest commit that deleted a file or moved it away, or any file in a folder. Empty if none."""
        row = self._db.execute(_LAST_LOSS, (_as_stored(path),)).fetchone()
        return row[0] if row else ""

    def events(self, path: str) -> list[Event]:
        """All that happened at `path`, renames to it included, newest first in topological order."""
        return [event for _, event in self._numbered(path)]

    def fate(self, path: str) -> Fate | None:
        """What became of the last file at `path`. None if there never was one, or it is still there."""
        fates = []
        for number, event in self._numbered(path):
            if _leaves(event, path):
                fates.append(self._follow(number, event))
            elif event.status != "M":
                break
        # Parallel branches may each have taken it away. A copy that survives says the most.
        return next((fate for fate in fates if fate.path), fates[-1] if fates else None)

    def _follow(self, number: int, first: Event) -> Fate:
        steps, last, similarity = [first], first, 100
        while last.new_path:
            similarity = min(similarity, last.similarity or 0)
            step = self._next_departure(last.new_path, number)
            if step is None:
                break
            number, last = step
            steps.append(last)
        return Fate(last.new_path, tuple(steps), similarity)

    def _next_departure(self, path: str, after: int) -> tuple[int, Event] | None:
        """The first rename away from `path` after a commit, or else a deletion that was not undone."""
        deletion = None
        for number, event in reversed(self._numbered(path)):
            if number <= after or event.status == "M":
                continue
            if not _leaves(event, path):
                if deletion and event.status == "R":
                    break  # Another file took the name.
                deletion = None
            elif event.new_path:
                return number, event
            else:
                deletion = deletion or (number, event)
        return deletion

    def _numbered(self, path: str) -> list[tuple[int, Event]]:
        return [(row[0], Event(*row[1:])) for row in self._db.execute(_EVENTS, (_as_stored(path),))]

    def _paths(self, select: str) -> set[str]:
        rows = self._db.execute(f"{select} UNION ALL SELECT old_path FROM changes WHERE old_path IS NOT NULL")
        return {path for (path,) in rows}


def _as_stored(path: str) -> str:
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _leaves(event: Event, path: str) -> bool:
    return event.status in ("D", "R") and event.path == path
