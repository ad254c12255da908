"""The kinds that a dream asks about, and the verdicts that answer them without changing a file."""

from dataclasses import dataclass, replace
from pathlib import Path

from mce.checks.conflict import DECISION_LABEL
from mce.checks.finding import Fix, Place
from mce.errors import MceError
from mce.review.candidates import MAX_QUOTE, add_decisions
from mce.review.kinds.change import new_words
from mce.review.proposal import MODEL, Evidence, Proposal, now
from mce.review.request import Request, decided_already, in_place_of, require_current
from mce.review.seniority import is_older
from mce.review.sources import spans_of
from mce.text.markup import inline
from mce.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Question(Proposal):
    on_approval = "Nothing changes until it has a verdict: see `mce review update --help`."
    is_question = True
    takes_verdict = True


@dataclass(frozen=True, kw_only=True)
class NearDuplicate(Question):
    kind: str = "near-duplicate"


@dataclass(frozen=True, kw_only=True)
class StaleStatus(Question):
    kind: str = "stale-status"


@dataclass(frozen=True, kw_only=True)
class Pair(Question):
    """Two texts on the shortlist, for an agent to read."""

    kind: str = "pair"

    is_queued = False

    @property
    def hides_findings(self) -> bool:
        """An unattended model may close a pair, but cannot hide a finding that the pair becomes."""
        return self.status == "rejected" and self.origin != MODEL


@dataclass(frozen=True, kw_only=True)
class Conflict(Question):
    """If one side is a rule, that is the last quote."""

    kind: str = "conflict"

    is_planned = True
    is_in_inbox = True
    is_dispute = True

    def fix(self, workspace: Workspace) -> Fix | None:
        """To approve a conflict with a rule, and no more, is to put the note's newer decision beside it."""
        rule = self.evidence[-1]
        document = workspace.document(rule.ref)
        if document.path not in workspace.memory.instruction_paths:
            return None
        if not (spans := spans_of(document, rule.quote)):
            raise MceError(f"the rule is no longer in {rule.ref}")
        said = self.evidence[0]
        if is_older(workspace.project, workspace.document(said.ref), said.quote, document, rule.quote):
            return None
        place = Place(document.path, document.line_of(spans[0][0]))
        return add_decisions(document, [(place, self._decision(workspace))])

    def look_for_change(self, workspace: Workspace) -> bool:
        rules = workspace.document(self.evidence[-1].ref)
        return bool(spans_of(rules, f"{DECISION_LABEL} {self._decision(workspace)}"))

    def target(self, workspace: Workspace) -> Path:
        return workspace.path(self.adds_beside.ref)

    @property
    def adds_beside(self) -> Evidence:
        return self.evidence[-1]

    def _decision(self, workspace: Workspace) -> str:
        return inline(new_words(workspace, self.adds_beside.ref, self.evidence[0].quote), MAX_QUOTE)


class ConflictRequest(Request, frozen=True, kw_only=True):
    """The two sides disagree, and a person should say which holds."""

    def judge(self, workspace: Workspace, old: Proposal, origin: str) -> Proposal:
        require_current(workspace, old)
        if len(old.evidence) != 2:
            raise MceError("a conflict needs two sides")
        title = self.title or (old.title if isinstance(old, Conflict) else "These two sentences disagree")
        new = Conflict(title=title, evidence=old.evidence, rationale=self.reason, origin=origin)
        return in_place_of(old, new)


class DistinctRequest(Request, frozen=True, kw_only=True):
    """Nothing is wrong, so the proposal is closed."""

    def judge(self, workspace: Workspace, old: Proposal, origin: str) -> Proposal:
        if old.status == "rejected":
            return old
        if old.status != "new":
            raise decided_already(old)
        if origin == MODEL and old.is_queued:
            # Nobody watches that model, so on what waits for a person its word is only advice.
            return replace(old, rationale=f"The model would close this. {self.reason}".strip())
        return replace(old, status="rejected", origin=origin, reason=self.reason or "distinct", decided=now())
