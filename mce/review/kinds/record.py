"""The kinds by which a reader answers a finding without other words: `record` and `veto`."""

from dataclasses import dataclass

from mce.checks.finding import Edit, Finding, Fix
from mce.checks.marks import OUR_MARK, without_marks
from mce.memory.document import Document
from mce.redact import redact
from mce.review.proposal import CARRIED_OUT, OPEN, Proposal, stable_id
from mce.review.sources import spans_of
from mce.workspace import Workspace


def case_of(workspace: Workspace, finding: Finding) -> str:
    """The same for a finding until its line or its cause changes. A mark changes neither."""
    document = workspace.memory.documents.get(finding.path)
    words = line_words(document, finding.line) if document else ""
    cause = finding.commit or finding.message
    return stable_id(finding.kind, workspace.project.show(finding.path), redact(finding.ref), words, cause)


def line_words(document: Document, line: int) -> str:
    text = document.text[slice(*document.line_span(line))].removeprefix("\ufeff")
    return " ".join(redact(without_marks(text)).split())


@dataclass(frozen=True, kw_only=True)
class Answer(Proposal):
    """Its one quote is the finding's line."""

    case: str
    """`case_of` the finding."""

    is_about_wording = False

    @property
    def has_patch(self) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class Record(Answer):
    """The line tells of the past or of elsewhere, so the finding is no mistake."""

    kind: str = "record"
    ref: str

    on_approval = "The line stays, and its finding is not raised again until the line or its cause changes."
    is_planned = True

    @property
    def is_accepted(self) -> bool:
        return self.status in ("approved", *CARRIED_OUT)

    def fix(self, workspace: Workspace) -> Fix | None:
        """Take our mark off the reference, if it has one."""
        side = self.evidence[0]
        document = workspace.document(side.ref)
        edits = [
            Edit(document.path, *mark.span(), "")
            for start, end in spans_of(document, side.quote)
            for mark in OUR_MARK.finditer(document.text, start, end)
            if document.text[start : mark.start()].rstrip("`*_)]\"',").endswith(self.ref.rstrip(")]"))
        ]
        return Fix("take the mark off", tuple(edits)) if edits else None

    def look_for_change(self, workspace: Workspace) -> bool:
        return self.fix(workspace) is None


@dataclass(frozen=True, kw_only=True)
class Veto(Answer):
    """The finding's automatic rewrite would be wrong. It holds at once, until a person rejects it."""

    kind: str = "veto"

    on_approval = "The finding stays, and is not rewritten automatically. Reject this to allow that again."
    is_queued = False

    @property
    def is_in_force(self) -> bool:
        return self.status in (*OPEN, *CARRIED_OUT)
