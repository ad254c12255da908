"""The sentences that a note or an instruction file stands by."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mce.memory.document import Document
from mce.text.markdown import Block, sentences

# Within a decision, these keys hold what was not decided.
_ASIDES = frozenset({"alternatives", "context", "date", "rationale", "reason", "rejected", "why"})
_NEW_LINE = re.compile(r"\n[ \t>]*(?:(?P<label>\*\*[^*\n]{1,40}(?::\*\*|\*\*:))|(?=[A-Z]))")
_QUOTE_MARKS = re.compile(r"\n[ \t>]*")
_SHORTEST_WRAPPED_LINE = 60


class Statement(NamedTuple):
    """One sentence, written at `document.text[start:end]`."""

    document: Document
    line: int
    start: int
    end: int
    text: str
    """On one line, without struck-out text and comments."""
    block: Block | None = None
    """None for one of an episode's `decisions`."""


def statements_of(document: Document, skip: Callable[[Block], bool] = lambda _: False) -> list[Statement]:
    """An episode's decisions, then the sentences of the body. Headings and code are no statements."""
    found = [
        Statement(document, document.line_of(item.start), item.start, item.end, " ".join(item.value.split()))
        for item in document.front.under("decisions")
        if _ASIDES.isdisjoint(item.keys)
    ]
    for block in document.blocks:
        if block.kind in ("heading", "fence", "html") or skip(block):
            continue
        visible = _visible(document.text, block)
        for sentence in sentences(document.text, block):
            for start, end in _unrun(document.text, *sentence):
                text = visible[start - block.start : end - block.start]
                if "\n" in text:
                    text = _QUOTE_MARKS.sub(" ", text)
                if text := " ".join(text.split()):
                    found.append(Statement(document, document.line_of(start), start, end, text, block))
    return found


def _visible(text: str, block: Block) -> str:
    """The block's text, with blanks in place of struck-out text and comments."""
    parts, position = [], block.start
    for kind, start, end, _ in block.inlines:
        if start >= position and (kind == "struck" or (kind == "html" and text.startswith("<!--", start))):
            parts += [text[position:start], " " * (end - start)]
            position = end
    return "".join([*parts, text[position : block.end]])


def _unrun(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Part sentences that have no full stop: a short line before a capital, or any line before a label."""
    for match in _NEW_LINE.finditer(text, start, end):
        line = text[text.rfind("\n", 0, match.start()) + 1 : match.start()].rstrip()
        if match["label"] or (len(line) < _SHORTEST_WRAPPED_LINE and not line.endswith(",")):
            stop = match.start()
            yield start, stop - 1 if text[stop - 1] == "\r" else stop
            start = match.start("label") if match["label"] else match.end()
    yield start, end
