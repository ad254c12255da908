"""The kind `failure`: a tool that keeps failing with one message, as `mce reflect` found it."""

from dataclasses import dataclass, replace

from mce.errors import MceError
from mce.review.json_input import Text
from mce.review.proposal import FAILURE_CLASSES, OPEN, Proposal
from mce.review.request import Request, decided_already
from mce.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Failure(Proposal):
    kind: str = "failure"
    tool: str = ""
    message: str = ""
    count: int = 0
    class_: str | None = None
    """One of `FAILURE_CLASSES`, once a reader has said where the fault lies."""
    scored: bool | None = None
    """Set once the scorecard has counted its approval."""

    on_approval = "Approval changes no file: it marks the failure as one to fix."

    @property
    def is_urgent(self) -> bool:
        return self.class_ == FAILURE_CLASSES[0]

    def require_takes_verdict(self) -> None:
        raise MceError(f"{self.id} is a failure, so its verdict is one of {', '.join(FAILURE_CLASSES)}")


class FailureClassRequest(Request, frozen=True, kw_only=True):
    """Where the fault of a failure lies. It decides nothing."""

    verdict: Text

    @classmethod
    def require_fit(cls, old: Proposal) -> None:
        if not isinstance(old, Failure):
            raise MceError(f"{old.id} is a {old.kind} proposal, and only a failure takes a class")

    def judge(self, workspace: Workspace, old: Proposal, origin: str) -> Proposal:
        assert isinstance(old, Failure)
        if old.status not in OPEN:
            raise decided_already(old)
        title = self.title or old.title.removeprefix(f"{old.class_}: ")
        return replace(old, title=f"{self.verdict}: {title}", class_=self.verdict, rationale=self.reason)
