"""Stated versions: "Next.js 14", `pnpm@9.4.0`, "Python 3.10+", "**Version**: 1.2.0" or a table's row."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mce.memory.claims.wording import Source
from mce.memory.document import Document
from mce.text.markdown import Block

_VERSION = re.compile(
    r"(?<![\w.,/#$-])(?P<sign>(?:>=?|≥|\^|~[>=]?|==) ?)?(?P<v>[vV])?(?P<version>\d{1,4}(?:\.\d{1,4}){0,3})"
    r"(?:\.[x*])*+(?P<plus>\+| or (?:later|newer|higher|above))?"
    # A longer word, a range, a date or an amount is no version.
    r"(?![A-Za-z0-9_%]|[.,:/–-]\d| ?(?:[–→/]|->|to|or|and|-) ?[v^~]?\d)",
    re.ASCII,
)
_MARKUP = " `*_:：|(@=\"'"
_FILLER = re.compile(r"\b(?:version|is|private,)$", re.IGNORECASE)
_TITLE_WORD = re.compile(r"[A-Za-z@.][\w@./-]*+", re.ASCII)
_LABEL = re.compile(
    r"(?:^|[|(]|\b(?:current|latest|project|package|app) )[ *_>-]*+"
    r"(?P<word>version|release)[ *_`]*+(?:[:|]|is)[ *_`]*+$",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"[`*]* (?:[a-z]+s|ms|[KMG]i?B)\b|[^\x00-\x7f\s（）、，。]")
_REACH = 80
_MOST_WORDS = 3


class Stated(NamedTuple):
    block: Block
    titles: list[tuple[str, int]]
    """What the words before it may name, longest first, each with its start."""
    label: int | None
    """Where a label such as "Version:" starts, which makes it the project's own."""
    version: str
    end: int
    is_floor: bool


def versions_of(document: Document, source: Source) -> Iterator[Stated]:
    """Every number that may be a version. The manifests decide whether the words before it name anything."""
    text = source.text
    for block in document.blocks:
        if block.kind == "html" or (block.kind == "fence" and block.info not in ("", "text", "txt")):
            continue
        for match in _VERSION.finditer(text, block.start, block.end):
            start = max(block.start, match.start() - _REACH)
            start = text.rfind("\n", start, match.start()) + 1 or start
            before = text[start : match.start()]
            gap = _gap(before)
            is_bare = not (match["sign"] or match["v"] or "." in match[0])
            if is_bare and (_AMOUNT.match(text, match.end()) or "(" in gap):
                continue  # "Vitest: 40 tests"
            label = _LABEL.search(before) if match["version"].count(".") == 2 else None
            titles = _titles(before[: len(before) - len(gap)], start)
            if titles or label:
                is_floor = bool(match["plus"]) or (match["sign"] or "").startswith((">", "≥", "^"))
                at = start + label.start("word") if label else None
                yield Stated(block, titles, at, match["version"], match.end(), is_floor)


def _gap(before: str) -> str:
    """The markup and filler between a title and its version."""
    rest = before.rstrip(_MARKUP)
    while filler := _FILLER.search(rest):
        rest = rest[: filler.start()].rstrip(_MARKUP)
    return before[len(rest) :]


def _titles(before: str, offset: int) -> list[tuple[str, int]]:
    titles: list[tuple[str, int]] = []
    end = len(before)
    for word in reversed(list(_TITLE_WORD.finditer(before))[-_MOST_WORDS:]):
        if word.end() != end:
            break
        titles.insert(0, (before[word.start() :], offset + word.start()))
        end = word.start() - (before[word.start() - 1 : word.start()] == " ")
    return titles
