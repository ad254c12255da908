"""Git-ignored notes in a checked-in store. Other clones lack them, and no fix may quote or link them."""

import os
from collections.abc import Collection
from pathlib import Path

from mce import git
from mce.errors import GitError
from mce.memory.links import Links
from mce.workspace import Workspace


def local_only(workspace: Workspace, links: Links, paths: Collection[Path]) -> set[Path]:
    """Those of a store's `paths` that git ignores, whether or not they exist."""
    folder, project = links.store.path, workspace.project
    if not (paths and project.checkout and folder.is_relative_to(project.top)):
        return set()
    index = links.index.path if links.index else None
    asked = [path for path in (*paths, index) if path and path.is_relative_to(folder)]
    # The `./` keeps a name that starts with a colon from being read as a pathspec's magic.
    names = b"".join(b"./" + os.fsencode(path.relative_to(folder)) + b"\0" for path in asked)
    try:
        answer = git.paths(folder, "check-ignore", "-z", "--stdin", stdin=names, ok=(0, 1))
    except GitError as error:
        warning = f"{project.show(folder)}: some links and notes were not checked: {error}"
        if warning not in workspace.warnings:
            workspace.warnings.append(warning)
        return set(paths)
    ignored = {folder / name for name in answer}
    # Where the index is ignored too, nothing is shared, and this machine has the whole store.
    return set() if index in ignored else ignored
