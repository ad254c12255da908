"""Which notes may be sent, and why the others may not."""

import hashlib
import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from mce.checks.finding import Finding
from mce.integrations.mem0.confirm import Claims, confirm
from mce.memory.document import Document
from mce.memory.links import is_topic_index
from mce.project import Project
from mce.redact import redact
from mce.review.examine import Pass
from mce.review.proposal import OPEN
from mce.text.markup import one_line

MAX_CHARS = 50_000
_PERSONAL = re.compile(r"(user|feedback)(?:[_ -]|$)")
# Also where the frontmatter is damaged or oddly shaped: a doubt costs one approval, a miss cannot be undone.
_PERSONAL_LINE = re.compile(r"""^[ \t]*type[ \t]*:[\s\["'-]*(user|feedback)\b""", re.I | re.M)
_STALE_MARK = re.compile(r"\[STALE: |# STALE\b")
_DOUBTS = {
    "secret": "it holds a secret, which would be sent redacted",
    "drifted": "the code that it cites changed after it was written",
    "stale-status": "its status may be out of date",
}


@dataclass
class Candidate:
    note: Document
    key: str
    """The note's name in the store: the same in every work tree, and telling nothing of its path."""
    text: str
    """What would be sent, redacted."""
    claims: Claims
    status: str
    """confirmed, approved, needs-approval, rejected or withheld."""
    reason: str
    proposal: str | None = None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:32]

    @property
    def is_sendable(self) -> bool:
        return self.status in ("confirmed", "approved")

    def metadata(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"note": self.key, "digest": self.digest, "basis": self.status}
        facts["written"] = self.note.mtime_ns // 10**9
        return {**facts, "file": redact(self.note.path.name), "type": one_line(self.note.type, 40)}

    def as_json(self, project: Project) -> dict[str, Any]:
        return {
            "file": project.show(self.note.path),
            "status": self.status,
            "reason": self.reason,
            "proposal": self.proposal,
            "confirmed": [*map(one_line, self.claims.confirmed)],
            "unconfirmed": [*map(one_line, self.claims.unconfirmed)],
            "text": self.text,
        }


def find_candidates(examined: Pass) -> list[Candidate]:
    """One for each of the project's own notes, by the code alone: no approval is looked up yet."""
    workspace, memory = examined.workspace, examined.memory
    project = workspace.project
    notes = [n for n in memory.own_notes if not (n.universal or n.is_index or is_topic_index(n))]
    findings: dict[Path, list[Finding]] = defaultdict(list)
    for finding in replace(examined, only={note.path for note in notes}).findings():
        findings[finding.path].append(finding)
    disputed = _in_conflict(examined)
    claims = confirm(workspace, notes)
    candidates = []
    for note in notes:
        text = text_of(note)
        if reason := _withheld(note, text, findings[note.path]):
            status = "withheld"
        elif reason := _doubt(note, claims[note], findings[note.path], project.show(note.path) in disputed):
            status = "needs-approval"
        else:
            status, reason = "confirmed", "the code confirms all its claims"
        candidates.append(Candidate(note, key_of(project, note.path), text, claims[note], status, reason))
    return candidates


def key_of(project: Project, path: Path) -> str:
    name = path.relative_to(project.top) if path.is_relative_to(project.top) else path
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:24]


def text_of(note: Document) -> str:
    """The note's words, without the frontmatter that only a host uses. An episode is all frontmatter."""
    parts = [note.text] if note.is_episode else [note.description, note.body]
    lines = "\n\n".join(filter(None, (part.removeprefix("\ufeff").strip() for part in parts))).splitlines()
    return redact("\n".join(lines))


def _withheld(note: Document, text: str, findings: list[Finding]) -> str:
    """What no approval overrules."""
    for finding in findings:
        if finding.kind.startswith("stale-") and finding.severity == "error":
            return f"it is stale: {one_line(finding.message, 200)}"
    if _STALE_MARK.search(note.text):
        return "it is marked as stale"
    if len(text) > MAX_CHARS:
        return f"it is longer than the limit of {MAX_CHARS:,} characters"
    return "" if text else "it is empty"


def _doubt(note: Document, claims: Claims, findings: list[Finding], is_disputed: bool) -> str:
    """What only a person can settle."""
    # These two hold even where a note or the settings silence the finding.
    if redact(note.text) != note.text:
        return _DOUBTS["secret"]
    named = _PERSONAL.match(note.type) or _PERSONAL.match(note.path.stem.lower())
    if personal := named or _PERSONAL_LINE.search(note.text):
        return f"it is a {personal[1].lower()} note"
    if is_disputed:
        return "it is in an open conflict"
    if claims.unconfirmed:
        more = f" and {len(claims.unconfirmed) - 1:,} more" if claims.unconfirmed[1:] else ""
        return f"the code cannot confirm `{one_line(claims.unconfirmed[0], 80)}`{more}"
    if not claims.confirmed:
        return "it makes no claim that the code can confirm"
    return next((_DOUBTS[finding.kind] for finding in findings if finding.kind in _DOUBTS), "")


def _in_conflict(examined: Pass) -> set[str]:
    """Both sides of each conflict that was found or that an agent reported, unless it was turned down."""
    show = examined.workspace.project.show
    files = {
        evidence.ref
        for proposal in examined.proposals
        if proposal.is_dispute and proposal.status in OPEN and not proposal.gone
        for evidence in proposal.evidence
    }
    for finding in examined.conflicts():
        if finding.kind == "conflict":
            files |= {show(place.path) for place in (finding, finding.other) if place}
    return files
