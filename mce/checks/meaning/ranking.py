"""What two alike passages differ in, and so how much they are worth a reader's time."""

import re
from collections.abc import Iterator
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from mce.checks.meaning import amounts
from mce.checks.meaning import words as w
from mce.checks.meaning.candidates import Candidate, Passage
from mce.checks.meaning.clauses import clauses_of, is_asserted
from mce.checks.meaning.contrast import CHOICES, REFUSING
from mce.checks.meaning.reading import Sentence, features
from mce.checks.meaning.tools import RIVALS

MAX_COMPARED = 12
"""How many sentences of each side are tried against each other."""
LEAST_OVERLAP = 0.25
"""Of their terms, for two sentences out of long notes to be about one thing."""
ALIKE_IF_LONG = 0.5
ALIKE = 0.2
"""From this likeness on, two notes that differ in nothing definite may be one note twice."""

_NUMBER = re.compile(r"(?<![\w#.:/-])\d+(?:\.\d+)*(?![\d:/-])")
_NUMBER_SIGN = re.compile(r"\d")
_REFERENCE = re.compile(r"\([^()]*\)|\b(?:round|step|phase|session|line|item|issue|pr|section)s? \d+", re.I)
_DENYING = w.NEGATIONS | w.vocabulary("nothing none nobody neither zero without fails instead rather")
_CIRCUMSTANCE = re.compile(r"\W*(?:context|trigger|source|validated|not an?)\b", re.I)
_KEPT = 1 << 12
_words = lru_cache(maxsize=_KEPT)(w.words_of)


class Assessment(NamedTuple):
    a: Sentence
    b: Sentence
    is_repeat: bool
    difference: str
    score: float


def assess(candidate: Candidate, *, is_rule: bool) -> Assessment | None:
    """The two sentences to show, or None if the passages only agree."""
    pairs = nlargest(4, _sentence_pairs(candidate.a, candidate.b), key=lambda each: each[0])
    if not pairs:
        return None
    first, second = candidate.a.reading, candidate.b.reading
    is_long = not first.is_short or not (is_rule or second.is_short)
    is_record = first.is_record or second.is_record
    least = max(pairs[0][0] * 0.6, LEAST_OVERLAP if is_long else 0)
    clashes = ((overlap, a, b, clash(a, b, strict=is_long)) for overlap, a, b in pairs if overlap >= least)
    overlap, a, b, difference = next((each for each in clashes if each[3]), (*pairs[0], ""))
    if difference and (is_rule or not is_record):
        # Two long notes share a subject more easily than two of their sentences do.
        likeness = min(candidate.likeness, overlap) if is_long else candidate.likeness
        return Assessment(a, b, False, difference, likeness + 0.25 * overlap + 0.1 * is_rule)
    if is_rule:
        if is_long or a.terms <= b.terms or b.terms <= a.terms:
            return None
        return Assessment(a, b, False, _wording(a, b), min(candidate.likeness, 0.3) + 0.1)
    if (is_long or is_record) and (candidate.likeness < ALIKE_IF_LONG or overlap < LEAST_OVERLAP):
        return None
    is_repeat = candidate.likeness >= ALIKE
    score = 0.5 * candidate.likeness + 0.17
    if is_repeat and (is_long or a.terms == b.terms):
        shared = len(first.terms & second.terms) / len(first.terms | second.terms)
        return Assessment(a, b, True, f"their prose shares {shared:.0%} of its key words", score)
    return Assessment(a, b, is_repeat, _wording(a, b), score)


def _sentence_pairs(ours: Passage, theirs: Passage) -> Iterator[tuple[float, Sentence, Sentence]]:
    others = _telling(theirs, ours)
    for a, mine in _telling(ours, theirs):
        for b, other in others:
            shared = len(mine & other)
            yield shared / (len(mine) + len(other) - shared + 2), a, b


