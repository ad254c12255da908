"""A document as the statements that a reader judges: paragraphs, list items, rows, tree entries and fences.

They are called passages here, as `statements.py` has the single sentences that conflicts are made of.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mce.memory.document import Document, once_per_document
from mce.text.markdown import Block

_BRANCH = re.compile(r"^[\s│|]*+(?:[├└][─━]|[|`+\\]-- )", re.MULTILINE)
DRAWING = re.compile(r"^(?:[\s│├└─━|]|[`+\\]?--(?= ))*+")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_NO_ASSERTION = re.compile(r"[\W_]*+|(?:</?\w[^<>]*+>\s*+)++|@\S++")
_LEAD_IN = re.compile(r"[*_]*+(?:[^\W\d_]++[ ,'’-]*+){1,4}(?:[*_]*+[:：][*_]*+|(?<=\w)\*\*)")


class Passage(NamedTuple):
    id: str
    """Made from its text, and unique in its document. It survives wrapping, moving and edits elsewhere."""
    kind: str
    """`paragraph`, `item`, `row`, `entry` (of a directory tree) or `fence`."""
    line: int
    end: int
    """The last line."""
    span: tuple[int, int]
    """Where `text` is in the document's text. A bullet or the marks of a fence are no part of it."""
    text: str
    block: Block


@once_per_document
def passages_of(document: Document) -> list[Passage]:
    """In order. Frontmatter, headings and comments are in none."""
    seen: Counter[str] = Counter()
    passages = []
    for block in document.blocks:
        for kind, start, stop in _parts(document, block):
            text = document.text[start:stop].rstrip()
            shown = DRAWING.sub("", text) if kind == "entry" else text
            if not (key := " ".join((shown if kind == "fence" else _COMMENT.sub("", shown)).split())):
                continue
            seen[key] += 1
            digest = hashlib.sha256(f"{key}\0{seen[key]}".encode(errors="surrogatepass")).hexdigest()
            stop = start + len(text)
            line, end = document.line_of(start), document.line_of(stop - 1)
            passages.append(Passage(digest[:12], kind, line, end, (start, stop), text, block))
    return passages


def asked_passages(document: Document) -> list[Passage]:
    """Those that assert something. A table's head, bare markup and a label such as "Usage:" do not."""
    passages = passages_of(document)
    heads = {each.block.lead for each in passages if each.kind == "row"}
    leads = {each.block.lead for each in passages}
    return [
        each
        for each in passages
        if not (each.kind == "row" and each.block in heads)
        and not _NO_ASSERTION.fullmatch(each.text)
        and not (each.block in leads and _LEAD_IN.fullmatch(each.text))
    ]


def _parts(document: Document, block: Block) -> Iterator[tuple[str, int, int]]:
    if block.kind == "fence" and _BRANCH.search(document.text[block.start : block.end]):
        for line in range(document.line_of(block.start), document.line_of(block.end - 1) + 1):
            yield "entry", *document.line_span(line)
    elif block.kind != "heading":
        yield "paragraph" if block.kind == "html" else block.kind, block.start, block.end
