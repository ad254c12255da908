"""What stands beside each statement, so that a reader can judge it without opening a file.

Each module looks up one sort of thing and yields clues. `budget.py` chooses among them.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from mce import git
from mce.audit.evidence import declared, diffs, matches, names, places
from mce.audit.evidence.budget import chosen
from mce.audit.evidence.clue import Anchor, Clue
from mce.audit.evidence.scene import Scene
from mce.checks.finding import Doubt, Finding
from mce.memory.document import Document
from mce.memory.passages import Passage
from mce.text.markup import one_line
from mce.workspace import Workspace

SHARE = 1.0
"""The characters of evidence for each of the statements'."""

_SMALLEST_BUDGET = 300
_LONG_STATEMENT = 6
"""In lines. From here on, evidence that names no reference says which line it is about."""
_LOOKUPS = (
    places.of_paths,
    places.of_counts,
    places.of_lists,
    places.of_members,
    declared.of_tasks,
    declared.of_versions,
    declared.of_dependencies,
    declared.of_settings,
    names.of_names,
)


@dataclass
class Evidence:
    lines: list[str] = field(default_factory=list)
    """Each is one line, redacted."""
    confirmed: list[str] = field(default_factory=list)
    """The references that were found, as written."""
    unconfirmed: list[str] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    """For the references that were found, or else for the code that matches best."""

    @property
    def is_confirmed(self) -> bool:
        """Whether the statement has references, and all were found. What it says of them may be wrong."""
        return bool(self.confirmed) and not self.unconfirmed


@git.one_pass()
def evidence_for(
    workspace: Workspace,
    document: Document,
    statements: Sequence[Passage],
    doubts: Sequence[Doubt | Finding] = (),
    shown: set[str] | None = None,
) -> dict[str, Evidence]:
    """The evidence on each statement, by its id.

    The lines of `doubts` are served first. Their reasons are the caller's to print, and are not repeated.
    `shown` has the evidence that the batch holds already, and gains this.
    """
    scene = Scene(workspace, document, statements)
    evidence = {statement.id: Evidence() for statement in statements}
    if document.universal or not statements:
        return evidence
    doubts = [each for each in doubts if each.path == document.path and each.line in scene.statement_at]
    clues = [*_clues(scene), *diffs.of_changes(scene, doubts)]
    by_statement: dict[str, list[Clue]] = defaultdict(list)
    refs_on: dict[int, set[str]] = defaultdict(set)
    for clue in clues:
        by_statement[scene.statement_at[clue.line].id].append(clue)
        refs_on[clue.line].update(clue.ref.split()[-1:])
    for key, its in by_statement.items():
        evidence[key] = Evidence([], _refs(its, is_found=True), _refs(its, is_found=False), _anchors(its))
    budget = max(SHARE * sum(len(each.text) for each in statements), _SMALLEST_BUDGET)
    for line, text in chosen(clues, doubts, budget, set() if shown is None else shown):
        statement = scene.statement_at[line]
        is_plain = statement.end - statement.line < _LONG_STATEMENT or any(
            each in text for each in refs_on[line]
        )
        evidence[statement.id].lines.append(text if is_plain else f"on {line}: {text}")
    return evidence


@git.one_pass()
def anchors_for(workspace: Workspace, document: Document, statement: Passage) -> list[Anchor]:
    """The anchors that need no reader: those of `evidence_for`."""
    return [] if document.universal else _anchors(_clues(Scene(workspace, document, [statement])))


def _clues(scene: Scene) -> list[Clue]:
    clues = [clue for look_up in _LOOKUPS for clue in look_up(scene)]
    return [*clues, *matches.of_words(scene, _settled(clues))]


def _refs(clues: list[Clue], *, is_found: bool) -> list[str]:
    return list(dict.fromkeys(one_line(each.ref) for each in clues if each.ref and each.is_found == is_found))


def _anchors(clues: list[Clue]) -> list[Anchor]:
    """Those of a statement's references. If it has none, that of the code that matches it best."""
    anchors = [clue.anchor for clue in clues if clue.anchor and not clue.is_match]
    if not anchors:
        return [clue.anchor for clue in sorted(clues, key=lambda each: -each.worth) if clue.anchor][:1]
    return list({tuple(anchor.items()): anchor for anchor in anchors}.values())


def _settled(clues: list[Clue]) -> dict[int, set[str]]:
    """For each line, the words that need no search. A name that is only used has yet to be shown."""
    words: dict[int, set[str]] = defaultdict(set)
    for clue in clues:
        if clue.is_settled or not clue.is_found or (clue.anchor and "name" not in clue.anchor):
            ref = clue.ref.lower()
            words[clue.line].update(re.findall(r"[\w.-]+", ref), re.findall(r"[\w-]+", ref))
            words[clue.line].update(re.findall(r"\w+", ref))
    return words
