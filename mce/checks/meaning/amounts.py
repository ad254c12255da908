"""Both sides give one setting a number, and the numbers differ."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mce.checks.meaning import words as w
from mce.checks.meaning.clauses import Clause, Difference
from mce.checks.meaning.pairs import Subject

_NUMBER = re.compile(r"v?(\d{1,6}(?:\.\d{1,6}){0,2})-?([a-z]*|%)")
_IDENTIFIER = re.compile(r"\b(?:[a-z]+[A-Z]|[A-Za-z]+_)\w+")
_DIGIT = re.compile(r"\d")
_THOUSANDS = re.compile(r"\d,\d{3}")
_SPELLED = {
    word: str(n) for n, word in enumerate(w.words_of("two three four five six seven eight nine ten"), 2)
}
UNITS = {
    name: (dimension, size)
    for dimension, size, names in (
        ("time", 1, "ms millisecond milliseconds"),
        ("time", 1000, "s sec secs second seconds"),
        ("time", 60_000, "min mins minute minutes"),
        ("time", 3_600_000, "h hr hrs hour hours"),
        ("time", 86_400_000, "d day days"),
        ("time", 604_800_000, "week weeks"),
        ("size", 1 << 10, "kb kib"),
        ("size", 1 << 20, "mb mib"),
        ("size", 1 << 30, "gb gib"),
        ("share", 1, "% percent"),
        ("", 1, "chars characters columns times"),
    )
    for name in names.split()
}
# A number after one of these names a thing rather than measuring it.
_NAMING = w.terms_of(
    w.words_of("step phase issue pr session round tier level stage item part exit code status")
)
_BOUNDS = w.terms_of(
    w.words_of("max maximum most least min minimum limit cap default than more exceed above below threshold")
)
# The verbs that join a setting to its value.
_LINKING = w.LIGHT | w.terms_of(w.words_of("listen serve expire valid last long length target retain wrap"))
_NARROWING = w.CONDITIONS | w.vocabulary("in inside within under per of from to")
_COUNTING = w.terms_of(
    w.words_of(
        "test pass fail file commit finding issue comment line total count score result complete took"
        " confidence impact date version"
    )
)


class _Quantity(NamedTuple):
    dimension: str
    value: float | str
    written: str


class _Setting(NamedTuple):
    quantities: list[_Quantity]
    terms: frozenset[str]
    names: frozenset[str]
    """Identifiers, which name a setting on their own."""
    manner: frozenset[str]
    """What follows the number and narrows nothing, as "with backoff" does."""


@lru_cache(maxsize=1 << 16)
def is_number(word: str) -> bool:
    return word in _SPELLED or bool(_NUMBER.fullmatch(word))


def is_tally(clause: Clause) -> bool:
    """A count of tests or files was true on its day, and sets nothing."""
    is_set = _bound(clause) or not w.MODALS.isdisjoint(clause.words)
    return (
        not is_set and any(map(is_number, clause.words)) and bool(_COUNTING & (clause.terms | clause.label))
    )


@lru_cache(maxsize=4096)
def _setting(clause: Clause) -> _Setting:
    quantities, rest, names = [], [], set()
    words = [] if _THOUSANDS.search(clause.text) else clause.words
    for index, word in enumerate(words):
        number = _NUMBER.fullmatch(_SPELLED.get(word, word))
        if not number or f"#{word}" in clause.text or (index and w.term(words[index - 1]) in _NAMING):
            rest += [word] if word not in UNITS else []
            continue
        before = next((each for each in reversed(words[:index]) if w.term(each)), "")
        if before in map(str.lower, _IDENTIFIER.findall(clause.text)):
            names.add(w.term(before))
        following = words[index + 1] if index + 1 < len(words) else ""
        unit = number[2] or (following if following in UNITS else "")
        dimension, size = UNITS.get(unit, (unit, 1))
        value = float(number[1]) * size if dimension and number[1].count(".") < 2 else number[1]
        quantities.append(_Quantity(dimension, value, word if number[2] else f"{word} {unit}".strip()))
    terms = (w.terms_of(rest) | clause.label) - _BOUNDS
    last = max((index for index, word in enumerate(words) if is_number(word)), default=len(words))
    start = w.position(words, w.vocabulary("with using"), last)
    manner = w.terms_of(words[start : w.position(words, _NARROWING, start)])
    return _Setting(quantities, terms - _LINKING or terms, frozenset(names), manner)


def subjects(rule: Clause) -> Iterator[Subject]:
    if _DIGIT.search(rule.text) or not _SPELLED.keys().isdisjoint(rule.words):
        quantities, terms, names, _ = _setting(rule)
        if names:
            yield Subject(names, 1)
        elif quantities and terms:
            yield Subject(terms, len(terms) - len(terms) // 3)


def compare(rule: Clause, note: Clause) -> Difference | None:
    if rule.negative != note.negative or rule.exception != note.exception:
        return None
    ours, theirs = _setting(rule), _setting(note)
    changed = not w.CHANGES.isdisjoint(note.words)
    if changed and "from" in note.words and len(theirs.quantities) == 2:
        is_reversed = w.position(note.words, w.vocabulary("to")) < note.words.index("from")
        theirs = theirs._replace(quantities=[theirs.quantities[not is_reversed]])
    if len(ours.quantities) != len(theirs.quantities) or not _same_setting(ours, theirs, changed):
        return None
    if {_bound(rule), _bound(note)} == {"least", "most"}:
        return None
    pairs = [(a, b) for a, b in zip(ours.quantities, theirs.quantities, strict=True) if a[:2] != b[:2]]
    if len(pairs) != 1 or pairs[0][0].dimension != pairs[0][1].dimension:
        return None
    old, new = pairs[0]
    if f"{new.value}.".startswith(f"{old.value}.") or f"{old.value}.".startswith(f"{new.value}."):
        return None  # Version 3.11.4 is version 3.11.
    if _is_record(rule, old) and _is_record(note, new):
        return None
    if _is_status(rule, old) or _is_measurement(rule, note):
        return None
    return Difference("changes a number in", f"{new.written}, not {old.written}")


def _same_setting(ours: _Setting, theirs: _Setting, changed: bool) -> bool:
    """A term that only the note has may name another scope, unless the note says that it is a change."""
    shared, missing, extra = ours.terms & theirs.terms, ours.terms - theirs.terms, theirs.terms - ours.terms
    extra -= theirs.manner
    if ours.names & theirs.names and not extra:
        return True
    if missing and extra:
        return False
    if extra:
        return changed and len(shared) >= 2 and len(extra) <= 2
    return bool(shared) and len(missing) <= len(ours.terms) // 3


def _bound(clause: Clause) -> str:
    words = set(clause.words)
    if words & {"least", "min", "minimum", "above", "later", "newer"} or "+" in clause.text:
        return "least"
    most = words & {"most", "max", "maximum", "under", "below", "limit", "limited", "capped", "within"}
    return "most" if most or " up to " in clause.text else ""


def _is_measurement(rule: Clause, note: Clause) -> bool:
    """A plain figure beside a rule's bound is a measurement of it rather than a new bound."""
    return (
        bool(_bound(rule))
        and not _bound(note)
        and w.CHANGES.isdisjoint(note.words)
        and {"threshold", "target", "must", "should"}.isdisjoint(note.words)
        and "limit" not in rule.words
    )


def _is_record(clause: Clause, quantity: _Quantity) -> bool:
    """A score or a tally, such as "Confidence: 90%", belongs to the page that it stands on."""
    is_bare = clause.words[0] == quantity.written.split()[0]
    return is_bare and quantity.dimension in ("", "share") and clause.label.isdisjoint(_BOUNDS)


def _is_status(rule: Clause, quantity: _Quantity) -> bool:
    """A status code names a case: a rule about a 503 says nothing about a 429."""
    words = rule.words
    before = words[: w.position(words, frozenset({quantity.written}))]
    is_status = not quantity.dimension and re.fullmatch(r"[1-5]\d\d", quantity.written)
    return bool(is_status and before and before[-1] in {"a", "an", "on", "http", "for"})
