"""A proposal: anything that needs a decision, with the evidence for it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

STATUSES = ("new", "approved", "monitor", "rejected", "applied", "verified", "regressed")
OPEN = ("new", "monitor", "approved")
"""The statuses of a proposal that is neither turned down nor carried out."""
CARRIED_OUT = ("applied", "verified", "regressed")
UNDONE = "it was undone; `mce dream --apply --redo` makes it again"
"""The reason that an undo gives a proposal. The next decision replaces it."""
MODEL = "model"
"""The origin of what `mce llm` proposes."""
FAILURE_CLASSES = ("verifier-bug", "tool-bug", "context-gap", "schema-gap", "prompt-gap")
"""The first leads the queue: while the verifier is wrong, no other result can be trusted."""

# Details that we keep up to date by ourselves, and that change nothing about what is decided.
_BOOKKEEPING = ("line", "proof", "outcome", "mem0_config")


class Evidence(NamedTuple):
    """A quote, and where it stands. `source` names an entry of `sources.SOURCES`."""

    ref: str
    """For a file, `Project.show` of its path."""
    quote: str
    line: int = 0
    source: str = "file"

    def as_json(self) -> dict[str, Any]:
        return {self.source: self.ref, "line": self.line, "quote": self.quote}


@dataclass(frozen=True)
class Proposal:
    id: str
    kind: str
    """An entry of `kinds.KINDS`."""
    title: str
    evidence: tuple[Evidence, ...]
    detail: dict[str, Any] = field(default_factory=dict)
    """What its kind needs, as JSON values."""
    origin: str = "dream"
    """Who put it as it stands: `dream`, `agent`, `person`, or the command that found it."""
    status: str = "new"
    reason: str = ""
    """Why it has that status."""
    created: str = ""
    decided: str = ""
    run: str = ""
    """The run that applied it, if it changed a store."""
    gone: bool = False
    """The text that it is about is no longer there, so it waits for nobody."""

    @property
    def subject(self) -> str:
        return subject_of(self.evidence)

    @property
    def was_undone(self) -> bool:
        return (self.status, self.reason) == ("approved", UNDONE)

    @property
    def revision(self) -> str:
        """It changes with anything that a decision rests on: the words, the evidence, another decision."""
        detail = {key: value for key, value in self.detail.items() if key not in _BOOKKEEPING}
        decision = self.status, self.reason, self.decided
        return stable_id(self.kind, self.title, self.subject, detail, decision, self.gone)

    @property
    def as_seen(self) -> str:
        """Its name for a decision that holds only if it is still as it is now. See `Ledger.get`."""
        return f"{self.id}@{self.revision}"

    @property
    def standing(self) -> str:
        """Its status, with the reason."""
        return f"{self.status} ({self.reason})" if self.reason else self.status

    def as_json(self) -> dict[str, Any]:
        evidence = [each.as_json() for each in self.evidence]
        return {**asdict(self), "evidence": evidence, "revision": self.revision}


def stable_id(*parts: object) -> str:
    """An id made from JSON values. Give it all that tells two proposals apart, and no line number."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def subject_of(evidence: Iterable[Evidence]) -> str:
    """The same for the same quotes in the same sources, in any order and on any line."""
    return stable_id(sorted((each.source, each.ref, " ".join(each.quote.split())) for each in evidence))
