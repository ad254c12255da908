"""Which files git ignores. The shared copy is made to be committed, and they are not."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from mce import git
from mce.errors import GitError


def ignored_by_git(paths: Iterable[Path], top: Path) -> set[Path]:
    """Those that the checkout at `top`, or one inside it, ignores. A link counts with its target."""
    asked: dict[Path, dict[Path, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        for real in {Path(os.path.realpath(path)), Path(os.path.realpath(path.parent), path.name)}:
            for folder in real.parents:
                if folder.is_relative_to(top) and os.path.lexists(folder / ".git"):
                    asked[folder][real].append(path)
    return {path for folder, names in asked.items() for real in _ask(folder, names) for path in names[real]}


def _ask(top: Path, paths: Iterable[Path]) -> set[Path]:
    names = b"".join(b"./" + os.fsencode(path.relative_to(top)) + b"\0" for path in paths)
    try:
        # With the index, git refuses a path inside a submodule.
        matched = git.paths(top, "check-ignore", "--no-index", "-z", "--stdin", stdin=names, ok=(0, 1))
        tracked = set(git.paths(top, "ls-files", "-z")) if matched else set()
    except GitError:
        return set(paths)  # Where git cannot tell, nothing is shared.
    return {top / name for name in matched if name.removeprefix("./") not in tracked}
