"""Work that is not settled: uncommitted changes, unmerged branches and other worktrees."""

import os
from functools import cached_property

from mce import git
from mce.checks.context import Context
from mce.checks.evidence.pathset import PathSet

# The most recently used branches, and their newest unmerged commits, that are read.
MAX_BRANCHES = 200
MAX_BRANCH_COMMITS = 2000

_TRUNKS = frozenset({"main", "master", "trunk", "develop"})


class Branches:
    """Each answer costs one git command, on first use."""

    def __init__(self, context: Context) -> None:
        self.top = context.project.top
        self.head = (
            git.ask(self.top, "rev-parse", "-q", "--verify", "HEAD^{commit}")
            if context.project.checkout
            else None
        )

    def _lines(self, *args: str) -> list[str]:
        return (git.ask(self.top, *args) or "").splitlines() if self.head else []

    @cached_property
    def _refs(self) -> list[list[str]]:
        fields = "--format=%(objectname) %(refname) %(symref)"
        return [
            line.split()
            for line in self._lines(
                "for-each-ref", "--sort=-committerdate", fields, "refs/heads", "refs/remotes"
            )
        ]

    @cached_property
    def _trunks(self) -> list[str]:
        """The tips of the main branches. Failing a usual name, those not recorded as cut from another."""
        named = [
            sha
            for sha, name, *target in self._refs
            if target or name.split("/", 2 if name.startswith("refs/heads/") else 3)[-1] in _TRUNKS
        ]
        local = {name: sha for sha, name, *_ in self._refs if name.startswith("refs/heads/")}
        if named or len(local) <= 1:
            return named
        entries = self._lines(
            "log", "-g", "--branches", "--format=%gD", "--grep-reflog=^branch: Created from"
        )
        cut = {entry.rpartition("@{")[0].removeprefix("refs/heads/") for entry in entries}
        return [sha for name, sha in local.items() if name.removeprefix("refs/heads/") not in cut]

    @cached_property
    def unmerged(self) -> set[str]:
        """The commits of HEAD that no main branch has. Empty if no branch is known as the main one."""
        if not self._trunks or self.head in self._trunks:
            return set()
        return set(self._lines("rev-list", "HEAD", "--not", *self._trunks, "--"))

    @cached_property
    def _fork(self) -> str | None:
        return git.ask(self.top, "merge-base", "HEAD", *self._trunks)

    def is_new_here(self, name: str, *, is_path: bool) -> bool:
        """Whether HEAD is unmerged, and the main branch lacked a path or a word when HEAD left it."""
        if not self.unmerged:
            return False
        if self._fork is None:
            return True
        if is_path:
            return not git.ask(self.top, "rev-parse", "-q", "--verify", f"{self._fork}:{name}")
        return not git.ask(self.top, "grep", "-lwFI", "-e", name, self._fork, "--", ":!*.md")

    @cached_property
    def ahead(self) -> list[str]:
        """Arguments for `git log` that select the commits of other branches which HEAD lacks."""
        tips = dict.fromkeys(sha for sha, *_ in self._refs[:MAX_BRANCHES] if sha != self.head)
        return [f"--max-count={MAX_BRANCH_COMMITS}", "--no-merges", *tips, "^HEAD"] if tips else []

    @cached_property
    def elsewhere(self) -> PathSet:
        """The files that unmerged branches have added or changed.

        A branch that merely started before a deletion does not count, or one forgotten branch would hide all.
        """
        if not self.ahead:
            return PathSet(())
        options = ("-z", "--format=", "--name-only", "--no-renames", "--diff-filter=AM")
        return PathSet(filter(None, git.paths(self.top, "log", *options, *self.ahead, "--")))

    @cached_property
    def staged_deletions(self) -> list[str]:
        """The files that HEAD has and git's list no longer does."""
        options = ("-z", "--cached", "--name-only", "--no-renames", "--diff-filter=D")
        return git.paths(self.top, "diff-index", *options, "HEAD", "--") if self.head else []

    @cached_property
    def _worktrees(self) -> list[str]:
        lines = self._lines("worktree", "list", "--porcelain")
        folders = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
        return [folder for folder in folders if os.path.realpath(folder) != str(self.top)]

    def in_other_worktree(self, path: str) -> bool:
        return any(os.path.lexists(os.path.join(folder, path)) for folder in self._worktrees)
