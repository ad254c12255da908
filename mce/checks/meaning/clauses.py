"""A statement as the clauses that it asserts today. Reasons, history, doubts and examples assert nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from mce.memory.statements import Statement
from mce.text import words as w

MAX_SENTENCE = 400
"""Characters. A longer run of text is a listing rather than a decision, and is not compared."""

_LABEL = re.compile(r"(?:\[[ xX]\] )?[*_]{0,2}([A-Za-z][\w /'-]{0,40})(?::[*_]{0,2}|[*_]{2}:) ")
_PLAIN_LABEL = re.compile(
    r"(?:how to apply|(?:newer )?decision|decided|agreed|rule|note|important|update|convention|policy)\b",
    re.I,
)
_NOT_ASSERTED = re.compile(
    r"\b(?:why|reasons?|rationale|histor\w+|previous\w*|old|legacy|deprecated|superseded|obsolete|archived?"
    r"|rejected|alternatives?|options?|propos\w+|examples?|anti-?patterns?|bad|wrong|incorrect|mistakes?"
    r"|problems?|symptoms?|causes?|violations?|evidence"
    r"|pitfalls?|questions?|ideas?|red flags?)\b|❌|^before\W*$",
    re.I,
)
_DOUBT = re.compile(
    r"\b(?:maybe|perhaps|might|could|would|whether|consider\w*|tempting|propos\w+|suggest\w*|rejected|tried"
    r"|says?|said|claims?|todo|someday)\b|\?\W*$|❌",
    re.I,
)
_PAST = re.compile(
    r"\b(?:was|were|wasn't|weren't|had|did|didn't|ran|took|gave|used to|(?:we|i|it|they) used|previously"
    r"|formerly|originally|initially|historically|ago|back then|old|legacy|last (?:year|month|week))\b"
    r"|^(?:until|before \W?v?\d)",
    re.I,
)
_PRESENT = re.compile(r"\b(?:now|from here on|going forward)\b", re.I)
_BREAK = re.compile(
    r"; |(?<!e\.g)(?<!i\.e)\. | [—–-] |—|(?<!only)(?<!just), (?=(?:but |and )?(?:never|not|no|don't|do not)\b"
    r"(?! only| just))|, but (?!also)|, (?=which )"
    r"| (?=instead of |rather than |because |since |so |otherwise )"
    r"|, (?=as (?!well)|see )| (?=to (?:keep|avoid|save|speed|prevent|reduce) )"
    r"| and (?=never |don't |do not |not (?!only|just))",
    re.I,
)
# "Don't use X, use Y" is two clauses. "Never mock X, use Y or skip Z" is one ban.
_SPLICE = re.compile(
    r"^(\W*(?:never|don't|do not)\b[^,;]*), (?=(?:just |always )?(?:use|prefer) (?!.*\b(?:n?or|and)\b))", re.I
)
_REASON = re.compile(
    r"(?:because|since|so|otherwise|which|as|see|to (?:keep|avoid|save|speed|prevent|reduce))\b", re.I
)
_CONSEQUENCE = re.compile(r"so (?!that )(?=.*\b(?:must|should|now|" + "|".join(sorted(w.CHANGES)) + r")\b)")
_REPLACED = re.compile(r"(?:instead of|rather than) ", re.I)
_ASIDE = re.compile(r" \([^()]*\)")
_OPENING = re.compile(
    r"^(?:(?:we|i) )?(?:have )?(?:decided|agreed|chose) (?:to|that) |from now on,? "
    r"|^(?:the )?user (?=(?:wants|prefers|does not want|doesn't want|dislikes|hates) )",
    re.I,
)
_WISH = re.compile(r"^(?:(want|prefer|dislike|hate)s|does not|doesn't) ", re.I)
_FRONTED = re.compile(r"((?:if|when|whenever|for|in|on|after|before|during|while) [^,]+), (.+)", re.I)
_NOT_NEGATION = re.compile(r"\bnot (?:only|just)\b|\bno (?:more|less|fewer|longer) than\b", re.I)
_SUBORDINATE = w.EXCEPTIONS | w.vocabulary("if when whenever that which where while")
_FORBIDDING_LEAD = re.compile(
    r"\W*(?:you )?(?:never(?: do)?|don'?ts?|do not|must not|avoid|forbidden)\W*", re.I
)


@dataclass(slots=True, eq=False)
class Clause:
    """One thing that a statement asks for, or forbids if `negative`."""

    statement: Statement
    text: str
    words: list[str]
    """Without its label and its exception. A leading condition is moved to the end."""
    terms: frozenset[str]
    negative: bool
    label: frozenset[str]
    """The terms of a label such as "Unit tests:", which narrow its scope."""
    exception: list[str]
    """From "unless" or "without" on."""


def is_report(words: list[str]) -> bool:
    """Whether the words open like a log's entry: "Added a test", "Measured on Linux"."""
    return (
        bool(words) and words[0].endswith("ed") and not words[0].endswith("eed") and words[0] not in w.CHANGES
    )


