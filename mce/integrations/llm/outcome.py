"""What came of a run of the model leg."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mce.review.patches import Patch
from mce.review.proposal import Proposal
from mce.text.markup import count


@dataclass
class Outcome:
    report: Path
    called: bool = False
    """False if there was nothing new to judge."""
    cost: float = 0
    backed: bool = False
    """The model was shown a trajectory."""
    proposals: list[Proposal] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    left_out: int = 0
    batches: int = 0
    answered: int = 0
    """How many of the audit's items it closed."""

    @property
    def summary(self) -> str:
        """One line, for a log."""
        if not self.called:
            return "There is nothing new to judge, so no model was called."
        waiting = sum(each.status == "new" for each in self.proposals)
        closed = sum(each.status == "rejected" for each in self.proposals)
        made = (
            f"answered {count(self.answered, 'item')} in {count(self.batches, 'batch', 'batches')}, "
            f"left {count(waiting, 'proposal')} for review and closed {closed:,}"
        )
        return f"The model {made}. It cost ${self.cost:.2f}, and no note was changed."

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "report": str(self.report),
            "proposals": [each.as_json() for each in self.proposals],
            "patches": [patch.as_json() for patch in self.patches],
        }
