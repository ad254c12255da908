"""The kind `rule`: new words at the end of an instruction file."""

from dataclasses import dataclass

from mce.checks.finding import Edit, Fix
from mce.errors import MceError
from mce.review.kinds.change import Change, ChangeRequest, FileName, NewText, with_line_ends
from mce.review.patches import words_for
from mce.review.proposal import Evidence
from mce.review.sources import spans_of
from mce.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Rule(Change):
    kind: str = "rule"
    text: str

    def fix(self, workspace: Workspace) -> Fix:
        document = workspace.document(self.file)
        newline, end = document.newline, len(document.text)
        text = with_line_ends(self.text, document) + newline
        if document.text.strip():
            gap = newline if document.text.endswith(("\n", "\r")) else newline + newline
            text = gap + text
        return Fix(f"add a rule to {document.path.name}", (Edit(document.path, end, end, text),))

    def look_for_change(self, workspace: Workspace) -> bool:
        return bool(spans_of(workspace.document(self.file), self.text))

    @property
    def wording(self) -> str:
        return self.text

    @property
    def has_two_sides(self) -> bool:
        return False

    def as_request(self) -> dict[str, str]:
        return {"file": self.file, "text": self.text}


class RuleRequest(ChangeRequest, frozen=True, kw_only=True):
    """Add `text` to an instruction file."""

    file: FileName
    text: NewText

    def change(self, workspace: Workspace, evidence: tuple[Evidence, ...]) -> Rule:
        document = workspace.document(self.file)
        file = workspace.project.show(document.path)
        if document.path not in workspace.memory.instruction_paths:
            raise MceError(f"{file} is no instruction file")
        text = words_for(workspace.project, document.path, self.text.strip())
        if not text or spans_of(document, text):
            raise MceError('"text" must be a rule that the file does not have yet')
        return Rule(file=file, text=text)
