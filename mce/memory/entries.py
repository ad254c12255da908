"""An index as a row of entries: runs of whole lines that can be moved without breaking their Markdown."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

import pyromark

from mce.memory.document import Document
from mce.memory.frontmatter import plain

MAX_STEPS = 20
"""A numbered list up to this long is a procedure, and stays in one piece."""

MAX_REMARKS = 3
"""This many paragraphs before or after a list are taken to be about it."""

_LABEL = 7
_LEAD_IN = 8
_TABLE_HEAD = 9
_ENDS_IN_COLON = re.compile(r"[:：][*_\s]*\Z")
_EMPHASISED = re.compile(r"[^\w*\n]{0,6}(\*{1,3}|_{1,3})(?!\s)[^*\n]{1,200}\1[ :：.]*(?:\([^\n]*\):?)?")
_LOOKS_BACK = re.compile(r"\b(?:above|preceding)\b", re.I)
_PROSE = ("Paragraph", "BlockQuote")


@dataclass(eq=False)
class Entry:
    """A heading, item, table row, paragraph or fence, with the blank lines after it."""

    start: int
    end: int
    text: str
    family: int | None
    """The list or table that it is a part of."""
    level: float
    """1 to 6 for a heading, and a half more for the remark that opens its section. More still for a label,
    a lead-in or a table's header. Else 0."""
    above: tuple["Entry", ...] = ()
    """The headings, labels, remarks and table header that give it its meaning, outermost first."""
    below: "Entry | None" = None
    """The remark that closes its list or table."""
    is_parent: bool = False
    """It stands above or below other entries, and goes where they go."""
    is_remark: bool = False
    """It is prose beside other entries. It may qualify them, and may as well stand for itself."""

    @property
    def is_heading(self) -> bool:
        return self.level in range(1, _LABEL)

    @property
    def context(self) -> tuple["Entry", ...]:
        return (*self.above, self.below) if self.below else self.above

    def ends(self, parent: "Entry") -> bool:
        """Whether a reader takes `parent` to be over when this entry follows those that it has."""
        return 0 < self.level <= parent.level or (parent.level >= _LEAD_IN and self.family is None)


class _Piece(NamedTuple):
    entry: Entry
    tag: str
    """The parser's name for its block."""


@lru_cache(maxsize=128)
def entries_of(document: Document) -> list[Entry]:
    """The entries, which together are the document's body from its first line with text."""
    entries = _with_remarks(list(_pieces(document)))
    above: tuple[Entry, ...] = ()
    for at, entry in enumerate(entries):
        last = entries[at - 1] if at else None
        if last and not last.level and (entry.family is None or last.family is None):
            above = tuple(each for each in above if each.level < _LEAD_IN)
        entry.above = above = tuple(each for each in above if not entry.level or each.level < entry.level)
        for each in entry.context:
            each.is_parent = True
        if entry.level:
            above += (entry,)
    return entries


def _pieces(document: Document) -> Iterator[_Piece]:
    text, starts = document.text, list(_starts(document))
    ends = [*(start for start, *_ in starts[1:]), len(text)]
    held: int | None = None
    for (start, family, level, tag), end in zip(starts, ends, strict=False):
        piece = text[start:end].strip()
        if held is None and end < len(text) and piece.startswith("<!--") and piece.endswith("-->"):
            held = start  # A comment is about what follows it.
            continue
        start, held = start if held is None else held, None
        lines = piece.splitlines() or [""]
        if tag == "Paragraph" and _EMPHASISED.fullmatch(piece):
            level = _LABEL
        elif not level and family is None and _ENDS_IN_COLON.search(piece[-20:]):
            level = _LEAD_IN
        elif tag == "Item" and len(lines) == 1 and _ENDS_IN_COLON.search(piece[-20:]):
            level = _LABEL
        elif tag == "Item" and len(lines) > 1 and _is_label(lines[-1]):
            # With no blank line before it, a label is parsed as the end of the item above.
            cut = text.rindex(lines[-1], start, end)
            yield _Piece(Entry(start, cut, text[start:cut], family, 0), tag)
            start, family, level = cut, None, _LABEL
        yield _Piece(Entry(start, end, text[start:end], family, level), tag)


def _is_label(line: str) -> bool:
    return bool(line[:1].strip() and (_EMPHASISED.fullmatch(line) or _ENDS_IN_COLON.search(line[-20:])))


def _with_remarks(pieces: list[_Piece]) -> list[Entry]:
    """Tie each run of prose to the entries that it may qualify."""
    entries: list[Entry] = []
    prose: list[Entry] = []
    for piece in (*pieces, None):
        if piece and piece.tag in _PROSE and not piece.entry.level:
            prose.append(piece.entry)
            continue
        if prose:
            entries += _placed(prose, entries, piece)
            prose = []
        if piece:
            entries.append(piece.entry)
    return entries


def _placed(prose: list[Entry], before: list[Entry], following: _Piece | None) -> list[Entry]:
    """The entries for the paragraphs that stand between `before` and `following`."""
    last, level = before[-1] if before else None, following.entry.level if following else 0
    leads = following and following.tag not in ("Heading", "Rule") and level in (0, _TABLE_HEAD)
    is_short = len(prose) <= MAX_REMARKS
    if last and last.family is not None and not last.level:
        closes = is_short and not leads
        if closes or _LOOKS_BACK.search(prose[0].text):
            remark = _remark(prose if closes else prose[:1], 0)
            for entry in takewhile(lambda each: each.family == last.family, reversed(before)):
                entry.below = remark
            rest = [] if closes else prose[1:]
            return [remark, *(_placed(rest, [remark], following) if rest else [])]
    if leads:
        return [*prose[:-MAX_REMARKS], _remark(prose[-MAX_REMARKS:], _LEAD_IN)]
    outer = last.level if last else 0
    if is_short and (not last or 0 < outer <= _LABEL) and level > outer:
        return [_remark(prose, outer + 0.5)]
    return prose


def _remark(prose: list[Entry], level: float) -> Entry:
    return Entry(prose[0].start, prose[-1].end, "".join(p.text for p in prose), None, level, is_remark=True)


def _starts(document: Document) -> Iterator[tuple[int, int | None, int, str]]:
    """Where each entry's first line starts, its family, its level and its kind of block."""
    lines = plain(document.body).split("\n")
    in_bytes = [0, *accumulate(len(line.encode()) + 1 for line in lines)]
    in_text = list(accumulate((len(line) + 1 for line in lines), initial=document.front.end))
    blocks: list[tuple[int, str, Any, list[tuple[int, str]]]] = []
    depth = 0
    event: Any
    for event, span in pyromark.events_with_range("\n".join(lines), options=pyromark.Options.ENABLE_TABLES):
        name, detail = (event, event) if isinstance(event, str) else next(iter(event.items()))
        if name in ("Start", "Rule") and depth < 2:
            tag, detail = (detail, None) if isinstance(detail, str) else next(iter(detail.items()))
            start = in_text[bisect_right(in_bytes, span["start"]) - 1]
            if not depth:
                blocks.append((start, tag, detail, []))
            elif tag in ("Item", "TableHead", "TableRow") and blocks[-1][1] in ("List", "Table"):
                blocks[-1][3].append((start, tag))
        if name == "Start":
            depth += 1
        elif name == "End":
            depth -= 1
    for start, tag, detail, parts in blocks:
        if parts and not (tag == "List" and detail is not None and len(parts) <= MAX_STEPS):
            yield from ((at, start, _TABLE_HEAD if part == "TableHead" else 0, part) for at, part in parts)
        else:
            yield start, None, int(detail["level"][1]) if tag == "Heading" else 0, tag
