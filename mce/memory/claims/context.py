"""The folders that the text around a path names, and to which it may be relative."""

import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from mce.memory.claims import Claim, claims_of
from mce.memory.document import Document, once_per_document
from mce.text.markdown import Block

_FOLDERS_PER_BLOCK = 2
_MOST_LEADS = 4
_MOST_MARKUP = 10


def folders_around(document: Document, claim: Claim) -> list[Claim]:
    """Nearest first: earlier in its own block, in its parent items and lead-in, and in its headings."""
    if claim.block is None or not (named := _named_folders(document)):
        return []
    own = [] if claim.block.kind == "fence" else named.get(claim.block, [])
    position = bisect_left(own, claim.start, key=lambda each: each.start)
    earlier = own[max(position - _FOLDERS_PER_BLOCK, 0) : position]
    return [*reversed(earlier), *folders_above(document, claim.block)]


def folders_above(document: Document, block: Block) -> list[Claim]:
    """The folders that a block's parent items, lead-in and headings name, nearest first."""
    named = _named_folders(document)
    above = dict.fromkeys((*_leads(block), *reversed(block.headings)))
    return [
        folder
        for each in above
        if each.kind != "fence"
        for folder in reversed(named.get(each, [])[-_FOLDERS_PER_BLOCK:])
    ]


def opens_its_block(claim: Claim) -> bool:
    """Whether it is an entry of a listing: a line of a tree, or the first word of an item or a row."""
    block = claim.block
    if claim.form == "tree" or block is None or block.kind not in ("item", "row"):
        return claim.form == "tree"
    start = claim.start if claim.outer is None else claim.outer
    return start - block.start < _MOST_MARKUP and not claim.source.text[block.start : start].strip("`*_|@ ")


def listing_of(block: Block) -> Block | None:
    """What the entries of one tree, list or table share."""
    return block if block.kind == "fence" else block.lead or next(reversed(block.headings), None)


def _leads(block: Block) -> Iterator[Block]:
    for _ in range(_MOST_LEADS):
        if block.lead is None:
            return
        block = block.lead
        yield block


@once_per_document
def _named_folders(document: Document) -> dict[Block | None, list[Claim]]:
    named = defaultdict(list)
    for claim in claims_of(document):
        if claim.kind == "path" and "/" in claim.name and not posixpath.splitext(claim.name)[1]:
            named[claim.block].append(claim)
    return named
