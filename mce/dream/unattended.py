"""What a run that nobody watches leaves alone: the notes that git tracks, which belong in a commit."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from mce import git
from mce.checks.finding import Finding
from mce.errors import GitError
from mce.gc.plan import Plan
from mce.memory.links import fold
from mce.memory.load import Memory
from mce.project import find_checkout

NIGHTLY = "nightly"
MAX_CHANGES = 5
SPARED = "run `mce dream --apply`: a nightly run changes no note that git tracks"


def for_later_nights(plan: Plan) -> int:
    """How many of the deferred fixes a night has room for."""
    return sum(plan.oversized.get(name, 0) <= MAX_CHANGES for name in plan.deferred)


def tracked_notes(memory: Memory) -> frozenset[Path]:
    """In whichever repository, such as one of dotfiles. Where git cannot say, every note counts."""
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
    return frozenset(tracked - memory.pinned)


def explain_spared(finding: Finding, tracked: frozenset[Path]) -> Finding:
    """The planner takes tracked notes for pinned ones, and its advice says so."""
    near = finding.path in tracked or finding.path.with_name("MEMORY.md") in tracked
    if near and "pinned" in finding.advice:
        return replace(finding, advice=SPARED)
    return finding
