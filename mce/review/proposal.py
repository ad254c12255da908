"""A proposal: anything that needs a decision, with the evidence for it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

STATUSES = ("new", "approved", "monitor", "rejected", "applied", "verified", "regressed")
OPEN = ("new", "monitor", "approved")
"""The statuses of a proposal that is neither turned down nor carried out."""
MODEL = "model"
"""The origin of what `mce llm` proposes."""
FAILURE_CLASSES = ("verifier-bug", "tool-bug", "context-gap", "schema-gap", "prompt-gap")
"""The first leads the queue: while the verifier is wrong, no other result can be trusted."""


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

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "evidence": [each.as_json() for each in self.evidence]}


def stable_id(*parts: object) -> str:
    """An id made from JSON values. Give it all that tells two proposals apart, and no line number."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def subject_of(evidence: Iterable[Evidence]) -> str:
    """The same for the same quotes in the same sources, in any order and on any line."""
    return stable_id(sorted((each.source, each.ref, " ".join(each.quote.split())) for each in evidence))
