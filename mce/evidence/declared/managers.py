"""Which package managers the project uses, by their lock files and `packageManager`."""

import os
import posixpath
from functools import cache

from mce.checkout import describes_another_project
from mce.evidence.declared.files import Facts
from mce.evidence.declared.versions import Versions
from mce.evidence.tree import Tree
from mce.evidence.verdict import PRESENT, UNKNOWN, Verdict
from mce.workspace import Workspace

# The managers in each table are rivals.
_RIVALS = (
    {
        "pnpm": ("pnpm-lock.yaml",),
        "yarn": ("yarn.lock",),
        "bun": ("bun.lock", "bun.lockb"),
        "npm": ("package-lock.json", "npm-shrinkwrap.json"),
    },
    {
        "uv": ("uv.lock",),
        "poetry": ("poetry.lock",),
        "pdm": ("pdm.lock",),
        "pipenv": ("Pipfile.lock", "Pipfile"),
        "pip": ("requirements.txt",),
    },
)


class Managers:
    def __init__(self, workspace: Workspace) -> None:
        self._history, self._tree = workspace.history, workspace.shared(Tree)
        self._files = workspace.shared(Versions).files
        self.verdict = cache(self._verdict)

    def _folders(self, manager: str, locks: tuple[str, ...]) -> list[str]:
        """Where a manager is in use."""
        paths = [path for name in locks for path in self._tree.paths.ending_in(name)]
        paths += [name for name in locks if name in self._tree.paths]
        manifests = (path for path in self._files.paths if path.endswith("package.json"))
        paths += [path for path in manifests if f'"{manager}@' in self._files.text(path)]
        return sorted({posixpath.dirname(path) for path in paths if not describes_another_project(path)})

    def is_used(self, manager: str) -> bool:
        return any(self._folders(manager, rivals[manager]) for rivals in _RIVALS if manager in rivals)

    def _verdict(self, manager: str) -> Verdict:
        """If a rival took its place, `now` is the rival and `was` is the file that shows the change."""
        rivals = next(each for each in _RIVALS if manager in each)
        if self.is_used(manager):
            return PRESENT
        if not self._history.head:
            return UNKNOWN

        def names_it(facts: Facts) -> bool:
            return manager in facts

        for rival, locks in rivals.items():
            for folder in self._folders(rival, locks):
                for path in (posixpath.join(folder, name) for name in rivals[manager]):
                    if self._history.existed("HEAD", path) or os.path.lexists(self._tree.top + path):
                        return UNKNOWN  # Its removal is not committed, or it is only ignored now.
                    if commits := self._history.commits(path):
                        return Verdict("changed", commits[0], path, rival)
                manifest = posixpath.join(folder, "package.json")
                is_named = f'"{rival}@' in self._files.text(manifest)
                if is_named and (change := self._files.change(f"manager {manager}", [manifest], names_it)):
                    return Verdict("changed", change.commit, manifest, rival)
        return UNKNOWN
