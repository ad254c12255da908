"""The audit: get a batch, and hand in its answers. Neither approves nor changes anything in memory."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from mce.audit.answers import add_answers
from mce.audit.batch import LEAST_CHARS, MAX_CHARS, next_batch
from mce.audit.render import render
from mce.integrations.mcp.arguments import FilePath, document_path
from mce.integrations.mcp.bounds import MAX_CHARACTERS, page, with_warnings
from mce.project import Project
from mce.review.json_input import MAX_ITEMS
from mce.text.markup import count

_MOST_REFUSALS = 50


@dataclass(frozen=True)
class AuditTools:
    project: Project

    def audit(
        self,
        files: Annotated[
            tuple[FilePath, ...],
            Field(max_length=100, description="Only these notes, files or folders. By default, all memory."),
        ] = (),
        max_chars: Annotated[
            int, Field(ge=LEAST_CHARS, le=MAX_CHARS, description="The most characters.")
        ] = MAX_CHARACTERS,
    ) -> str:
        """Get the next batch of memory that needs a reader: lines to verify or repair, and notes to retire.

        Each comes with evidence from the code, and the batch ends with the verdicts that it takes. Give those
        to audit_answer, in place of `mce review add`, and call this again for the next batch.
        Never guess: a wrong change is worse than the verdict unknown.
        """
        batch = next_batch(self.project, [document_path(self.project, file) for file in files], max_chars)
        return with_warnings(render(batch), batch.warnings)

    def audit_answer(
        self,
        verdicts: Annotated[
            tuple[dict[str, Any], ...],
            Field(max_length=MAX_ITEMS, description='Such as {"ids": [ID, ...], "verdict": "policy"}.'),
        ] = (),
        proposals: Annotated[
            tuple[dict[str, Any], ...],
            Field(max_length=MAX_ITEMS, description="Patterns, as a batch with signals describes them."),
        ] = (),
    ) -> str:
        """Hand in verdicts on a batch from audit. A bad one is refused alone, with its reason.

        No note or instruction file changes: a change becomes a proposal, which the user decides with
        `mce review diff`.
        """
        warnings: list[str] = []
        result = add_answers(self.project, {"verdicts": [*verdicts], "proposals": [*proposals]}, warnings)
        waiting = sum(each.status == "new" for each in result.proposals)
        lines = [f"Took {count(sum(result.answered.values()), 'answer')}."]
        if waiting:
            lines.append(f"Waiting for the user, in `mce review diff`: {count(waiting, 'proposal')}.")
        if result.refused:
            lines += ["Refused:", page(result.refused[:_MOST_REFUSALS], _MOST_REFUSALS, 0, "")]
        return with_warnings("\n".join(lines), warnings)