@lru_cache(maxsize=1 << 12)
def is_asserted(statement: Statement) -> bool:
    """Whether it stands as a claim, and not as a reason, an example or a question."""
    return _frame_of(statement) != "aside" and not statement.text.endswith(("?", ":", ":**"))


def is_forbidden(statement: Statement) -> bool:
    """Whether it is an item under "Never:" or the like."""
    return _frame_of(statement) == "forbidding"


def _frame_of(statement: Statement) -> str:
    labelled = _LABEL.match(statement.text)
    return _frame(tuple(_setting(statement)), labelled[1] if labelled else "")


def clauses_of(statement: Statement) -> list[Clause]:
    text, label = statement.text, ""
    if labelled := _LABEL.match(text):
        text = text[labelled.end() :]
        label = "" if _PLAIN_LABEL.match(labelled[1]) else labelled[1]
    if len(text) > MAX_SENTENCE:
        return []
    frame = _frame(tuple(_setting(statement)), label)
    # "What not to do" may turn an item round, and "No mocks" may not: only the item's own "not" is certain.
    if frame == "aside" or (frame == "unsure" and w.NEGATIONS.isdisjoint(w.words_of(text)[:2])):
        return []
    if _DOUBT.search(text):
        return []
    parts = _BREAK.split(_SPLICE.sub(r"\1; ", text))
    if frame == "forbidding":
        # "Never:" turns round an item's first clause. The rest may explain it, or say what to do instead.
        opens = statement.block is None or statement.start == statement.block.start
        parts = parts[:1] if opens or label else []
    forbidding = frame == "forbidding"
    return [_clause(statement, part, label, forbidding) for part in _current(parts)]


def _current(parts: list[str]) -> Iterator[str]:
    """The parts that hold today. A sentence that turns to the past stays there until it says otherwise."""
    past = False
    for part in parts:
        if _CONSEQUENCE.match(part) or (_PRESENT.search(part) and not _REASON.match(part)):
            past = False
            yield part
        elif not _REASON.match(part):
            past = past or bool(_PAST.search(_ASIDE.sub("", part)))
            if not past:
                yield part


@lru_cache(maxsize=1 << 14)
def _frame(setting: tuple[str, ...], label: str) -> Literal["plain", "aside", "forbidding", "unsure"]:
    """What the words above and before a statement make of it."""
    if any(map(_NOT_ASSERTED.search, (*setting, label))):
        return "aside"
    nearest = (*setting[-1:], label)
    if any(map(_FORBIDDING_LEAD.fullmatch, nearest)):
        return "forbidding"
    return "plain" if w.NEGATIONS.isdisjoint(w.words_of(" ".join(nearest))) else "unsure"


def _setting(statement: Statement) -> list[str]:
    """The headings above a statement, then the line that introduces its list."""
    block, text = statement.block, statement.document.text
    if block is None:
        return []
    above = list(block.headings)
    if block.lead and text[block.lead.start : block.lead.end].rstrip("*_ ").endswith(":"):
        above.append(block.lead)
    return [text[max(each.start, each.end - MAX_SENTENCE) : each.end] for each in above]


def _clause(statement: Statement, text: str, label: str, forbidding: bool) -> Clause:
    core = _OPENING.sub("", _ASIDE.sub("", text))
    core = _WISH.sub(lambda wish: f"{wish[1] or 'do not'} ", core)
    if replaced := _REPLACED.match(core):
        core = core[replaced.end() :]
    if fronted := _FRONTED.fullmatch(core):
        core = f"{fronted[2]} {fronted[1]}"
    words = w.words_of(core)
    cut = w.position(words, w.EXCEPTIONS)
    main = w.words_of(_NOT_NEGATION.sub("", core)) if _NOT_NEGATION.search(core) else words
    negative = (
        forbidding or bool(replaced) or not w.NEGATIONS.isdisjoint(main[: w.position(main, _SUBORDINATE)])
    )
    return Clause(
        statement,
        text,
        words[:cut],
        w.terms_of(words[:cut]),
        negative,
        w.terms_of(w.words_of(label)),
        words[cut:],
    )
