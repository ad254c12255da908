"""A rule allows something only in one case, and a note allows it in another."""

import re
from typing import NamedTuple

from mce.checks.meaning import words as w
from mce.checks.meaning.clauses import Clause, Difference
from mce.checks.meaning.pairs import Subject

MAX_CASE_WORDS = 12
"""A longer "only ..." explains something rather than limiting it."""

_ONLY = w.vocabulary("only exclusively solely")
_WIDENING = re.compile(
    r"\b(?:also|too$|too (?:when|if|for|in|on)|as well|additionally|in addition|besides|not (?:only|just))\b"
)
_LIFTED = re.compile(r"\b(?:no longer|not|isn't|aren't)(?: be)? (?:limited|restricted|confined) to\b")
_ALONGSIDE = re.compile(r"\b(?:as well as|in addition to|besides|not (?:only|just)|both|and|or|plus)\b")
_EXTENDING = w.terms_of(w.words_of("extend widen broaden expand"))
_COVERING = _EXTENDING | w.terms_of(w.words_of("cover include apply handle happen occur trigger fire kick"))
_LETTING = w.PERMISSIONS | {"may", "can"}
_PARTS = w.terms_of(w.words_of("logic policy rule behaviour behavior mechanism"))


class _Limit(NamedTuple):
    topic: frozenset[str]
    case: frozenset[str]
    wording: str
    prepositions: frozenset[str]
    """Those that would introduce another case. None do if the case is who may act."""


def _limit(rule: Clause) -> _Limit | None:
    words = rule.words
    only = w.position(words, _ONLY)
    limits_actor = False
    if rule.negative and rule.exception[:1] in (["except"], ["outside"]):
        topic, case = words, rule.exception[1:]
    elif only == len(words) or rule.negative or rule.exception or words[only - 1 : only] == ["not"]:
        return None
    elif only == len(words) - 1:
        cut = w.position(words, w.CONDITIONS | w.PLACES)
        topic, case = words[:cut], words[cut:only]
    elif only == 0 and (cut := w.position(words, w.AUXILIARIES)) < w.position(words, w.CONDITIONS):
        topic, case = words[cut:], words[1:cut]
        limits_actor = True
    elif not w.terms_of(words[:only]) or words[only - 1] in w.AUXILIARIES:
        cut = w.position(words, w.CONDITIONS | w.PLACES, only)
        topic, case = words[:cut], words[cut:]
    else:
        topic, case = words[:only], words[only + 1 :]
    if not w.terms_of(case) or len(case) > MAX_CASE_WORDS:
        return None
    kinds = [kind for kind in (w.CONDITIONS, w.PLACES) if kind.intersection(case)] or [w.PLACES]
    prepositions = frozenset() if limits_actor else frozenset().union(*kinds)
    return _Limit(w.terms_of(topic) - _COVERING, w.terms_of(case), " ".join(case), prepositions)


def subject(rule: Clause) -> Subject | None:
    limit = _limit(rule)
    return _subject(limit) if limit and limit.topic else None


def _subject(limit: _Limit) -> Subject:
    return Subject(limit.topic, len(limit.topic) - len(limit.topic) // 3)


def compare(rule: Clause, note: Clause) -> Difference | None:
    limit = _limit(rule)
    if (
        not limit
        or not limit.topic
        or len(limit.topic & note.terms) < _subject(limit).needed
        or not _widens(limit, note)
    ):
        return None
    if len(limit.topic) == 1 and w.is_report(rule.words):
        return None
    if rule.label and len(limit.topic) == 1 and rule.label.isdisjoint(note.terms | note.label):
        return None
    return Difference("widens", f'the rule allows it only "{limit.wording}", and the note goes further')


def _widens(limit: _Limit, note: Clause) -> bool:
    words, text = note.words, " ".join(note.words)
    if _LIFTED.search(text):
        return limit.case <= note.terms
    if note.negative or not note.terms - limit.topic - limit.case - _COVERING:
        return False
    terms = [w.term(word) for word in words]
    first = next(index for index, each in enumerate(terms) if each in limit.topic)
    # What follows the topic says whether the note adds a case ("retry on a 503") or a detail ("with jitter").
    after = first
    while after < len(words) and (
        terms[after] in limit.topic | _PARTS or not (terms[after] or words[after] in w.PREPOSITIONS)
    ):
        after += 1
    following = words[after] if after < len(words) else ""
    missing = limit.topic - note.terms
    if (
        (missing or len(limit.topic) == 1)
        and first
        and terms[first - 1]
        and terms[first - 1] not in _COVERING
    ):
        return (
            False  # Another word stands where the rule has its own: "camera access", not "location access".
        )
    introduces_case = following in limit.prepositions
    covers = w.term(following) in _COVERING or not _COVERING.isdisjoint(terms[:first][-3:])
    widening = bool(_WIDENING.search(text)) or not _EXTENDING.isdisjoint(terms[: after + 1])
    if len(limit.case & note.terms) * 3 > len(limit.case) * 2:
        return (introduces_case or covers) and _names_another_case(limit, words[after:], widening)
    if w.is_report(words) and not covers and note.statement.block:
        return False
    if not _ONLY.isdisjoint(words) and "not" not in words:
        return False
    is_order = not any(terms[:first]) and not missing
    if not widening:
        # With no "also", only a short order that mirrors the rule is certain.
        mirrors = following == limit.wording.split()[0] and limit.case.isdisjoint(note.terms)
        return is_order and mirrors and following in ("on", "upon") and len(words) - after <= 4
    if not limit.prepositions:
        return any(terms[:first]) and not _LETTING.isdisjoint(words[:first])
    if introduces_case or covers:
        return True
    is_verb = is_order or words[first - 1] in w.AUXILIARIES | {"also"}
    acts_on_it = not w.AUXILIARIES.intersection(words[first:after]) and "also" not in words[first:after]
    return is_verb and acts_on_it and following not in w.PREPOSITIONS


def _names_another_case(limit: _Limit, rest: list[str], widening: bool) -> bool:
    """Whether the words list the rule's case beside another, as "on a timeout or a 503" does."""
    cases = [w.words_of(each) for each in _ALONGSIDE.split(" ".join(rest))]
    others = [
        case for case in cases if w.terms_of(case) - _COVERING and limit.case.isdisjoint(w.terms_of(case))
    ]
    # "On a timeout and log it" names an action, so with no "also" the other case must show that it is one.
    return any(
        widening or "or" in rest or "both" in rest or case[0] in limit.prepositions or _is_code(case)
        for case in others
    )


def _is_code(words: list[str]) -> bool:
    return any(not word.isalpha() for word in words) and len(w.terms_of(words)) <= 2
