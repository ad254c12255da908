"""What the main branch has done that this checkout lacks. Memory outside git serves that branch too."""

from functools import cached_property

from mce import git
from mce.errors import GitError
from mce.evidence.branches import Branches
from mce.evidence.pathset import PathSet
from mce.workspace import Workspace


class Trunk:
    def __init__(self, workspace: Workspace) -> None:
        self._top = workspace.project.top
        self._branches = workspace.shared(Branches)

    @cached_property
    def _forks(self) -> dict[str, str]:
        """For each tip of a main branch that HEAD lacks, the last commit that the two share."""
        head = self._branches.head
        tips = set(self._branches.own_trunks) - {head}
        forks = {tip: git.ask(self._top, "merge-base", "HEAD", tip) for tip in tips}
        return {tip: fork for tip, fork in forks.items() if fork and fork != tip}

    @property
    def is_ahead(self) -> bool:
        return bool(self._forks)

    @cached_property
    def _changed(self) -> PathSet | None:
        """The files that those commits changed. None if HEAD is only an old commit of a main branch."""
        head = self._branches.head
        if head in self._forks.values() and head not in self._branches.trunks:
            return None
        try:
            options = ("diff-tree", "-r", "-z", "--name-only", "--no-renames")
            changes = [git.paths(self._top, *options, fork, tip) for tip, fork in self._forks.items()]
        except GitError:
            return None
        return PathSet(path for paths in changes for path in paths)

    def may_differ(self, *paths: str | None) -> bool:
        """Whether what this checkout shows of some files may no longer hold on the main branch."""
        if not self.is_ahead:
            return False
        return self._changed is None or any(path in self._changed for path in paths if path)
