"""Replacing or removing one passage, so that the Markdown around it stays valid."""

import re
from collections.abc import Iterator
from itertools import takewhile

from mce.memory.document import Document
from mce.memory.passages import DRAWING, Passage, passages_of
from mce.text.fences import FENCE
from mce.text.markdown import Block

Splice = tuple[int, int, str]
"""The text `[start:end]` becomes the string."""

_MARKER = r"(?:[-*+]|\d{1,9}[.)])[ \t]+"
_BULLET = re.compile(rf"([ \t>]*){_MARKER}")
_NUMBER = re.compile(r"([ \t>]*)(\d{1,9})[.)][ \t]")
_MARGIN = re.compile(r"[ \t>]*")
_FENCE_LINE = re.compile(rf"[ \t>]*(?:{_MARKER})?(?:{FENCE})")
_UNDERLINE = re.compile(r"[ \t]*(?:=+|-+)[ \t]*")
_BRANCH = re.compile(r"[├└]|[|`+\\]--")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def words_span(document: Document, passage: Passage) -> tuple[int, int]:
    """What new words replace: a row with its borders, and a tree's entry without its drawing."""
    start, end = passage.span
    if passage.kind == "entry":
        return start + _depth(passage.text), end
    if passage.kind == "row":
        line = _line(document, passage.line)
        first = _start(document, passage.line)
        return first + _margin(line), first + len(line.rstrip())
    return start, end


def fitted(document: Document, passage: Passage, text: str) -> str:
    """`text` as it must stand at `words_span`. It may come with its bullet, borders or fence, or without."""
    lines = re.split(r"\r\n?|\n", text.strip("\r\n").rstrip())
    start, end = words_span(document, passage)
    before = document.text[_start(document, passage.line) : start]
    margin = re.sub(r"[^>\t]", " ", before)
    if passage.kind == "entry":
        return "\n".join([lines[0][_depth(lines[0]) :], *(_drawn(before, line) for line in lines[1:])])
    if passage.kind == "row":
        has_borders = document.text.startswith("|", start)
        rows = (line[_margin(line) :] for line in lines)
        lines = [f"| {row} |" if has_borders and not row.startswith("|") else row for row in rows]
        if any(_cells(row) != _cells(document.text[start:end]) for row in lines):
            raise ValueError(f"a row of this table has {_cells(document.text[start:end])} cells")
    elif passage.kind == "fence":
        if len(lines) > 2 and _FENCE_LINE.match(lines[0]) and _FENCE_LINE.match(lines[-1]):
            lines = lines[1:-1]
        lines[0] = lines[0].removeprefix(margin)
    elif passage.kind == "item" and (bullet := _BULLET.match(lines[0])):
        # It came with its bullet, so its other lines count from where that stands.
        lines = [lines[0][bullet.end() :], *(line.removeprefix(bullet[1]) for line in lines[1:])]
        margin = before[: _margin(before)]
        return "\n".join([lines[0], *((margin + line).rstrip() for line in lines[1:])])
    else:
        lines[0] = lines[0].removeprefix(margin).lstrip()
    has_margin = all(line.startswith(margin) for line in lines[1:] if line.strip(" \t>"))
    return "\n".join([lines[0], *(line if has_margin else (margin + line).rstrip() for line in lines[1:])])


def removal(document: Document, passage: Passage) -> list[Splice]:
    """Take it out with its bullet or fence, and with the table or section that it leaves empty.

    The items nested in an item move up a level. The entries below a tree's folder go with it.
    """
    first, last = passage.line, passage.end
    others: list[Splice] = []
    if passage.kind == "item":
        others = [*_promoted(document, passage), *_renumbered(document, passage)]
    elif passage.kind == "row":
        first, last = _rows_to_remove(document, passage)
    elif passage.kind == "fence":
        first, last = _with_fence(document, passage.block)
    elif passage.kind == "entry":
        entries = _entries(document, passage)
        below = list(takewhile(lambda each: _is_below(each, passage), entries[entries.index(passage) + 1 :]))
        if len(below) + 1 == len(entries):
            first, last = _with_fence(document, passage.block)
        else:
            last = below[-1].line if below else last
            end = _start(document, last + 1)
            return [(_start(document, first), end, ""), *_redrawn(entries, passage)]
    for heading in reversed(passage.block.headings):
        if not _is_left_empty(document, heading, first, last):
            break
        first = document.line_of(heading.start)
    return [(*_with_blank_lines(document, first, last), ""), *others]


def parents_of(document: Document, passage: Passage) -> list[str]:
    """What it stands under: headings, and then the items, table header or folders that lead to it."""
    blocks = list(passage.block.headings)
    if lead := passage.block.lead:
        blocks.append(lead)
    parents = [document.text[each.start : each.end] for each in blocks]
    if passage.kind == "entry":
        entries, inner = _entries(document, passage), passage
        for entry in reversed(entries[: entries.index(passage)]):
            if _is_below(inner, entry):
                parents.append(entry.text[_depth(entry.text) :])
                inner = entry
    return parents


def _start(document: Document, line: int) -> int:
    """Where a line starts, after the BOM. Past the last line, the end of the text."""
    if line > document.line_of(len(document.text)):
        return len(document.text)
    return max(document.line_span(line)[0], int(document.text.startswith("\ufeff")))


