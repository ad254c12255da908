"""Who a set of output files is for: the user alone, or whoever reads the shared copy."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mce.checkout import ignored_below
from mce.checks.finding import Finding
from mce.memory.load import Memory
from mce.project import Project
from mce.text.markup import portable


@dataclass(frozen=True)
class Audience:
    project: Project
    memory: Memory
    folder: Path
    shared: bool

    def may_see(self, path: Path) -> bool:
        if not self.shared:
            return True
        if self._is_ignored(path) or any(path == each.path for each in self.memory.excerpts):
            return False
        document = self.memory.documents.get(path)
        if store := document.store if document else self.memory.store_of(path):
            return not store.private
        return path.is_relative_to(self.project.top) and ".local." not in path.name.lower()

    def _is_ignored(self, path: Path) -> bool:
        known = self._ignored
        if path not in known:
            known[path] = bool(ignored_below([path], self.project.top))
        # A copy in an ignored folder is as private as the notes beside it.
        return known[path] and not (known[self.folder] and path.is_relative_to(self.folder))

    @cached_property
    def _ignored(self) -> dict[Path, bool]:
        """Git is asked about all the documents at once."""
        paths = [*self.memory.documents, self.folder]
        ignored = ignored_below(paths, self.project.top)
        return {path: path in ignored for path in paths}

    def findings(self, findings: list[Finding]) -> list[Finding]:
        return [f for f in findings if self.may_see(f.path) and (not f.other or self.may_see(f.other.path))]

    def scrub(self, text: str) -> str:
        """The shared copy names no folder of this machine."""
        return portable(text, self.project.root) if self.shared else text

    def path_to(self, path: Path, start: Path) -> str:
        return Path(os.path.relpath(path, start)).as_posix()
