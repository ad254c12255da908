"""What follows in a store when one of its notes goes, or says something new: its index line and its links."""

import re
from collections.abc import Iterator

from mce.checks.finding import Edit
from mce.memory.document import Document
from mce.memory.links import Links, Pointer, is_topic_index
from mce.memory.load import Memory
from mce.text.markdown import Block
from mce.text.markup import inline

_HINT = 110
_LINK = re.compile(r"\[(?P<words>.*)\](?:\(.*\)|\[[^\]]*\])|\[(?P<label>[^\]]*)\]", re.S)
_BEFORE_HINT = re.compile(r"[*_`]*[ \t]*(?:[-:\u2013\u2014]+[ \t]+)(?=\S)")


def without_links_to(memory: Memory, note: Document) -> list[Edit]:
    """The note's index lines go. Any other link to it leaves its words."""
    edits = []
    for links, source, pointer in _incoming(memory, note):
        if entry := _entry(links, source, pointer, note):
            start = max(source.line_span(source.line_of(entry.start))[0], source.text.startswith("\ufeff"))
            end = source.line_span(source.line_of(entry.end - 1))[1]
            end += len(source.newline) if source.text.startswith(source.newline, end) else 0
            edits.append(Edit(source.path, start, end, ""))
        elif (words := _words(source, pointer)) is not None:
            edits.append(Edit(source.path, pointer.start, pointer.end, words))
    return list(dict.fromkeys(edits))


def with_hint(memory: Memory, note: Document, hint: str) -> list[Edit]:
    """The note's index lines say `hint` after their link, in place of what they said."""
    edits: dict[Block, Edit] = {}
    for links, source, pointer in _incoming(memory, note):
        entry = _entry(links, source, pointer, note)
        if entry and entry.kind != "row" and (gap := _BEFORE_HINT.match(source.text, pointer.end, entry.end)):
            edits.setdefault(entry, Edit(source.path, gap.end(), entry.end, inline(hint, _HINT)))
    return list(edits.values())


def _incoming(memory: Memory, note: Document) -> Iterator[tuple[Links, Document, Pointer]]:
    """The pointers to a note, from the notes that may be changed."""
    assert note.store
    links, closed = memory.links[note.store], memory.instruction_paths | memory.pinned | memory.aside
    return ((links, source, pointer) for source, pointer in links.incoming[note] if source.path not in closed)


def _entry(links: Links, source: Document, pointer: Pointer, note: Document) -> Block | None:
    """The block of an index that holds the pointer, if it stands for this note and for nothing else."""
    if source not in links.indexes:
        return None
    block = next((each for each in source.blocks if each.start <= pointer.start < each.end), None)
    if not block or block.kind == "heading" or any(each.lead is block for each in source.blocks):
        return None
    targets = {to for each, to in links.outgoing(source) if block.start <= each.start < block.end}
    opens_it = not source.text[block.start : pointer.start].strip("*_` ")
    if block.kind == "paragraph":
        is_entry = opens_it and source.line_of(block.start) == source.line_of(block.end - 1)
    else:
        is_entry = opens_it or block.kind == "row" or source.is_index or is_topic_index(source)
    return block if is_entry and targets - {None} == {note} else None


def _words(source: Document, pointer: Pointer) -> str | None:
    """What is left of a link without its target. None for a bare name, which is only words already."""
    written = source.text[pointer.start : pointer.end]
    if pointer.form == "wikilink":
        return written.strip("![]").rpartition("|")[2]
    if link := _LINK.fullmatch(written):
        return link["words"] or link["label"] or ""
    return pointer.target if pointer.form == "mem" else None
