"""The pairs that only a reader can judge: likely conflicts and near-duplicates, best first."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from mce.checks.export import place_json
from mce.checks.finding import Finding, Place
from mce.checks.ignores import Ignores
from mce.memory.document import Document
from mce.memory.load import Memory
from mce.project import Project
from mce.redact import redact
from mce.workspace import Workspace

if TYPE_CHECKING:
    from mce.checks.meaning.candidates import Candidate

MAX_PAIRS = 50
POOL = 6
"""How many candidates of each sort are read closely, for each place on the list."""
REPEAT = 0.85

Kind = Literal["conflict", "near-duplicate"]


@dataclass(frozen=True)
class Pair:
    """Two sentences on one subject. `a` is a note's, and `b` a rule's or another note's."""

    id: str
    a: Place
    b: Place
    kind: Kind
    difference: str
    score: float


def pair_id(project: Project, a: Place, b: Place) -> str:
    """Made of both files and sentences, in either order. A finding's two places give its pair's id."""
    sides = sorted(f"{project.show(each.path)}\0{_flat(each.quote)}" for each in (a, b))
    return hashlib.sha256("\0".join(sides).encode(errors="surrogatepass")).hexdigest()[:12]


@lru_cache(maxsize=1 << 12)
def _flat(quote: str) -> str:
    return " ".join(redact(quote).split())


def pair_json(project: Project, pair: Pair) -> dict[str, Any]:
    return {
        "id": pair.id,
        "kind": pair.kind,
        "a": place_json(project, pair.a),
        "b": place_json(project, pair.b),
        "difference": redact(pair.difference),
        "score": round(pair.score, 3),
    }


def shortlist(
    workspace: Workspace,
    memory: Memory,
    *,
    gone: Collection[Path] = (),
    findings: Iterable[Finding] = (),
    judged: Collection[str] = (),
    limit: int = MAX_PAIRS,
) -> list[Pair]:
    """Leaves out notes that are `gone`, pairs that `findings` raise, and the ids that are `judged`."""
    project = workspace.project
    notes = compared_notes(memory, gone)
    if not notes:
        return []
    findings = list(findings)
    # An ignored finding is a judged one, and must not come back as a question.
    findings += workspace.shared(Ignores).dropped
    raised = {key for f in findings if f.other for key in _keys(memory, Place(f.path, f.line), f.other)}
    ranked = rank(project, memory, candidates(workspace, memory, notes), POOL * limit + 2 * len(judged))
    unraised = (
        pair
        for pair in _with_model(workspace, memory, notes, ranked)
        if pair.id not in judged and raised.isdisjoint(_keys(memory, pair.a, pair.b))
    )
    return _varied(unraised, limit)


def compared_notes(memory: Memory, gone: Collection[Path] = ()) -> list[Document]:
    skipped = memory.instruction_paths.union(gone)
    return [note for note in memory.own_notes if note.path not in skipped and not note.universal]


def candidates(workspace: Workspace, memory: Memory, notes: Sequence[Document]) -> list["Candidate"]:
    """The pairs of passages that share a subject, found without comparing all pairs."""
    from mce.checks.meaning.candidates import among_notes, with_rules
    from mce.checks.meaning.reading import read

    rules = [read(workspace, document) for document in memory.instructions]
    return [*with_rules([read(workspace, note) for note in notes], rules), *among_notes(workspace, notes)]


def rank(project: Project, memory: Memory, found: Iterable["Candidate"], count: int) -> list[Pair]:
    """The `count` most alike of each sort, as pairs of sentences, best first."""
    from mce.checks.conflict import reaches
    from mce.checks.meaning.ranking import assess

    pairs, room = [], {True: count, False: count}
    for candidate in sorted(found, key=lambda each: -each.likeness):
        note, other = candidate.a.reading.document, candidate.b.reading.document
        is_rule = other.path in memory.instruction_paths
        if not room[is_rule] or (is_rule and not reaches(project, candidate.b.sentences[0].statement, note)):
            continue
        room[is_rule] -= 1
        verdict = assess(candidate, is_rule=is_rule)
        if verdict and not (verdict.is_repeat and note.store is not other.store):  # Stores are never merged.
            a, b = verdict.a.place, verdict.b.place
            kind: Kind = "near-duplicate" if verdict.is_repeat else "conflict"
            pairs.append(Pair(pair_id(project, a, b), a, b, kind, verdict.difference, verdict.score))
    return sorted(pairs, key=lambda pair: (-pair.score, pair.a, pair.b))


def _with_model(
    workspace: Workspace, memory: Memory, notes: Sequence[Document], ranked: list[Pair]
) -> list[Pair]:
    """Add what the extra `semantic` finds. A question that both raise has both scores, and keeps its id."""
    from mce.checks.conflict import reaches
    from mce.checks.meaning.modelled import judge
    from mce.checks.meaning.reading import read

    readings = ([read(workspace, each) for each in group] for group in (notes, memory.instructions))
    extra: dict[tuple[Path, Path, int], Pair] = {}
    for each in sorted(judge(workspace, *readings), key=lambda each: -each.worth):
        a, b, note = each.a.sentence.place, each.b.sentence.place, each.a.reading.document
        if each.is_rule and not reaches(workspace.project, each.b.sentence.statement, note):
            continue
        if each.worth and not (each.is_repeat and note.store is not each.b.reading.document.store):
            kind: Kind = "near-duplicate" if each.is_repeat else "conflict"
            pair = Pair(pair_id(workspace.project, a, b), a, b, kind, each.difference, each.worth)
            extra.setdefault(min(_keys(memory, a, b)), pair)
    pairs = []
    for pair in ranked:
        same = extra.pop(min(_keys(memory, pair.a, pair.b)), None)
        pairs.append(replace(pair, score=pair.score + same.score) if same else pair)
    return sorted([*pairs, *extra.values()], key=lambda pair: -pair.score)


def _keys(memory: Memory, a: Place, b: Place) -> list[tuple[Path, Path, int]]:
    """What makes two pairs one question: the same two notes, or the same note and rule."""
    if b.path in memory.instruction_paths:
        return [(a.path, b.path, b.line)]
    return [(a.path, b.path, 0), (b.path, a.path, 0)]


def _varied(pairs: Iterable[Pair], limit: int) -> list[Pair]:
    """Each time that a note or a rule comes up, its further pairs count for less."""
    seen: Counter[object] = Counter()
    asked: set[object] = set()
    varied = []
    for pair in pairs:
        questions = {(pair.a.quote, pair.b.quote), (pair.a.path, pair.b.path, pair.b.line)}
        if asked.isdisjoint(questions):
            asked |= questions
            sides = (pair.a.path, pair.kind), pair.b
            varied.append(replace(pair, score=pair.score * REPEAT ** sum(seen[side] for side in sides)))
            seen.update(sides)
    varied.sort(key=lambda pair: -pair.score)
    # A store full of copies must not crowd out its conflicts, nor the other way round.
    sure = {pair for kind in get_args(Kind) for pair in [p for p in varied if p.kind == kind][: limit // 4]}
    kept = sorted(varied, key=lambda pair: pair not in sure)[:limit]
    return sorted(kept, key=lambda pair: -pair.score)
