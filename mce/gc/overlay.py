"""Files as they would be after some fixes, worked out in memory. Nothing is written."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from mce.checks.finding import Edit, Fix, splice
from mce.memory.load import Memory


class FileChange(NamedTuple):
    """A file's whole text, before (None if it is new) and after (None if it goes)."""

    path: Path
    before: str | None
    after: str | None


@dataclass
class Overlay:
    memory: Memory = field(default_factory=lambda: Memory([], [], []))
    """With the changes made."""
    changes: dict[Path, FileChange] = field(default_factory=dict)
    """Each leads from the file as it was read to its latest text. It need not be one of `memory`."""

    def copy(self) -> "Overlay":
        """To try changes that may have to be given up."""
        return replace(self, changes=dict(self.changes))

    def apply(self, *fixes: Fix) -> None:
        """Make fixes that were all drawn up for the present texts, and that do not overlap."""
        edits: dict[Path, list[Edit]] = defaultdict(list)
        for fix in fixes:
            for edit in fix.edits:
                edits[edit.path].append(edit)
        archived = {path for fix in fixes for path in fix.archive}
        changes = []
        for path in sorted(archived.union(edits)):
            before = self._text(path)
            after = None if path in archived else splice(before or "", edits[path])
            changes.append(FileChange(path, before, after))
        self.add(changes)

    def add(self, changes: Iterable[FileChange]) -> None:
        texts = {}
        for change in changes:
            first = self.changes.get(change.path, change)
            self.changes[change.path] = first._replace(after=change.after)
            texts[change.path] = change.after
        self.memory = self.memory.after(texts)

    def changes_since(self, earlier: "Overlay") -> list[FileChange]:
        """The changes to the files that differ from those of a copy."""
        return [change for path, change in self.changes.items() if change != earlier.changes.get(path)]

    def _text(self, path: Path) -> str | None:
        if path in self.changes:
            return self.changes[path].after
        document = self.memory.documents.get(path)
        return document.text if document else None
