"""The kinds of proposal. A new kind is one entry in `KINDS`."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from mce.checks.finding import Fix
from mce.errors import MceError
from mce.review import changes as c
from mce.review import patterns
from mce.review import reflection as r
from mce.review.proposal import Evidence, Proposal
from mce.review.skills import has_skill
from mce.workspace import Workspace


class Kind(NamedTuple):
    on_approval: str = "Nothing changes until it has a verdict: see `mce review update --help`."
    """What a person is told where there is no change to show."""
    prepare: Callable[[Workspace, tuple[Evidence, ...], c.Detail], c.Detail] | None = None
    """Turns the fields handed to `review add` into the proposal's detail. Without it, only we propose."""
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    """With `needs`, those fields."""
    draft: Callable[[Workspace, Proposal], Fix | None] | None = None
    """The change that approval leads to."""
    is_made: Callable[[Workspace, Proposal], bool] | None = None
    """Whether the files show that change."""
    queued: bool = True
    """Whether it waits for a person. The shortlist's pairs wait for an agent."""


# In the order of the queue.
KINDS = {
    "supersede": Kind(
        "", c.prepare_supersede, ("keep",), ("text", "remove"), c.draft_supersede, c.is_superseded
    ),
    "reword": Kind("", c.prepare_reword, ("text",), ("file",), c.draft_reword, c.is_reworded),
    "merge": Kind("", c.prepare_merge, ("text",), ("keep",), c.draft_merge),
    patterns.KIND: Kind(
        "Its rule is in place already.", None, ("text",), ("host",), is_made=patterns.is_made
    ),
    "rule": Kind("", c.prepare_rule, ("file", "text"), (), c.draft_rule, c.has_rule),
    r.KIND: Kind("", r.prepare, ("agent", "text"), ("file", "old"), r.draft, r.is_made),
    "conflict": Kind(draft=c.draft_decision, is_made=c.has_decision),
    "failure": Kind("Approval changes no file: it marks the failure as one to fix."),
    "skill": Kind("Its patch in the inbox adds it.", is_made=has_skill),
    "near-duplicate": Kind(),
    "stale-status": Kind(),
    "writeback": Kind("`mce writeback --mode apply` sends it once it is approved."),
    "pair": Kind(queued=False),
}
FINDING_KINDS = ("conflict", "near-duplicate", "stale-status")
"""The findings that become proposals."""


def kind_of(proposal: Proposal) -> Kind:
    return KINDS.get(proposal.kind, Kind(""))


def is_made(workspace: Workspace, proposal: Proposal) -> bool:
    """Whether the files show its change."""
    with suppress(MceError):
        return bool((check := kind_of(proposal).is_made) and check(workspace, proposal))
    return False


def draft(workspace: Workspace, proposal: Proposal) -> Fix | None:
    """The change that approving it leads to, if any. Raises `MceError` if that cannot be made now."""
    make = kind_of(proposal).draft
    return make(workspace, proposal) if make else None
