"""A rule chooses one tool, and a note chooses another that does the same job."""

import re
from collections.abc import Iterator
from functools import lru_cache

from mce.checks.meaning import words as w
from mce.checks.meaning.clauses import Clause, Difference
from mce.checks.meaning.pairs import Subject
from mce.checks.meaning.tools import JOBS, RIVALS, TOOLS

_ALSO_ENGLISH = w.vocabulary(
    "black requests moment express fiber parcel bootstrap pest prettier recoil click goose helm karma anyhow"
)
_CHOOSING = w.vocabulary("use prefer run adopt adopted choose chose switch switched migrate migrated moved")
_MEANS = w.vocabulary("with via through using")
_PROJECT_WIDE = w.terms_of(
    w.words_of(
        "everything everywhere repo repository project codebase code package dependency install script test"
        " unit format lint log management manager build file change commit task command suite work workspace"
        " done handle outgoing app manage add access define generate"
    )
)
_TOOL_TERMS = w.terms_of(list(TOOLS))
_TROUBLE = w.terms_of(w.words_of("fail break crash error bug problem issue work compatible conflict compare"))
_ROLES = w.terms_of(
    w.words_of("runner framework formatter linter logger library state orm tool bundler client")
)
_ELSEWHERE = re.compile(
    r" -g\b|--global|\bglobal|\bfall(?:s |ing )?back|\bif\b|\bupstream|\bpublish|\baudit", re.I
)


@lru_cache(maxsize=4096)
def named(clause: Clause) -> list[str]:
    """The tools that a clause names. In `uv pip install`, that is uv."""
    words = w.words_of(clause.text)
    if TOOLS.isdisjoint(words):
        return []
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word in TOOLS
        and (before, word) != ("uv", "pip")
        and (
            word not in _ALSO_ENGLISH
            or before == "use"
            or re.search(f"`{word}|. {word.title()}", clause.text)
        )
    ]


@lru_cache(maxsize=4096)
def _chosen(clause: Clause) -> list[str]:
    """The tools that a clause tells one to use, and not those that it merely mentions."""
    words, found = clause.words, []
    for tool in set(named(clause)).intersection(words):
        before = [word for word in words[: words.index(tool)] if word not in w.FILLERS | w.MODALS]
        leads = bool(before) and before[0] in _CHOOSING and (len(before) <= 2 or before[-1] == "to")
        if leads and before[-1] not in ("from", "off"):
            found.append(tool)
        elif (
            before and (before[-1] in _MEANS or before[-1] == "use") and not before[0].endswith(("ed", "ing"))
        ):
            found += [tool] if w.terms_of(before).isdisjoint(_TROUBLE) else []
        elif (not before and clause.label) or before[-1:] == ["is"]:
            found += [tool] if w.terms_of(before) | clause.label <= _general(tool) else []
        elif before[-1:] in (["uses"], ["are"], ["on"], ["in"], ["from"]) or words[:2] == [tool, "is"]:
            # "Logging uses X" and "X is the logger" name the job, and nothing else.
            job = w.terms_of(before or words[1:])
            found += [tool] if job & JOBS[tool] and job <= _general(tool) and "from" not in before else []
    return sorted(found)


def chosen_everywhere(clause: Clause) -> list[str]:
    """The tools that a clause chooses for the project, and not for a part of it."""
    return [] if _scope(clause) or _ELSEWHERE.search(clause.text) else _chosen(clause)


def _general(*tools: str) -> frozenset[str]:
    """The words that confine these tools to no part of the project."""
    return _PROJECT_WIDE.union(_ROLES, w.LIGHT, _TOOL_TERMS, *(JOBS[tool] for tool in tools))


def _rivals(tools: list[str]) -> frozenset[str]:
    return frozenset().union(*(RIVALS[tool] for tool in tools)) - set(tools)


def subjects(rule: Clause) -> Iterator[Subject]:
    if not rule.negative and not TOOLS.isdisjoint(rule.words) and (rivals := _rivals(_chosen(rule))):
        yield Subject(w.terms_of(list(rivals)), 1)


def compare(rule: Clause, note: Clause) -> Difference | None:
    if note.negative or _ELSEWHERE.search(note.text):
        return None
    kept = _chosen(rule)
    others = sorted(_rivals(kept).intersection(_chosen(note)))
    if not others or (set(kept).intersection(named(note)) and w.CHANGES.isdisjoint(note.words)):
        return None
    ours, theirs = _scope(rule), _scope(note)
    if (ours or theirs) and ours.isdisjoint(note.terms | note.label) and theirs.isdisjoint(rule.terms):
        return None
    replaced = next(tool for tool in kept if others[0] in _rivals([tool]))
    return Difference("swaps a tool in", f"{others[0]}, not {replaced}")


def _scope(clause: Clause) -> frozenset[str]:
    """The part of the project that a choice is confined to: "in the docs site", "for the mobile app"."""
    words = clause.words
    start = w.position(words, w.vocabulary("in for inside under within"))
    verb = w.position(words, w.vocabulary("use uses is are"))
    subject = words[:verb] if verb < len(words) else []
    return (w.terms_of(words[start:] + subject) | clause.label) - _general(*named(clause))
