"""What all the asks start from: one pass over the memory. Each part is worked out when it is first needed."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from mce.checks.finding import Doubt, Finding
from mce.memory.document import Document
from mce.memory.load import Memory
from mce.review.examine import Pass, examine
from mce.review.kinds.choice import Choice
from mce.review.proposal import OPEN, Proposal
from mce.workspace import Workspace

T = TypeVar("T")
Sign = TypeVar("Sign", Finding, Doubt)


@dataclass(frozen=True)
class Survey:
    workspace: Workspace
    only: Collection[Path] | None = None
    """If set, the files that are asked about."""
    _shared: dict[Any, Any] = field(default_factory=dict)

    def shared(self, make: Callable[["Survey"], T]) -> T:
        """`make(self)`, made on first use and then kept."""
        if make not in self._shared:
            self._shared[make] = make(self)
        value: T = self._shared[make]
        return value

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

    @cached_property
    def findings_in(self) -> dict[Path, list[Finding]]:
        return _by_path(self.findings)

    @cached_property
    def doubts_in(self) -> dict[Path, list[Doubt]]:
        return _by_path(self.doubts)

    @cached_property
    def leaving(self) -> set[Path]:
        """The notes that an open proposal would archive or rewrite. Nothing more is asked about them."""
        waiting = (each for each in self.proposals if each.status in OPEN and not each.gone)
        return {path for each in waiting if _takes_whole_note(each) and (path := each.target(self.workspace))}


def _takes_whole_note(proposal: Proposal) -> bool:
    archives_one_side = isinstance(proposal, Choice) and bool(proposal.versions)
    return archives_one_side or proposal.kind in ("archive", "rewrite")


def _by_path(signs: Iterable[Sign]) -> dict[Path, list[Sign]]:
    found: dict[Path, list[Sign]] = {}
    for sign in signs:
        found.setdefault(sign.path, []).append(sign)
    return found
