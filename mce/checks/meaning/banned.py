"""A rule bans a command, a tool or some files by name, and a note calls for that very thing."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mce.checks.meaning import flipped, swapped
from mce.checks.meaning import words as w
from mce.checks.meaning.clauses import Clause, Difference
from mce.checks.meaning.pairs import Subject
from mce.checks.meaning.tools import TOOLS

_SPAN = re.compile(r"`([^`]+)`")
_LISTED = re.compile(r" \((?:`[^`]+`(?:, | and | or )?)+\)")
_PLAIN_BAN = re.compile(r"\W*(?i:never|don't|do not)\W+(?i:use) ([A-Z]\w+)\W*")
_TAKING = w.vocabulary("use run call")
_TOLD = w.vocabulary("just always please simply then")
_NO_ACT = w.FILLERS | _TOLD | {"must", "should"}


class _Ban(NamedTuple):
    names: list[list[str]]
    """The words of each thing that is banned."""
    verb: str
    """What is not to be done with them. Empty if they are not to be used at all."""


@lru_cache(maxsize=4096)
def _ban(rule: Clause) -> _Ban | None:
    if (
        not rule.negative
        or rule.exception
        or rule.label
        or rule.words[:1] in (["not"], ["instead"], ["rather"])
    ):
        return None
    if plain := _PLAIN_BAN.fullmatch(rule.text):
        return _Ban([[plain[1].lower()]], "")
    if len(rule.words) == 2 and rule.words[0] == "no" and rule.words[1] in TOOLS:
        return _Ban([rule.words[1:]], "")
    names = [words for span in _SPAN.findall(rule.text) if (words := w.words_of(span))]
    if not names:
        return None
    if _LISTED.search(rule.text):
        # "Build outputs (`dist/`, `out/`) are never committed": the list spells out the subject.
        is_passive = len(rule.words) > 2 and rule.words[-2] in w.NEGATIONS and rule.words[-1].endswith("ed")
        return _Ban(names, w.term(rule.words[-1])) if is_passive else None
    rest = rule.terms - w.terms_of([word for name in names for word in name])
    if rule.words[:1] and rule.words[0] in {"never", "don't", "do"} and rest <= w.terms_of(list(_TAKING)):
        # One plain word, such as `any`, turns up in too many other commands.
        names = [name for name in names if len(name) > 1 or name[0] in TOOLS or not name[0].isalpha()]
        return _Ban(names, "") if names and not _TAKING.isdisjoint(rule.words) else None
    return None


def subjects(rule: Clause) -> Iterator[Subject]:
    for name in ban.names if (ban := _ban(rule)) else ():
        if terms := w.terms_of(name):
            yield Subject(terms, len(terms))


def compare(rule: Clause, note: Clause) -> Difference | None:
    ban = _ban(rule)
    if not ban or note.negative or note.exception or flipped.QUOTED.fullmatch(note.text):
        return None
    spans = [w.words_of(span) for span in _SPAN.findall(note.text)]
    for name in ban.names:
        if name[0] not in note.words or not (len(name) == 1 or any(s[: len(name)] == name for s in spans)):
            continue
        before = note.words[: note.words.index(name[0])]
        acts = [word for word in before if word not in _NO_ACT]
        if ban.verb:
            is_told = len(acts) == 1 and w.term(acts[0]) == ban.verb and flipped.is_order(note)
        else:
            is_told = (len(acts) == 1 and acts[0] in _TAKING) or (len(name) > 1 and _is_urged(before))
            is_told = is_told or name[0] in swapped.chosen_everywhere(note)
        if is_told:
            return flipped.reversal(rule_forbids=True)
    return None


def _is_urged(before: list[str]) -> bool:
    """A command is its own verb after an urging word: "just `git push --force`"."""
    return bool(before) and before[-1] in _TOLD - {"then"} and w.AUXILIARIES.isdisjoint(before)
