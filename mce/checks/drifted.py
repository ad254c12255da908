"""`drifted`: the body of a cited function changed after the note was written.

The name still resolves, so no other check objects, but what the note says of it may no longer hold.

Example: a note says "`charge_card()` retries twice", and a later commit changed that function. Changes to
comments and spacing do not count. There is no fix: somebody has to read the line.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from mce.checkout import is_test
from mce.checks.finding import Finding
from mce.evidence.affected import names_affected
from mce.evidence.authorship import blame_all, blame_of
from mce.evidence.branches import Branches
from mce.evidence.code import Code
from mce.evidence.past import MAX_VERSIONS, Past
from mce.evidence.tree import Tree
from mce.graph.reader import Definition, Source
from mce.history.commit import Commit
from mce.memory.claims import Claim, claims_of
from mce.memory.claims.names import member_claim
from mce.memory.claims.tokens import is_compound
from mce.memory.document import Document
from mce.text.dates import DATE_KEYS, day_of
from mce.text.markdown import Block
from mce.workspace import Workspace

_END_OF_FILE = b"\n\n\0"
# Code spans in a row, with no word between them that says anything of one.
_ROLL = re.compile(r"(?:`[^`]++`(?:\s*+[,/]|\s++(?:and|or)\b)++\s*+){2,}+(`[^`]++`)?")


class _Question(NamedTuple):
    """Did a function change after a note's line was written, in commit `base` or else at `time`?"""

    name: str
    path: str
    base: str
    time: int
    note: str
    """The note's path in the checkout, if it is tracked."""


def check(workspace: Workspace, documents: Sequence[Document]) -> Iterator[Finding]:
    past = workspace.shared(Past)
    if not (workspace.verify_symbols and past.head):
        return
    asked = list(_questions(workspace, names_affected(workspace, documents)))
    if not asked:
        return
    answers = _answers(workspace, {question for _, _, question in asked})
    seen = set()
    for document, claim, question in asked:
        name, commit = claim.name.rpartition(".")[2], answers[question]
        if not commit or (document, name) in seen or not claim.is_current:
            continue
        is_outside = workspace.shared(Tree).folder_of(document) is None
        if is_outside and commit.sha in workspace.shared(Branches).unmerged:
            continue
        seen.add((document, name))
        shown = question.path.removeprefix(workspace.project.prefix)
        yield Finding(
            "drifted",
            document.path,
            document.line_of(claim.start),
            claim.ref,
            f"`{name}` in `{shown}` changed after this was written",
            f"changed in {commit.stamp}",
            commit=commit.sha,
            advice="Check that this still holds.",
        )


def _questions(
    workspace: Workspace, documents: Sequence[Document]
) -> Iterator[tuple[Document, Claim, _Question]]:
    past = workspace.shared(Past)
    cited = {document: list(_cited(document)) for document in documents}
    names = {claim.name.rpartition(".")[2] for claims in cited.values() for claim in claims}
    homes = workspace.shared(Code).homes(names)
    notes = {document: workspace.shared(Tree).path_of(document) for document in cited if cited[document]}
    doubted: dict[Document, list[tuple[Claim, str]]] = {}
    for document, note in notes.items():
        for claim in cited[document]:
            paths = homes[claim.name.rpartition(".")[2]]
            if len(paths) != 1 or (workspace.changed is not None and paths[0] not in workspace.changed):
                continue
            if note and not set(past.commits(paths[0])).difference(past.commits(note)):
                continue  # The note was kept in step with every change to the file.
            doubted.setdefault(document, []).append((claim, paths[0]))
    blame_all(workspace, doubted)
    for document, places in doubted.items():
        lines, written = blame_of(workspace, document), _written(document)
        for claim, path in places:
            base, time = lines.get(str(document.line_of(claim.start))) or ("", written)
            if base or not lines:  # A line that is not committed is newer than every commit.
                yield (
                    document,
                    claim,
                    _Question(claim.name, path, base, time, notes[document] if lines else ""),
                )
    past.save()


