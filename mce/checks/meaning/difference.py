"""Of two alike passages: the two sentences to show a reader, and what differs between them."""

import re
from heapq import nlargest

from mce.checks.meaning.candidates import Passage
from mce.checks.meaning.clauses import is_asserted
from mce.checks.meaning.reading import Sentence, features
from mce.text import words as w

MAX_COMPARED = 12
"""How many sentences of each side are tried against each other."""
_WORDS_SHOWN = 4
_NUMBER = re.compile(r"(?<![\w#.:/-])\d+(?:\.\d+)*(?![\d:/-])")


def closest_sentences(ours: Passage, theirs: Passage, *, at_odds: bool = False) -> tuple[Sentence, Sentence]:
    """If the two are known to be `at_odds`, a sentence that both have is not where they differ."""
    others = _most_relevant(theirs, ours)
    overlaps = (
        (len(mine & other) / (len(mine | other) + 2), a, b)
        for a, mine in _most_relevant(ours, theirs)
        for b, other in others
    )
    _, a, b = max(overlaps, key=lambda each: (not (at_odds and each[1].words == each[2].words), each[0]))
    return a, b


def _most_relevant(passage: Passage, other: Passage) -> list[tuple[Sentence, frozenset[str]]]:
    """The sentences that have most to do with the other passage, and their features."""
    sentences = nlargest(MAX_COMPARED, passage.sentences, key=lambda each: len(each.terms & other.features))
    asserted = [each for each in sentences if is_asserted(each.statement)] or sentences
    return [(each, features(each.words)) for each in asserted]


def sign_of_conflict(a: Sentence, b: Sentence) -> str:
    """A difference in their numbers or in a "not", if there is one."""
    ours, theirs = _NUMBER.findall(a.statement.text), _NUMBER.findall(b.statement.text)
    only_ours = [number for number in ours if number not in theirs][:_WORDS_SHOWN]
    only_theirs = [number for number in theirs if number not in ours][:_WORDS_SHOWN]
    if only_ours and only_theirs:
        return f"{', '.join(only_ours)} against {', '.join(only_theirs)}"
    for side, one, other in ("first", a, b), ("second", b, a):
        negations = [word for word in one.words if word in w.NEGATIONS]
        if negations and w.NEGATIONS.isdisjoint(other.words):
            return f'only the {side} says "{negations[0]}"'
    return ""


def unshared_words(a: Sentence, b: Sentence) -> str:
    """The words that only one of them has."""
    parts = []
    for side, one, other in ("first", a, b), ("second", b, a):
        terms = one.terms - other.terms
        if own := list(dict.fromkeys(word for word in one.words if w.term(word) in terms)):
            shown = [*own[:_WORDS_SHOWN], "..."] if len(own) > _WORDS_SHOWN else own
            parts.append(f"only the {side} has: {', '.join(shown)}")
    return "; ".join(parts) or "both have the same key words"
