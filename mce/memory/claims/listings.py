"""Counts and lists that may describe a folder: "38 packages", or a table with a row for each script."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from mce.memory.claims import Claim, claims_of
from mce.memory.claims.context import folders_above, listing_of
from mce.memory.claims.wording import Source
from mce.memory.document import Document
from mce.text.markdown import Block

FEWEST = 3
"""A shorter list, or a smaller count, fits some folder by chance."""

_MOST_LEAD_IN = 300
_NUMBERS = "three four five six seven eight nine ten eleven twelve".split()
_COUNT = re.compile(
    rf"(?<![\w.,:/~#+$<>≈≥≤=–-])(\d{{1,3}}|(?a:{'|'.join(_NUMBERS)}))\**"
    r"((?: [A-Za-z`.][\w`.-]*+){1,3}|(?<=\d)(?=\)))",
    re.IGNORECASE,
)
_INEXACT = re.compile(
    r"(?i:\b(?:about|around|over|under|than|least|most|to|max|top"
    r"|first|last|next|other|of|phase|step|and)|~) \**$"
)
_PRODUCT = re.compile(r"[a-z,] [A-Z][\w.]* $")  # In "with React 19 components", the number is a version.
_WORD = re.compile(r"[A-Za-z]+")
_NAME = r"[\w.@-]++/?"
_FIRST_NAME = re.compile(
    rf"[| ]*+(?:\*\*`|\[`|`|\*\*|\[)/?({_NAME})[`*\]]|[| ]*+({_NAME})(?= *[|:]| [—–-] |$)"
)
_INLINE_LIST = re.compile(
    rf"(?<![\w.@`/-])`?{_NAME}`?(?:(?:,|、| ·) ?(?:and )?`?{_NAME}`?){{2,}}+(?: and `?{_NAME}`?)?"
)
_INLINE_NAME = re.compile(rf"(?!and\b)(?<![\w.@-]){_NAME}")
_OPEN_END = re.compile(r"[,\s]*(?:\.\.\.|…|etc\b|and (?:more|others))")


class Count(NamedTuple):
    claim: Claim
    number: int
    phrase: str
    """The number and the words after it, as written."""
    words: tuple[str, ...]
    """What is counted, in lower case: the words after the number."""
    on_line: list[Claim]
    """The paths on its line."""
    above: list[Claim]
    """The folders in its lead-in and headings."""


class Listing(NamedTuple):
    entries: list[Claim]
    """Each is named by its last part."""
    is_open: bool = False
    """It says that there are more."""


def counts_of(document: Document) -> Iterator[Count]:
    """Every exact number that may count files or folders."""
    source, on_line = Source(document), defaultdict(list)
    for claim in claims_of(document):
        if claim.kind == "path":
            on_line[document.line_of(claim.start)].append(claim)
    for block in document.blocks:
        for match in _COUNT.finditer(source.text, block.start, block.end):
            number, start = _number(match), match.start()
            is_bracketed = source.text[start - 1] == "("
            before = source.text[max(start - 24, 0) : start]
            if number < FEWEST or _INEXACT.search(before) or _PRODUCT.search(before):
                continue
            if match[2] or is_bracketed:
                end = match.end(1)
                claim = Claim("path", match[1], start, end, end, "bare", source, block, None)
                words = tuple(_WORD.findall(match[2].lower()))
                yield Count(
                    claim,
                    number,
                    match[0],
                    words,
                    on_line[document.line_of(start)],
                    folders_above(document, block),
                )


def listings_of(document: Document) -> Iterator[Listing]:
    """Every run of names: children in a tree, the first words of items or rows, or words between commas."""
    source, runs = Source(document), defaultdict(list)
    drawn = (claim for claim in claims_of(document) if claim.form == "tree" and claim.parent)
    for claim in drawn:
        runs[claim.parent].append(claim)
    yield from (Listing(entries) for entries in runs.values() if len(entries) >= FEWEST)
    blocks = (block for block in document.blocks if block.kind in ("item", "row"))
    for _, run in groupby(sorted(blocks, key=_where_listed), key=_where_listed):
        firsts = ((_FIRST_NAME.match(source.text, block.start, block.end), block) for block in run)
        entries = [
            _entry(source, block, *match.span(match.lastindex or 0)) for match, block in firsts if match
        ]
        if len(entries) >= FEWEST:
            yield Listing(entries)
    for block in document.blocks:
        for match in _INLINE_LIST.finditer(source.text, block.start, block.end):
            names = _INLINE_NAME.finditer(source.text, *match.span())
            entries = [_entry(source, block, *name.span()) for name in names]
            is_open = bool(_OPEN_END.match(source.text, match.end())) or entries[-1].name in ("", "etc")
            yield Listing([entry for entry in entries if entry.name not in ("", "etc")], is_open)


def is_counted(listing: Listing) -> bool:
    """Whether the text that introduces a list gives its length, and so says that it is complete."""
    first = listing.entries[0]
    text, block = first.source.text, first.block
    assert block
    above = (each for each in (block.lead, *block.headings[-1:]) if each and block.kind != "fence")
    reach = max(first.start - _MOST_LEAD_IN, 0)
    line_start = max(text.rfind("\n", reach, first.start) + 1, reach)
    spans = [(line_start, first.start), *((each.start, each.end) for each in above)]
    return any(
        _number(match) == len(listing.entries) for span in spans for match in _COUNT.finditer(text, *span)
    )


def _number(match: re.Match[str]) -> int:
    return int(match[1]) if match[1].isdigit() else _NUMBERS.index(match[1].casefold()) + FEWEST


def _where_listed(block: Block) -> tuple[int, str]:
    owner = listing_of(block)
    return owner.start if owner else -1, block.kind


def _entry(source: Source, block: Block, start: int, end: int) -> Claim:
    name = source.text[start:end].rstrip(".")
    end = start + len(name)
    return Claim("path", name, start, end, end, "code", source, block, None)
