"""The pairs of passages that share a subject: the first step to the shortlist and to near-duplicates."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from mce.checks.meaning.clauses import is_asserted
from mce.checks.meaning.neighbours import Neighbours, Weights
from mce.checks.meaning.reading import Reading, Sentence, features, read
from mce.memory.document import Document
from mce.workspace import Workspace

MAX_DEMANDS = 12
"""How many sentences of a longer note are held against the rules."""
NEAREST = 3

_DEMAND = re.compile(
    r"\b(?:must|never|always|should|only|don't|do not|avoid|prefers?|instead|required?)\b|^\W*use\b", re.I
)


class Passage(NamedTuple):
    reading: Reading
    sentences: Sequence[Sentence]
    features: frozenset[str]


class Candidate(NamedTuple):
    """`a` is a note's. `b` is a rule's or another note's."""

    a: Passage
    b: Passage
    likeness: float
    """From 0 to 1."""


def among_notes(workspace: Workspace, notes: Sequence[Document]) -> list[Candidate]:
    """Each note with the few that are most like it. `b` is the earlier of the two in `notes`."""
    known, key = workspace.shared(_known), tuple(notes)
    if key not in known:
        known[key] = _among([read(workspace, note) for note in notes])
    return known[key]


def _known(_: Workspace) -> dict[tuple[Document, ...], list[Candidate]]:
    return {}


def _among(notes: Sequence[Reading]) -> list[Candidate]:
    passages = [_whole(note) for note in notes if note.sentences and not note.is_listing]
    texts = [passage.features for passage in passages]
    index = Neighbours(texts, Weights(texts))
    found = {
        (max(number, other), min(number, other)): likeness
        for number, text in enumerate(texts)
        for likeness, other in index.nearest(text, NEAREST, but=number)
    }
    return [Candidate(passages[a], passages[b], likeness) for (a, b), likeness in found.items()]


def with_rules(notes: Sequence[Reading], rules: Sequence[Reading]) -> list[Candidate]:
    """Each short note, and each demand of a long one, with the few rules that are most like it."""
    held = [passage for document in rules for passage in _rules(document)]
    said = [passage for note in notes if held and not note.is_listing for passage in _passages(note)]
    weights = Weights([passage.features for passage in (*held, *said)])
    index = Neighbours([passage.features for passage in held], weights)
    return [
        Candidate(passage, held[number], likeness)
        for passage in said
        for likeness, number in index.nearest(passage.features, NEAREST)
    ]


def _whole(note: Reading) -> Passage:
    return Passage(note, note.sentences, features(note.terms | note.title))


def _passages(note: Reading) -> Iterator[Passage]:
    if not note.is_short:
        if not note.is_record:
            yield from islice(demands(note), MAX_DEMANDS)
    elif note.sentences:
        yield _whole(note)


def demands(reading: Reading) -> Iterator[Passage]:
    for sentence in reading.sentences:
        if (
            len(sentence.terms) > 2
            and _DEMAND.search(sentence.statement.text)
            and is_asserted(sentence.statement)
        ):
            yield Passage(reading, [sentence], features(sentence.terms))


def _rules(document: Reading) -> Iterator[Passage]:
    """A short item is one rule. Of a longer one, each sentence is."""
    for _, group in groupby(document.sentences, lambda each: id(each.statement.block)):
        block = list(group)
        for sentences in [block] if len(block) <= 2 else [[each] for each in block]:
            if terms := sentences[0].terms | sentences[-1].terms:
                yield Passage(document, sentences, features(terms))
