"""A Markdown body as a flat list of blocks, with every position an offset into the file's text."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import pyromark

from mce.text.sentences import SENTENCE_END

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_WIKILINKS
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_STRIKETHROUGH
)


class Inline(NamedTuple):
    """A span that is more than prose, delimiters included. `value` is a span's code or a link's target."""

    kind: Literal["code", "link", "wikilink", "html", "struck"]
    start: int
    end: int
    value: str = ""


@dataclass(slots=True, eq=False)
class Block:
    """A run of text, without its bullet, `#` or fence. What no inline covers is prose."""

    kind: Literal["heading", "paragraph", "item", "row", "fence", "html"]
    start: int
    end: int
    headings: tuple["Block", ...]
    """The headings above it, outermost first."""
    lead: "Block | None"
    """What introduces it: the enclosing item, the table's header, or the block before a list or fence."""
    inlines: list[Inline] = field(default_factory=list)
    level: int = 0
    """Of a heading."""
    info: str = ""
    """A fence's language."""
    task: bool | None = None
    """Whether a task item is ticked; None if it is no task."""


def parse_blocks(text: str, start: int = 0) -> list[Block]:
    """Parse `text[start:]`."""
    body = text[start:]
    at = _offsets(body, start)
    blocks: list[Block] = []
    headings: tuple[Block, ...] = ()
    leads: list[Block | None] = [None]  # one for each open list, item and table
    block: Block | None = None
    kind: Any = "paragraph"
    level, info = 0, ""
    event: Any
    detail: Any
    for event, span in pyromark.events_with_range(body, options=_OPTIONS):
        if isinstance(event, str):
            continue
        ((name, detail),) = event.items()
        inline: Any = None
        value = ""
        if name == "Start":
            tag, detail = (detail, None) if isinstance(detail, str) else next(iter(detail.items()))
            if tag in ("Link", "Image"):
                inline, value = (
                    "link" if isinstance(detail["link_type"], str) else "wikilink",
                    detail["dest_url"],
                )
            elif tag == "Strikethrough":
                inline = "struck"
            elif tag == "TableCell":
                continue
            elif tag not in ("Emphasis", "Strong"):
                if not (tag == "Paragraph" and kind == "item"):
                    block, kind, level, info = None, _KINDS.get(tag, "paragraph"), 0, ""
                if tag == "Heading":
                    level = int(detail["level"][1])
                    headings = tuple(above for above in headings if above.level < level)
                elif tag == "CodeBlock" and detail != "Indented":
                    info = detail["Fenced"].strip().lower()
                elif tag in ("List", "Table"):
                    leads.append(blocks[-1] if blocks else None)
                elif tag == "Item":
                    leads.append(leads[-1])
                continue
        elif name == "End":
            tag = detail if isinstance(detail, str) else next(iter(detail))
            if tag not in _INLINE_TAGS:
                if tag in ("List", "Table", "Item"):
                    leads.pop()
                elif tag == "TableHead":
                    leads[-1] = block
                block, kind = None, "paragraph"
            continue
        elif name == "Code":
            inline, value = "code", detail
        elif name == "InlineHtml":
            inline = "html"
        end = at(span["end"])
        if block is None:
            lead = blocks[-1] if kind == "fence" and blocks else leads[-1]
            block = Block(kind, at(span["start"]), end, headings, lead, level=level, info=info)
            blocks.append(block)
            if kind == "heading":
                headings += (block,)
            elif kind == "item":
                leads[-1] = block
        elif end > block.end:
            block.end = end
        if inline:
            block.inlines.append(Inline(inline, at(span["start"]), end, value))
        elif name == "TaskListMarker":
            block.task = detail
    return blocks


_KINDS = {
    "Heading": "heading",
    "Item": "item",
    "TableHead": "row",
    "TableRow": "row",
    "CodeBlock": "fence",
    "HtmlBlock": "html",
}
_INLINE_TAGS = frozenset({"Link", "Image", "Strikethrough", "Emphasis", "Strong", "TableCell"})


def _offsets(body: str, base: int) -> Callable[[int], int]:
    """Turn the parser's UTF-8 offsets into offsets in the text."""
    if body.isascii():
        return base.__add__
    wide = [(match.start(), len(match[0].encode()) - 1) for match in re.finditer(r"[^\x00-\x7f]", body)]
    extra = [0, *accumulate(more for _, more in wide)]
    places = [index + before for (index, _), before in zip(wide, extra, strict=False)]
    return lambda offset: base + offset - extra[bisect_left(places, offset)]


def sentences(text: str, block: Block) -> Iterator[tuple[int, int]]:
    """The spans of a block's sentences. No code span or link is cut."""
    start = block.start
    inlines = iter(block.inlines)
    inline = next(inlines, None)
    for match in SENTENCE_END.finditer(text, block.start, block.end):
        while inline and inline.end <= match.start():
            inline = next(inlines, None)
        if not inline or match.start() < inline.start:
            yield start, match.start() + len(match[0].rstrip())
            start = match.end()
    if start < block.end:
        yield start, block.end
