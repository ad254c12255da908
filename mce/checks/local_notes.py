"""Git-ignored notes in a checked-in store. Other clones lack them, and no fix may quote or link them."""

from collections.abc import Collection
from pathlib import Path

from mce import checkout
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
    try:
        ignored = checkout.ignored(folder, asked)
    except GitError as error:
        workspace.not_checked(f"{project.show(folder)}: some links and notes were not checked: {error}")
        return set(paths)
    # Where the index is ignored too, nothing is shared, and this machine has the whole store.
    return set() if index in ignored else ignored