def _answers(workspace: Workspace, questions: set[_Question]) -> dict[_Question, Commit | None]:
    """An answer holds until the file or the note is changed, whatever else is committed."""
    past = workspace.shared(Past)
    known = past.lasting.answers
    versions = {path: past.version(path) for path in {p for q in questions for p in (q.path, q.note) if p}}
    keys = {q: f"drift {' '.join(map(str, q))} {versions[q.path]} {versions.get(q.note)}" for q in questions}
    spans = {q: _span(past, q) for q in questions if keys[q] not in known}
    for question, (base, later) in spans.items():
        bodies = _Bodies(past, question)
        commits = later if later and bodies.differ(base, "HEAD") else []
        changes = (each for each in commits if bodies.differ(f"{each.sha}^", each.sha))
        known[keys[question]] = _first_unseen(past, question, changes)
    past.save()
    return {q: Commit(*row) if (row := known[key]) else None for q, key in keys.items()}


def _cited(document: Document) -> Iterator[Claim]:
    """The symbols that a note says something of. A mere roll of names holds whatever their bodies do."""
    rolls: dict[Block, list[tuple[int, int]]] = {}
    for each in claims_of(document):
        claim = member_claim(each) or each
        is_pinned = claim.is_listed or claim is not each or "(" in claim.ref
        is_named = is_pinned or is_compound(claim.name) or (claim.name[:1].isupper() and "." in claim.name)
        if claim.kind != "symbol" or not is_named:
            continue
        if not is_pinned and (block := claim.block):
            if block not in rolls:
                found = _ROLL.finditer(document.text, block.start, block.end)
                rolls[block] = [roll.span() for roll in found if roll[1]]
            if any(start < claim.start < end for start, end in rolls[block]):
                continue
        yield claim


def _written(document: Document) -> int:
    """The end of the day in the frontmatter, or else the file's time of change."""
    if day := day_of(document.front.get(*DATE_KEYS)):
        return int(datetime(day.year, day.month, day.day, 23, 59, 59, tzinfo=UTC).timestamp())
    return document.mtime_ns // 10**9


class _Bodies:
    """The versions of one cited function."""

    def __init__(self, past: Past, question: _Question) -> None:
        self._past, self._path, self._dotted = past, question.path, question.name
        self._hashes: dict[
            bytes, str
        ] = {}  # By the function's text. Most commits to a file leave that alone.

    def differ(self, before: str, after: str) -> bool:
        old = self._hash(before)
        return bool(old) and self._hash(after) not in (old, "")

    def _hash(self, revision: str) -> str:
        source = self._past.source(revision, self._path) + _END_OF_FILE
        for text, known in self._hashes.items():
            if text in source:
                return known
        function = _function(self._past.parsed(revision, self._path), self._path, self._dotted)
        if function is None:
            return ""
        # With the next line of text, so that a line added at its end is seen.
        lines = source.split(b"\n")
        last = next(at for at in range(function.end_line, len(lines)) if lines[at].strip())
        self._hashes[b"\n".join(lines[function.line - 1 : last + 1])] = function.body_hash
        return function.body_hash


def _function(source: Source, path: str, dotted: str) -> Definition | None:
    """None unless the file has just one such function, and it belongs to what stands before the dot."""
    *owners, name = dotted.split(".")
    owner = owners[-1] if owners else ""
    is_type = owner[:1].isupper()
    if owner and not is_type and owner not in ("self", "this", *re.split(r"[/.]", path)):
        return None
    if is_test(path) and not name.lower().startswith("test"):
        return None  # A fixture is often named after the thing that the note means.
    named = source.named(name, owner if is_type else None)
    found = [each for each in named if each.kind != "field" and not each.is_prototype]
    return found[0] if len(found) == 1 and found[0].is_function else None


def _span(past: Past, question: _Question) -> tuple[str, list[Commit]]:
    """The commit that the note knew, and the newest commits to the file after it, oldest first."""
    commits, base, time = past.commits(question.path), question.base, question.time
    if base:  # Other commits may share its second.
        later = [each for each in commits if each.time >= time and each.sha != base]
    else:
        later = [each for each in commits if each.time >= time + 1]
    base = base or next((each.sha for each in commits if each.time <= time), "")
    is_unseen = not question.note or set(later).difference(past.commits(question.note))
    return base, later[:MAX_VERSIONS][::-1] if base and is_unseen else []


def _first_unseen(past: Past, question: _Question, changes: Iterable[Commit]) -> Commit | None:
    """Who changes a function and its note in one commit has brought the note up to date."""
    if not question.note:
        return next(iter(changes), None)
    seen, first = set(past.commits(question.note)), None
    for commit in changes:
        first = None if commit in seen else first or commit
    return first
