"""Two clauses are the same but for one thing: a convention, a place, or a word and its opposite."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mce.checks.meaning import flipped
from mce.checks.meaning import words as w
from mce.checks.meaning.clauses import Clause, Difference
from mce.checks.meaning.pairs import Subject

# One thing is only ever one of each line. After the colon are words that name the choice itself.
_TABLE = """
camelcase snake_case kebab-case pascalcase screaming_snake_case: name case
tabs spaces:
single double:
utc local: time timezone zone
squash squash-merge rebase rebase-merge: merge
named default:
absolute relative:
main master develop trunk: branch
uuid ulid auto-increment: integer
sync synchronous, async asynchronous:
singular plural:
lf crlf:
lowercase uppercase:
ascending descending:
imperative past: mood tense
american british: english spelling
english german french spanish portuguese japanese chinese korean russian:
yaml toml json xml:
rest graphql grpc:
postgres postgresql, mysql, sqlite, mongodb:
milliseconds seconds minutes:
grams kilograms pounds ounces:
metres meters, kilometres kilometers, miles, feet:
cents dollars:
celsius fahrenheit:
soft hard:
"""


def _choices() -> Iterator[tuple[str, tuple[int, int, frozenset[str]]]]:
    for family, line in enumerate(_TABLE.strip().split("\n")):
        options, _, names = line.partition(":")
        for number, option in enumerate(options.split("," if "," in options else " ")):
            yield from (
                (w.term(word), (family, number, w.terms_of(names.split()))) for word in option.split()
            )


CHOICES = dict(_choices())
"""A term's family, its option there, and the family's own words."""

REFUSING = w.terms_of(w.words_of("skip omit disable optional unnecessary dislike hate"))
_ASKING = w.terms_of(w.words_of("enable require mandatory include"))
_PLACE = re.compile(r"\b(?:in|into|under) `([\w.<>{}*-]+(?:/[\w.<>{}*-]*)+)`")
_DESCRIBING = w.vocabulary("is are use uses live lives go goes belong belongs")


class _Shape(NamedTuple):
    frame: frozenset[str]
    """What is left without the choices, the place and the polarity."""
    choices: frozenset[str]
    places: list[str]
    negative: bool


@lru_cache(maxsize=4096)
def _shape(clause: Clause) -> _Shape:
    terms = clause.terms | clause.label
    choices = frozenset(CHOICES.keys() & terms)
    places = _PLACE.findall(clause.text) if "/" in clause.text else []
    if places:
        terms = w.terms_of(w.words_of(_PLACE.sub("", clause.text))) & terms | clause.label
    frame = terms - w.LIGHT - REFUSING - _ASKING
    return _Shape(frame - choices, choices, places, clause.negative != bool(REFUSING & clause.terms))


def subjects(rule: Clause) -> Iterator[Subject]:
    frame, choices, places, _ = _shape(rule)
    frame = frame.difference(*(CHOICES[each][2] for each in choices)) or frame
    if len(frame) > 1 or (frame and (choices or places)):
        yield Subject(frame, len(frame))


def compare(rule: Clause, note: Clause) -> Difference | None:
    ours, theirs = _shape(rule), _shape(note)
    own_words = frozenset().union(*(CHOICES[each][2] for each in ours.choices))
    if not ours.frame or (ours.frame ^ theirs.frame) - own_words or rule.exception or note.exception:
        return None
    if not flipped.same_relations(rule, note, ours.choices ^ theirs.choices) or w.ADDING & set(note.words):
        return None
    if ours.choices == theirs.choices and ours.places == theirs.places:
        return _opposed(rule, note) if ours.negative != theirs.negative and len(ours.frame) > 1 else None
    if ours.negative or theirs.negative or not (_decides(rule) and _decides(note)):
        return None
    if ours.places == theirs.places and len(ours.choices - theirs.choices) == 1 == len(
        theirs.choices - ours.choices
    ):
        (old,), (new,) = ours.choices - theirs.choices, theirs.choices - ours.choices
        if CHOICES[old][0] == CHOICES[new][0] and CHOICES[old][1] != CHOICES[new][1]:
            return Difference(
                "makes another choice than", f"{_written(note, new)}, not {_written(rule, old)}"
            )
    if ours.choices == theirs.choices and len(ours.places) == len(theirs.places) == 1:
        old, new = ours.places[0].strip("/"), theirs.places[0].strip("/")
        is_convention = not {"put", "live", "lives", "go", "goes", "belong", "keep"}.isdisjoint(rule.words)
        if is_convention and old not in new and new not in old:
            return Difference("names another place than", f"`{theirs.places[0]}`, not `{ours.places[0]}`")
    return None


def _opposed(rule: Clause, note: Clause) -> Difference | None:
    if "only" in rule.words or "only" in note.words or not (_demands(rule) and _demands(note)):
        return None
    return flipped.reversal(rule_forbids=_shape(rule).negative)


def _demands(clause: Clause) -> bool:
    """Whether it says what to do. A bare "no X" or "not X" beside other clauses may only describe."""
    words = clause.words
    if not words or words[0] in ("not", "instead", "rather") or "no" in words[1:]:
        return False
    if flipped.QUOTED.fullmatch(clause.text):
        return False
    if words[0] == "no":
        return clause.statement.text.lstrip("*_").startswith("No ") and not clause.statement.document.store
    verb = next((word for word in words if w.term(word)), "")
    is_told = words[0] in w.NEGATIONS or w.term(verb) in w.LIGHT | REFUSING | _ASKING
    is_graded = not {"required", "optional", "mandatory", *w.PERMISSIONS, "always"}.isdisjoint(words)
    return is_graded or (is_told and flipped.is_order(clause))


def _decides(clause: Clause) -> bool:
    if w.is_report(clause.words) or not clause.terms:
        return False
    return bool(clause.label) or not _DESCRIBING.isdisjoint(clause.words) or flipped.is_order(clause)


def _written(clause: Clause, term: str) -> str:
    word = next((each for each in clause.words if w.term(each) == term), term)
    found = re.search(re.escape(word), clause.text, re.I)
    return found[0] if found else word
