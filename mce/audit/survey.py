"""What all the asks start from: one pass over the memory. Each part is worked out when it is first needed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mce.checks.finding import Doubt, Finding
from mce.memory.document import Document
from mce.memory.load import Memory
from mce.review.examine import Pass, examine
from mce.review.proposal import Proposal
from mce.workspace import Workspace


@dataclass(frozen=True)
class Survey:
    workspace: Workspace
    only: Collection[Path] | None = None
    """If set, the files that are asked about."""

    @cached_property
    def examined(self) -> Pass:
        return examine(self.workspace, only=self.only)

    @property
    def memory(self) -> Memory:
        return self.examined.memory

    @property
    def proposals(self) -> Sequence[Proposal]:
        return self.examined.proposals

    def covers(self, path: Path) -> bool:
        return self.only is None or path in self.only

    @cached_property
    def documents(self) -> list[Document]:
        """Those that tell of this project's code."""
        memory = self.memory
        return [
            document
            for path, document in memory.documents.items()
            if self.covers(path)
            and not (document.universal or path in memory.aside or document in memory.personas)
        ]

    @cached_property
    def findings(self) -> list[Finding]:
        """Marked ones too, but no conflicts."""
        return self.examined.findings()

    @cached_property
    def doubts(self) -> list[Doubt]:
        return self.examined.doubts(self.findings)
