"""`conflict`: a note's decision is at odds with an approved rule, or with another note.

The agent is given both, and follows whichever it happens to weigh more. With the rule "Retry only on a
timeout", the decision "Retry must also cover a 503" is one. Only a person can say which side is right, so
there is no fix, and only what is nearly certain is flagged.
"""

import re
from collections.abc import Iterator, Sequence

from mce.checks.finding import Finding, Place
from mce.checks.meaning import between, contradicted
from mce.checks.meaning.clauses import Difference
from mce.checks.meaning.detectors import Positions
from mce.checks.meaning.modelled import judge
from mce.checks.meaning.reading import Reading, read
from mce.checks.meaning.tools import TOOLS
from mce.checks.meaning.words import words_of
from mce.memory.document import Document, once_per_document
from mce.memory.statements import Statement
from mce.project import Project
from mce.redact import redact
from mce.workspace import Workspace

DECISION_LABEL = "Newer decision:"
"""What the proposed patch puts before a decision."""

_FOLDER_RULES = frozenset({"claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md"})


def check(
    workspace: Workspace, notes: Sequence[Document], rules: Sequence[Document], *, among_notes: bool = True
) -> Iterator[Finding]:
    """Without `among_notes`, only the conflicts with rules are sure to be there."""
    readings = [read(workspace, note) for note in notes]
    held = [read(workspace, document) for document in rules]
    found = list(_with_rules(workspace, readings, held))
    # What a model adds depends on which notes the words have raised.
    if among_notes or judge(workspace, readings, held):
        found += _between(readings)
    yield from found
    yield from _by_model(workspace, readings, held, found)


def _between(readings: list[Reading]) -> Iterator[Finding]:
    for sentence, other, difference in between.at_odds(readings):
        yield _finding(
            sentence.place, other.place, difference, "another note", "correct or remove the one that does not"
        )


def _by_model(
    workspace: Workspace, notes: list[Reading], rules: list[Reading], found: list[Finding]
) -> Iterator[Finding]:
    """At most one finding for a note, and none if its words have raised one already."""
    told = {each.path for each in found} | {each.other.path for each in found if each.other}
    pairs = contradicted.certain(judge(workspace, notes, rules))
    standing = (
        {_wording(each.statement.text) for rule in rules for each in rule.sentences} if pairs else set()
    )
    for (a, b, is_rule, *_), difference in pairs:
        place, other = a.sentence.place, b.sentence.place
        if place.path in told or (is_rule and _wording(redact(place.quote)) in standing):
            continue
        if not is_rule:
            told |= {place.path, other.path}
            yield _finding(
                place, other, difference, "another note", "correct or remove the one that does not"
            )
        elif reaches(workspace.project, b.sentence.statement, a.reading.document):
            told.add(place.path)
            yield _finding(place, other, difference, "a rule", "correct the note or change the rule")


def _with_rules(workspace: Workspace, notes: list[Reading], rules: list[Reading]) -> Iterator[Finding]:
    """One finding for each sentence of a note that is at odds with a rule, naming the first such rule."""
    approved = [sentence for document in rules for sentence in document.sentences]
    if not approved or not notes:
        return
    positions = Positions(approved, _tabled_tools(rules))
    standing: set[str] = set()
    for note in notes:
        told = set()
        for sentence in note.sentences:
            for rule, difference in positions.against(sentence):
                standing = standing or {_wording(each.statement.text) for each in approved}
                wording = _wording(redact(sentence.statement.text))
                if (
                    wording in standing
                    or wording in told
                    or not reaches(workspace.project, rule, note.document)
                ):
                    continue
                told.add(wording)
                other = Place(rule.document.path, rule.line, rule.text)
                yield _finding(
                    sentence.place, other, difference, "a rule", "correct the note or change the rule"
                )


def _finding(place: Place, other: Place, difference: Difference, what: str, remedy: str) -> Finding:
    return Finding(
        "conflict",
        place.path,
        place.line,
        place.quote,
        f"This {difference.kind} {what}",
        proof=difference.detail,
        other=other,
        advice=f"decide which holds, then {remedy}",
    )


def _tabled_tools(rules: list[Reading]) -> Iterator[str]:
    """A table or a checklist decides nothing, but the tools in it have a place in the project."""
    for document in (each.document for each in rules):
        for block in document.blocks:
            if block.kind == "row" or block.task is not None:
                yield from TOOLS.intersection(words_of(document.text[block.start : block.end]))


def _wording(text: str) -> str:
    """A sentence apart from its case, markup and escapes."""
    return " ".join(re.findall(r"[^\W_]+", text.removeprefix(DECISION_LABEL).casefold()))


def reaches(project: Project, rule: Statement, note: Document) -> bool:
    """A rule for one folder is at odds only with a note that names that folder."""
    document = rule.document
    patterns = [
        each for item in document.front.under("paths", "globs", "applyto") for each in item.value.split(",")
    ]
    folders = [re.split(r"[*?\[{]", pattern.strip())[0].rpartition("/")[0] for pattern in patterns]
    if document.path.name.lower() in _FOLDER_RULES and project.root in document.path.parent.parents:
        folder = document.path.parent
        folders.append("" if folder.name.startswith(".") or folder in note.path.parents else folder.name)
    return not folders or any(folder.lower() in _lowered(note) for folder in folders)


@once_per_document
def _lowered(note: Document) -> str:
    return note.text.lower()
