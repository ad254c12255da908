"""What commits did to a path, and where its file ended up."""

from collections.abc import Callable
from typing import NamedTuple

from mce.history.commit import Commit


class Event(NamedTuple):
    """A commit added (A), modified (M) or deleted (D) `path`, or renamed it to `new_path` (R)."""

    commit: Commit
    order: int
    """Greater than that of every event in the commit's ancestors."""
    status: str
    path: str
    new_path: str | None
    similarity: int | None
    """A rename's percentage of unchanged content: 0 for an empty file, which proves nothing."""

    def leaves(self, path: str) -> bool:
        return self.status in ("D", "R") and self.path == path


class Trail(NamedTuple):
    """The way that a file took through the history. It ends at `path`, or in a deletion if that is None.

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


EventsAt = Callable[[str], list[Event]]
"""Gives a path's events, newest first."""


def follow_path(path: str, events_at: EventsAt) -> Trail | None:
    trails = []
    for event in events_at(path):
        if event.leaves(path):
            trails.append(_follow(event, events_at))
        elif event.status != "M":
            break
    # Parallel branches may each have taken it away. A copy that survives says the most.
    return next((trail for trail in trails if trail.path), trails[-1] if trails else None)


def _follow(first: Event, events_at: EventsAt) -> Trail:
    steps, last, similarity = [first], first, 100
    while last.new_path:
        similarity = min(similarity, last.similarity or 0)
        later = [event for event in reversed(events_at(last.new_path)) if event.order > last.order]
        step = _departure(last.new_path, later)
        if step is None:
            break
        last = step
        steps.append(last)
    return Trail(last.new_path, tuple(steps), similarity)


def _departure(path: str, oldest_first: list[Event]) -> Event | None:
    """The first rename away from `path`, or else a deletion that was not undone."""
    deletion = None
    for event in oldest_first:
        if event.status == "M":
            continue
        if not event.leaves(path):
            if deletion and event.status == "R":
                break  # Another file took the name.
            deletion = None
        elif event.new_path:
            return event
        else:
            deletion = deletion or event
    return deletion
