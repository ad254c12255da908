"""Who a set of output files is for: the user alone, or whoever reads the shared copy."""

import os
from dataclasses import dataclass
from pathlib import Path

from mce.checks.finding import Finding
from mce.markup import portable
from mce.memory.load import Memory
from mce.project import Project


@dataclass(frozen=True)
class Audience:
    project: Project
    memory: Memory
    folder: Path
    shared: bool

    def may_see(self, path: Path) -> bool:
        if not self.shared:
            return True
        document = self.memory.documents.get(path)
        if store := document.store if document else self.memory.store_of(path):
            return not store.private
        return path.is_relative_to(self.project.top) and ".local." not in path.name.lower()

    def findings(self, findings: list[Finding]) -> list[Finding]:
        return [f for f in findings if self.may_see(f.path) and (not f.other or self.may_see(f.other.path))]

    def scrub(self, text: str) -> str:
        """The shared copy names no folder of this machine."""
        return portable(text, self.project.root) if self.shared else text

    def path_to(self, path: Path, start: Path) -> str:
        return Path(os.path.relpath(path, start)).as_posix()