def _telling(passage: Passage, other: Passage) -> list[tuple[Sentence, frozenset[str]]]:
    """The sentences that have most to do with the other passage, and their features."""
    sentences = passage.sentences
    if len(sentences) > MAX_COMPARED:
        sentences = nlargest(MAX_COMPARED, sentences, key=lambda each: len(each.terms & other.features))
    asserted = [each for each in sentences if is_asserted(each.statement)] or sentences
    return [(each, features(each.terms)) for each in asserted]


def clash(a: Sentence, b: Sentence, *, strict: bool = False) -> str:
    """What sets two sentences against each other if they are about one thing, or nothing.

    Long notes have so many sentences that only a `strict` reading leaves few enough.
    """
    ours, theirs = _words(a.statement.text), _words(b.statement.text)
    only_ours = [word for word in ours if w.term(word) not in b.terms]
    only_theirs = [word for word in theirs if w.term(word) not in a.terms]
    for mine in only_ours:
        for other in only_theirs if mine in RIVALS or w.term(mine) in CHOICES else ():
            if _are_rivals(mine, other):
                return f"{mine} against {other}"
    numbers = [_numbers(each.statement.text) for each in (a, b)]
    new, old = ([n for n in numbers[side] if n not in numbers[1 - side]] for side in (0, 1))
    if 0 < len(new) == len(old) and not any(map(_is_tally, (a, b))):
        return f"{', '.join(new[:3])} against {', '.join(old[:3])}"
    if strict and _DENYING.isdisjoint(ours) == _DENYING.isdisjoint(theirs):
        return ""
    (asked, banned), (also_asked, also_banned) = _stance(a), _stance(b)
    opposed = (asked - banned) & (also_banned - also_asked) | (banned - asked) & (also_asked - also_banned)
    agreed = asked & also_asked | banned & also_banned
    if len(opposed - w.LIGHT) > len(agreed) // 2 and not banned & also_banned:
        about = dict.fromkeys(word for word in ours if w.term(word) in opposed)
        return f"one affirms what the other denies: {', '.join(list(about)[:4])}"
    for limit, wider in (ours, theirs), (theirs, ours):
        if "only" in limit and "only" not in wider and not w.ADDING.isdisjoint(wider):
            return 'one says "only", and the other adds a case'
    return ""


@lru_cache(maxsize=_KEPT)
def _numbers(text: str) -> list[str]:
    return _NUMBER.findall(_REFERENCE.sub("", text)) if _NUMBER_SIGN.search(text) else []


def _is_tally(sentence: Sentence) -> bool:
    """Whether its numbers tell how things stood once."""
    clauses = clauses_of(sentence.statement)
    return not clauses or any(w.is_report(each.words) or amounts.is_tally(each) for each in clauses)


def _are_rivals(a: str, b: str) -> bool:
    ours, theirs = CHOICES.get(w.term(a)), CHOICES.get(w.term(b))
    return b in RIVALS.get(a, ()) or bool(ours and theirs and ours[0] == theirs[0] and ours[1] != theirs[1])


def _stance(sentence: Sentence) -> tuple[set[str], set[str]]:
    """The terms of what a sentence asks for, and of what it forbids."""
    sides: tuple[set[str], set[str]] = set(), set()
    for clause in [] if _CIRCUMSTANCE.match(sentence.statement.text) else clauses_of(sentence.statement):
        if not clause.exception:
            sides[clause.negative != bool(REFUSING & clause.terms)].update(clause.terms)
    return sides


def _wording(a: Sentence, b: Sentence) -> str:
    parts = []
    for side, mine, other in ("first", a, b), ("second", b, a):
        only = mine.terms - other.terms
        own = [word for word in _words(mine.statement.text) if w.term(word) in only]
        if own := list(dict.fromkeys(own)):
            parts.append(f"only the {side} has: {', '.join(own[:4])}{', ...' * (len(own) > 4)}")
    return "; ".join(parts) or "both notes say this"
