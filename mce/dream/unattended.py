"""What a run that nobody watches leaves alone: the notes that git tracks, which belong in a commit."""

from collections import defaultdict
from functools import cache
from pathlib import Path

from mce import git
from mce.errors import GitError
from mce.gc.plan import Plan
from mce.memory.links import fold
from mce.memory.load import Memory
from mce.project import find_checkout

NIGHTLY = "nightly"
MAX_CHANGES = 5
_TRACKED = "run `mce dream --apply`: a nightly run changes no note that git tracks"


def for_later_nights(plan: Plan) -> int:
    """How many of the deferred fixes a night has room for."""
    return sum(plan.oversized.get(name, 0) <= MAX_CHANGES for name in plan.deferred)


def protect_tracked(memory: Memory) -> dict[Path, str]:
    """For the planner: the notes that any repository tracks, such as one of dotfiles, each with the reason.

    Where git cannot say, every note counts as tracked.
    """
    checkout_of = cache(find_checkout)
    by_top: dict[Path, list[Path]] = defaultdict(list)
    for note in memory.notes:
        if note.path not in memory.instruction_paths and (checkout := checkout_of(note.path.parent)):
            by_top[checkout.top].append(note.path)
    tracked: set[Path] = set()
    for top, notes in by_top.items():
        try:
            listed = {fold(name) for name in git.paths(top, "ls-files", "-z", "--", ":(icase)*.md")}
            tracked.update(path for path in notes if fold(path.relative_to(top).as_posix()) in listed)
        except GitError:
            tracked.update(notes)
    return dict.fromkeys(tracked, _TRACKED)
