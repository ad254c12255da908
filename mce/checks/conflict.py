"""`conflict`: a note's decision is at odds with an approved rule.

The agent is given both, and follows whichever it happens to weigh more. With the rule "Retry only on a
timeout", the decision "Retry must also cover a 503" is one. Only a person can say which side is right, so
there is no fix, and only what is nearly certain is flagged.
"""

import re
from collections.abc import Iterator, Sequence

from mce.checks.context import Context
from mce.checks.finding import Finding, Place
from mce.checks.meaning.detectors import Positions
from mce.memory.document import Document
from mce.memory.statements import Statement, statements_of
from mce.project import Project
from mce.redact import redact

DECISION_LABEL = "Newer decision:"
"""What the proposed patch puts before a decision."""

_FOLDER_RULES = frozenset({"claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md"})


def check(context: Context, notes: Sequence[Document], rules: Sequence[Document]) -> Iterator[Finding]:
    """One finding for each sentence of a note that is at odds with a rule, naming the first such rule."""
    approved = [statement for document in rules for statement in statements_of(document)]
    if not approved:
        return
    positions = Positions(approved)
    standing = {_wording(statement.text) for statement in approved}
    for note in notes:
        told = set()
        for statement in statements_of(note):
            for rule, difference in positions.against(statement):
                wording = _wording(redact(statement.text))
                if wording in standing or wording in told or not _reaches(context.project, rule, note):
                    continue
                told.add(wording)
                yield Finding(
                    "conflict",
                    note.path,
                    statement.line,
                    statement.text,
                    f'This {difference.kind} the rule "{redact(rule.text, 160)}"',
                    proof=difference.detail,
                    other=Place(rule.document.path, rule.line, rule.text),
                    advice="decide which holds, then correct the note or change the rule",
                )


def _wording(text: str) -> str:
    """A sentence apart from its case, markup and escapes."""
    return " ".join(re.findall(r"[^\W_]+", text.removeprefix(DECISION_LABEL).casefold()))


def _reaches(project: Project, rule: Statement, note: Document) -> bool:
    """A rule for one folder is at odds only with a note that names that folder."""
    document = rule.document
    patterns = [
        each for item in document.front.under("paths", "globs", "applyto") for each in item.value.split(",")
    ]
    folders = [re.split(r"[*?\[{]", pattern.strip())[0].rpartition("/")[0] for pattern in patterns]
    if document.path.name.lower() in _FOLDER_RULES and project.root in document.path.parent.parents:
        folder = document.path.parent
        folders.append("" if folder.name.startswith(".") or folder in note.path.parents else folder.name)
    return not folders or any(folder.lower() in note.text.lower() for folder in folders)
