"""What stands beside each statement, so that a reader can judge it without opening a file.

Each module looks up one sort of thing and yields clues. Here they are chosen, within a budget.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from mce import git
from mce.audit.evidence import declared, diffs, matches, names, places
from mce.audit.evidence.clue import DIFFERS, Anchor, Clue
from mce.audit.evidence.scene import Scene
from mce.checks.finding import Doubt, Finding
from mce.memory.document import Document
from mce.memory.passages import Passage
from mce.text.markup import one_line
from mce.workspace import Workspace

SHARE = 1.0
"""The characters of evidence for each of the statements'."""

_SMALLEST_BUDGET = 300
_USUAL_LENGTH = 120
_DOUBT_WEIGHT = 2.0
_LOOKUPS = (
    places.of_paths,
    places.of_counts,
    places.of_lists,
    declared.of_tasks,
    declared.of_versions,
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
    """For the references that were found."""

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
    clues = list(_of_references(scene))
    clues += matches.of_words(scene, _settled(clues))
    clues += diffs.of_changes(scene, doubts)
    for clue in clues:
        its = evidence[scene.statement_at[clue.line].id]
        refs = its.confirmed if clue.is_found else its.unconfirmed
        if clue.ref and (ref := one_line(clue.ref)) not in refs:
            refs.append(ref)
        if clue.anchor and clue.anchor not in its.anchors:
            its.anchors.append(clue.anchor)
    budget = max(SHARE * sum(len(each.text) for each in statements), _SMALLEST_BUDGET)
    chosen = _chosen(_untold(clues, doubts), {each.line for each in doubts}, budget, shown)
    for line, text in sorted(chosen, key=lambda each: each[0]):
        evidence[scene.statement_at[line].id].lines.append(text)
    return evidence


@git.one_pass()
def anchors_for(workspace: Workspace, document: Document, statement: Passage) -> list[Anchor]:
    """The anchors for those of a statement's references that can be resolved without a reader."""
    clues = () if document.universal else _of_references(Scene(workspace, document, [statement]))
    return list({tuple(clue.anchor.items()): clue.anchor for clue in clues if clue.anchor}.values())


def _of_references(scene: Scene) -> Iterator[Clue]:
    for look_up in _LOOKUPS:
        yield from look_up(scene)


def _settled(clues: list[Clue]) -> dict[int, set[str]]:
    """For each line, the words that need no search. A name that is only used has yet to be shown."""
    words: dict[int, set[str]] = defaultdict(set)
    for clue in clues:
        if clue.text or clue.anchor:
            ref = clue.ref.lower()
            words[clue.line].update(re.findall(r"[\w.-]+", ref), re.findall(r"[\w-]+", ref))
            words[clue.line].update(re.findall(r"\w+", ref))
    return words


def _untold(clues: list[Clue], doubts: Sequence[Doubt | Finding]) -> list[Clue]:
    """The clues with something to say. That a reference is gone, its finding or doubt may say already."""
    told: dict[int, str] = defaultdict(str)
    for each in doubts:
        told[each.line] += " ".join(each.why) if isinstance(each, Doubt) else each.message
    return [
        clue
        for clue in clues
        if clue.text and (clue.is_found or not clue.ref or f"`{clue.ref}`" not in told[clue.line])
    ]


def _chosen(
    clues: list[Clue], doubted: set[int], budget: float, shown: set[str] | None
) -> Iterator[tuple[int, str]]:
    """The clues that settle most for their length. Each further one on a line is worth less."""
    shown = set() if shown is None else shown
    earlier: Counter[int] = Counter()
    ranked = []
    for clue in sorted(clues, key=lambda each: -each.worth):
        worth = clue.worth * (_DOUBT_WEIGHT if clue.line in doubted else 1)
        worth /= 1 if clue.worth >= DIFFERS else 1 + earlier[clue.line] / 2
        earlier[clue.line] += 1
        ranked.append((worth / (_USUAL_LENGTH + len(clue.text)), clue))
    for _, clue in sorted(ranked, key=lambda each: -each[0]):
        text = one_line(clue.text)
        if text not in shown and len(text) <= budget:
            shown.add(text)
            budget -= len(text)
            yield clue.line, text
