"""An index as a row of entries: runs of whole lines that can be moved without breaking their Markdown."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any

import pyromark

from mce.memory.document import Document
from mce.memory.frontmatter import plain

MAX_STEPS = 20
"""A numbered list up to this long is a procedure, and stays in one piece."""

_LEAD_IN = 7
_TABLE_HEAD = 8
_ENDS_IN_COLON = re.compile(r"[:：][*_\s]*\Z")


@dataclass(eq=False)
class Entry:
    """A heading, item, table row, paragraph or fence, with the blank lines after it."""

    start: int
    end: int
    text: str
    family: int | None
    """The list or table that it is a part of."""
    level: int
    """1 to 6 for a heading, more for a lead-in or a table's header, else 0."""
    above: tuple["Entry", ...] = ()
    """The headings, lead-in and table header that give it its meaning, outermost first."""
    is_parent: bool = False

    @property
    def is_heading(self) -> bool:
        return 0 < self.level < _LEAD_IN


@lru_cache(maxsize=128)
def entries_of(document: Document) -> list[Entry]:
    """The entries, which together are the document's body from its first line with text."""
    text, starts = document.text, list(_starts(document))
    ends = [*(start for start, _, _ in starts[1:]), len(text)]
    entries: list[Entry] = []
    above: tuple[Entry, ...] = ()
    held: int | None = None
    for (start, family, level), end in zip(starts, ends, strict=False):
        piece = text[start:end].strip()
        if held is None and end < len(text) and piece.startswith("<!--") and piece.endswith("-->"):
            held = start  # A comment is about what follows it.
            continue
        start, held = start if held is None else held, None
        last = entries[-1] if entries else None
        if last and last.level < _LEAD_IN and (family is None or family != last.family):
            above = tuple(each for each in above if each.is_heading)
        if not level and family is None and _ENDS_IN_COLON.search(piece[-20:]):
            level = _LEAD_IN
        above = tuple(each for each in above if not level or each.level < level)
        for each in above:
            each.is_parent = True
        entries.append(Entry(start, end, text[start:end], family, level, above))
        if level:
            above += (entries[-1],)
    return entries


def _starts(document: Document) -> Iterator[tuple[int, int | None, int]]:
    """Where each entry's first line starts, its family and its level."""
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
        depth += (name == "Start") - (name == "End")
    for start, tag, detail, parts in blocks:
        if parts and not (tag == "List" and detail is not None and len(parts) <= MAX_STEPS):
            yield from ((at, start, _TABLE_HEAD if part == "TableHead" else 0) for at, part in parts)
        else:
            yield start, None, int(detail["level"][1]) if tag == "Heading" else 0
