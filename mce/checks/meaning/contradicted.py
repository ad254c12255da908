"""Which of the entailment model's contradictions are nearly certain.

The model takes any two sentences to be about one thing, so to it "Staging has 2 workers" contradicts
"Production has 6". What is here makes sure that they are.
"""

from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import pairwise

from mce.checks.meaning import amounts
from mce.checks.meaning import words as w
from mce.checks.meaning.clauses import Difference, clauses_of
from mce.checks.meaning.contrast import CHOICES
from mce.checks.meaning.modelled import Judged, Side

CERTAIN = 0.95
CLOSE = 0.5

_OPENERS = w.CONDITIONS | w.vocabulary("in inside under")


def certain(pairs: Iterable[Judged]) -> list[tuple[Judged, Difference]]:
    """The closest first."""
    return [
        (
            pair,
            Difference(
                "contradicts", f"an entailment model is {min(pair.contradiction, 0.99):.0%} sure, both ways"
            ),
        )
        for pair in sorted(pairs, key=lambda pair: -pair.closeness)
        if pair.contradiction >= CERTAIN
        and pair.closeness >= CLOSE
        # A sentence in a long note leans on what stands around it, which the model does not see.
        and pair.a.reading.is_short
        and not (_narrows(pair.a, pair.b) if pair.is_rule else _are_two_subjects(pair.a, pair.b))
        and not _has_own_scope(pair.a, pair.b)
        and not _are_parallel(pair.a, pair.b)
    ]


def _narrows(note: Side, rule: Side) -> bool:
    """A terse rule is a default, and a note that repeats it with more words may be about a special case."""
    subject = {term for term in _terms(rule) if term not in CHOICES}
    says_more = subject <= note.sentence.terms and len(_terms(note)) > len(_terms(rule))
    return says_more and len(subject) <= 2 and not _bans(rule, note)


def _bans(rule: Side, note: Side) -> bool:
    """Whether the rule forbids the very thing that the note names, and so under any condition."""
    clauses = clauses_of(rule.sentence.statement)
    return any(
        each.negative and not each.exception and len(each.terms & note.sentence.terms) > 1 for each in clauses
    )


def _are_two_subjects(a: Side, b: Side) -> bool:
    """Notes in the same words are for `between` to judge, which knows forms and tallies."""
    if not b.reading.is_short or SequenceMatcher(None, _terms(a), _terms(b), autojunk=False).ratio() >= 0.5:
        return True
    ours, theirs = ((side.reading.title | side.reading.terms) & w.SCOPES for side in (a, b))
    return bool(ours - theirs and theirs - ours)


def _has_own_scope(a: Side, b: Side) -> bool:
    """Each names another place, or one opens with a condition of which the other knows nothing."""
    ours, theirs = (side.sentence.terms & w.SCOPES for side in (a, b))
    if ours and theirs and ours.isdisjoint(theirs):
        return True
    return any(
        (condition := _condition(one))
        and not _bans(other, one)
        and len(condition & other.sentence.terms) * 2 < len(condition)
        for one, other in ((a, b), (b, a))
    )


def _condition(side: Side) -> frozenset[str]:
    words = w.words_of(side.text.partition(",")[0])
    return w.terms_of(words[:4]) if words and words[0] in _OPENERS else frozenset()


def _are_parallel(a: Side, b: Side) -> bool:
    """One frame filled in twice, or two kinds of one thing: "unit tests" and "browser tests"."""
    ours, theirs = (_terms(side) for side in (a, b))
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    if matcher.ratio() >= 0.5 and any(step[0] == "replace" for step in matcher.get_opcodes()):
        return True
    return any(
        head == other and mine not in theirs and yours not in ours
        for mine, head in pairwise(ours[:3])
        for yours, other in pairwise(theirs[:3])
    )


def _terms(side: Side) -> list[str]:
    return [term for term in map(w.term, w.words_of(side.text)) if term and not amounts.is_number(term)]
