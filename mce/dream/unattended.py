"""What a run that nobody watches leaves alone: the notes that git tracks, which belong in a commit."""

from pathlib import Path

from mce.checkout import Tracked
from mce.gc.plan import Plan
from mce.memory.load import Memory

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
    tracked = Tracked(in_doubt=True)
    notes = (note.path for note in memory.notes if note.path not in memory.instruction_paths)
    return {path: _TRACKED for path in notes if path in tracked}
