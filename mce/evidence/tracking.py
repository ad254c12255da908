"""Which documents git tracks, in whichever repository holds them, such as one of dotfiles."""

from functools import cache
from pathlib import Path

from mce import git
from mce.errors import GitError
from mce.memory.links import fold
from mce.project import find_checkout
from mce.workspace import Workspace


class Tracking:
    def __init__(self, _: Workspace) -> None:
        self._checkout_of = cache(find_checkout)
        self._listed = cache(_markdown_files)
        self.is_tracked = cache(self._is_tracked)

    def _is_tracked(self, path: Path) -> bool:
        """Where git cannot say, it counts as tracked."""
        checkout = self._checkout_of(path.parent)
        if checkout is None:
            return False
        listed = self._listed(checkout.top)
        return listed is None or fold(path.relative_to(checkout.top).as_posix()) in listed


def _markdown_files(top: Path) -> set[str] | None:
    try:
        return {fold(name) for name in git.paths(top, "ls-files", "-z", "--", ":(icase)*.md")}
    except GitError:
        return None
