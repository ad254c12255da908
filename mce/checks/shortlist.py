"""The pairs that only a reader can judge: likely conflicts and near-duplicates, best first."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from mce.checks.context import Context
from mce.checks.export import place_json
from mce.checks.finding import Finding, Place
from mce.memory.load import Memory
from mce.project import Project
from mce.redact import redact

MAX_PAIRS = 50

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
    sides = sorted(f"{project.show(each.path)}\0{' '.join(redact(each.quote).split())}" for each in (a, b))
    return hashlib.sha256("\0".join(sides).encode(errors="surrogatepass")).hexdigest()[:12]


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
    context: Context,
    memory: Memory,
    *,
    gone: Collection[Path] = (),
    findings: Iterable[Finding] = (),
    judged: Collection[str] = (),
    limit: int = MAX_PAIRS,
) -> list[Pair]:
    """Leaves out notes that are `gone`, pairs that `findings` raise, and the ids that are `judged`."""
    from mce.checks.meaning import words as w
    from mce.memory.statements import statements_of

    raised = {(f.path, f.other) for f in findings}
    rules: dict[str, list[Place]] = {}
    for document in memory.instructions:
        for rule in statements_of(document):
            for term in w.terms_of(w.words_of(rule.text)):
                rules.setdefault(term, []).append(Place(document.path, rule.line, rule.text))
    pairs = []
    for note in memory.own_notes:
        if note.path in gone or note.is_index or note.path in memory.instruction_paths:
            continue
        for said in statements_of(note):
            terms, a = w.terms_of(w.words_of(said.text)), Place(note.path, said.line, said.text)
            for b in {b for term in terms if len(rules.get(term, ())) < 10 for b in rules.get(term, ())}:
                theirs = w.terms_of(w.words_of(b.quote))
                score = len(terms & theirs) / len(terms | theirs)
                if 0.3 < score < 1 and (note.path, b) not in raised:
                    difference = f"only one has: {', '.join(sorted(terms ^ theirs))}"
                    pairs.append(Pair(pair_id(context.project, a, b), a, b, "conflict", difference, score))
    return sorted((p for p in pairs if p.id not in judged), key=lambda p: (-p.score, p.id))[:limit]
