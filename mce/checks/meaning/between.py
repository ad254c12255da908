"""Sentences of two notes that are the same but for a number, a choice or a "not"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from mce.checks.meaning import amounts
from mce.checks.meaning import words as w
from mce.checks.meaning.clauses import Clause, Difference, clauses_of
from mce.checks.meaning.contrast import CHOICES, REFUSING
from mce.checks.meaning.detectors import DETECTORS
from mce.checks.meaning.reading import Reading, Sentence
from mce.checks.meaning.tools import TOOLS

MAX_ALIKE = 4
"""A sentence that more notes than this fill in is a form, and each one's is about its own subject."""

_VARIABLE = w.terms_of([*TOOLS, *amounts.UNITS]).union(CHOICES, REFUSING, w.LIGHT)
_TAIL = re.compile(r"; | [—–] | because |, (?:as|so|since) ")
_STANDING = w.MODALS | w.vocabulary("always never don't avoid use prefer")
_PROGRESS = w.vocabulary(
    "yet merged done fixed implemented deployed released complete finished started ready approved verified"
    " tested resolved closed open blocked pushed committed shipped reviewed confirmed found"
)


def at_odds(notes: Sequence[Reading]) -> Iterator[tuple[Sentence, Sentence, Difference]]:
    """Sentences meet by a key that leaves out what may differ, so the work grows as the notes do."""
    alike: dict[frozenset[str], list[tuple[Reading, Sentence]]] = defaultdict(list)
    for note in notes:
        if note.is_listing or note.is_record:
            continue
        for sentence in note.sentences:
            if note.document.is_episode and sentence.statement.block:
                continue
            terms, text = sentence.terms, sentence.statement.text
            if tail := _TAIL.search(text):
                terms = w.terms_of(w.words_of(text[: tail.start()]))
            if key := frozenset(filter(_is_fixed, terms)):
                alike[key].append((note, sentence))
    for key, group in alike.items():
        for (first, a), (second, b) in combinations(group, 2) if 1 < len(group) <= MAX_ALIKE else ():
            if first is not second and a.statement.text != b.statement.text:
                difference = _compare(a, b)
                if difference and _same_scope(first, a, second, b, key):
                    yield b, a, difference


@lru_cache(maxsize=1 << 17)
def _is_fixed(term: str) -> bool:
    return term not in _VARIABLE and not amounts.is_number(term)


def _compare(a: Sentence, b: Sentence) -> Difference | None:
    for ours, theirs in zip(clauses_of(a.statement), clauses_of(b.statement), strict=False):
        if w.is_report(ours.words) or amounts.is_tally(ours):
            continue
        if ours.negative != theirs.negative and _PROGRESS.intersection(ours.words) and _is_news(ours, theirs):
            continue  # "It is not merged" and "it is merged" may both have been true.
        for detector in DETECTORS:
            if any(detector.subjects(ours)) and (difference := detector.compare(ours, theirs)):
                return difference
    return None


def _is_news(*clauses: Clause) -> bool:
    return all(_STANDING.isdisjoint(clause.words) for clause in clauses)


def _same_scope(first: Reading, a: Sentence, second: Reading, b: Sentence, key: frozenset[str]) -> bool:
    """A sentence takes its subject from its note's title, its headings and the sentences around it."""
    ours, theirs = _setting(first, a) - key, _setting(second, b) - key
    if (ours - theirs) & w.SCOPES or (theirs - ours) & w.SCOPES:
        return False
    if len(ours ^ theirs) == 2 and len(ours) == len(theirs) > 0 and not _opens(first, a, 4):
        return False  # Titles of one pattern, such as "Billing queue" and "Mail queue", name two things.
    if _opens(first, a, 2) and _opens(second, b, 2):
        is_named = all(not each.title or each.title & key for each in (first, second))
        if is_named or len(key) > 2:
            return True
    rest, other = first.terms - a.terms, second.terms - b.terms
    return len(key) > 1 and ours == theirs and len(rest & other) * 4 >= len(rest | other) * 3


def _opens(note: Reading, sentence: Sentence, least: int) -> bool:
    """Whether it is what its note is about, and says enough to stand alone."""
    is_first = sentence.statement.block is None or sentence is note.sentences[0]
    return is_first and len(sentence.terms) >= least


def _setting(note: Reading, sentence: Sentence) -> frozenset[str]:
    block, document = sentence.statement.block, note.document
    above = [document.text[each.start : each.end] for each in block.headings] if block else []
    named = w.terms_of(re.split(r"[-_ .]", document.path.stem.lower())) & w.SCOPES
    return frozenset(filter(_is_fixed, note.title | named | w.terms_of(w.words_of(" ".join(above)))))
