"""A statement that stands twice in one list or section, as when an agent saves the same fact again."""

import re
from collections import defaultdict
from collections.abc import Iterator

from mce.checks.finding import Finding, Place
from mce.memory.document import Document
from mce.text.markdown import Block
from mce.text.markup import one_line

LEAST_LENGTH = 25
_FEWEST_WORDS = 3
_BOLD = re.compile(r"\*\*(\w[^*`/]*+)\*\*")


def repeated_lines(document: Document) -> Iterator[Finding]:
    """Under another heading, lead-in or label the same words are about something else."""
    if document.is_episode:
        return
    leads = {block.lead for block in document.blocks}
    seen: dict[Block | None, dict[str, Block]] = defaultdict(dict)
    run: dict[str, Block] = {}  # The paragraphs since the last block of another kind.
    for block in document.blocks:
        if block.kind != "paragraph":
            run = {}
        if block.kind not in ("item", "paragraph") or block in leads or _is_step(document, block):
            continue
        text = " ".join(document.text[block.start : block.end].split())
        is_sentence = block.kind == "item" and text.endswith(".") and len(text.split()) >= _FEWEST_WORDS
        if len(text) < LEAST_LENGTH and not is_sentence:
            run = {}  # It may be a label.
            continue
        first = (run if block.kind == "paragraph" else seen[block.lead]).setdefault(_key(block, text), block)
        if first is not block:
            line = document.line_of(first.start)
            yield Finding(
                "duplicate",
                document.path,
                document.line_of(block.start),
                one_line(text, 80),
                f"This repeats line {line}",
                "both have the same words, in the same list or section",
                other=Place(document.path, line),
                advice="Take one of them out.",
            )


def _key(block: Block, text: str) -> str:
    text = _BOLD.sub(r"\1", text)
    return text.rstrip(".") if block.inlines else text.rstrip(".").casefold()


def _is_step(document: Document, block: Block) -> bool:
    """A procedure may well ask for the same thing twice."""
    line_start, _ = document.line_span(document.line_of(block.start))
    return block.task is not None or document.text[line_start : block.start].strip()[:1].isdigit()