def _line(document: Document, line: int) -> str:
    return document.text[_start(document, line) : _start(document, line + 1)].rstrip("\r\n")


def _lines_after(document: Document, line: int) -> Iterator[tuple[int, str]]:
    """The later lines that are not blank, with their numbers."""
    for number in range(line + 1, document.line_of(len(document.text)) + 1):
        if (text := _line(document, number)).strip(" \t>"):
            yield number, text


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" \t>"))


def _cells(row: str) -> int:
    return len(_CELL_BORDER.split(re.sub(r"^\||(?<!\\)\|$", "", row.strip())))


def _promoted(document: Document, item: Passage) -> Iterator[Splice]:
    """What is nested in an item, moved out to the item's own margin."""
    own = _margin(_line(document, item.line))
    nested = list(takewhile(lambda each: _margin(each[1]) > own, _lines_after(document, item.end)))
    for number, text in nested:
        width = min(_margin(nested[0][1]), _margin(text)) - own
        start = _start(document, number) + own
        if document.text[start : start + width].isspace():
            yield start, start + width, ""


def _renumbered(document: Document, item: Passage) -> Iterator[Splice]:
    """Close the gap in a list that counts up."""
    if not (own := _NUMBER.match(_line(document, item.line))):
        return
    free = int(own[2])
    for number, text in _lines_after(document, item.end):
        if _margin(text) > len(own[1]):
            continue
        if not (sibling := _NUMBER.match(text)) or (sibling[1], int(sibling[2])) != (own[1], free + 1):
            return
        start = _start(document, number)
        yield start + sibling.start(2), start + sibling.end(2), str(free)
        free += 1


def _rows_to_remove(document: Document, row: Passage) -> tuple[int, int]:
    """A table's only row takes the header with it."""
    rows = {each.line for each in passages_of(document) if each.kind == "row"}
    header = row.block.lead
    if not header or header.kind != "row" or not rows.issuperset(range(_below(document, header), row.line)):
        raise ValueError("a table needs its header; remove its rows, and the header goes with the last")
    is_only = row.line == _below(document, header) and row.line + 1 not in rows
    return (row.line - 2 if is_only else row.line), row.end


def _below(document: Document, header: Block) -> int:
    """The line of a table's first row."""
    return document.line_of(header.start) + 2


def _with_fence(document: Document, block: Block) -> tuple[int, int]:
    first, last = document.line_of(block.start), document.line_of(block.end - 1)
    if first == 1 or not _FENCE_LINE.match(_line(document, first - 1)):
        return first, last  # It is only indented.
    return first - 1, last + bool(_FENCE_LINE.match(_line(document, last + 1)))


def _depth(entry: str) -> int:
    drawing = DRAWING.match(entry)
    return drawing.end() if drawing else 0


def _drawn(drawing: str, line: str) -> str:
    return line if _depth(line) else drawing + line


def _entries(document: Document, entry: Passage) -> list[Passage]:
    return [each for each in passages_of(document) if each.block is entry.block]


def _is_below(entry: Passage, folder: Passage) -> bool:
    return _depth(entry.text) > _depth(folder.text)


def _redrawn(entries: list[Passage], gone: Passage) -> Iterator[Splice]:
    """When a folder's last entry goes, the one before it gets the closing corner."""
    branch = _BRANCH.search(gone.text, 0, _depth(gone.text))
    if not branch or (corner := branch[0][0]) not in "└`\\":
        return
    column, splices = branch.start(), []
    for entry in reversed(entries[: entries.index(gone)]):
        if entry.text[column : column + 1] not in ("│", "|", "├", "+"):
            return
        at, is_sibling = entry.span[0] + column, _BRANCH.match(entry.text, column)
        splices.append((at, at + 1, corner if is_sibling else " "))
        if is_sibling:
            yield from splices
            return


def _is_left_empty(document: Document, heading: Block, first: int, last: int) -> bool:
    """Whether these lines are all of a section. A title stays."""
    line = document.line_of(heading.end - 1)
    if not _line(document, line).lstrip().startswith("#") and _UNDERLINE.fullmatch(_line(document, line + 1)):
        line += 1
    if heading.level == 1 or next(_lines_after(document, line))[0] != first:
        return False
    following = next(_lines_after(document, last), None)
    return not following or any(
        block.kind == "heading" and block.level <= heading.level
        for block in document.blocks
        if document.line_of(block.start) == following[0]
    )


def _with_blank_lines(document: Document, first: int, last: int) -> tuple[int, int]:
    """The span of these lines, and of the blank ones that would be left over."""

    def is_blank(line: int) -> bool:
        return bool(_MARGIN.fullmatch(_line(document, line)))

    following = next(_lines_after(document, last), None)
    if not following:
        while first > 1 and is_blank(first - 1):
            first -= 1
        return _start(document, first), len(document.text)
    if first == 1 or is_blank(first - 1):
        quotes = _line(document, first - 1).strip() if first > 1 else ""
        while last + 1 < following[0] and _line(document, last + 1).strip() == quotes:
            last += 1
    return _start(document, first), _start(document, last + 1)
