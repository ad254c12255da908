"""What a host loads at the start of a session, and where it cuts. Hooks use this, so it imports little."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from mce.hosts.claude import INDEX_CHARACTERS, INDEX_LINES, INDEXED_STORES
from mce.text.fences import fence_after

if TYPE_CHECKING:
    from mce.memory.document import Document
    from mce.memory.links import Links

NEARLY_FULL = 0.9

_FRONTMATTER = re.compile(r"\ufeff?---[ \t]*\r?\n.*?^---[ \t]*\r?(?:\n|\Z)", re.S | re.M)
_COMMENT = re.compile(r" {0,3}<!--")


class Window(NamedTuple):
    """An index as Claude Code counts it: without frontmatter, comments and the blank lines around it."""

    lines: int
    characters: int
    cut_line: int | None
    """The first line of the file that is not loaded in full. None if all of it is."""

    @property
    def fullness(self) -> float:
        """The share of the tighter limit that is used: above 1 once the index is cut."""
        return max(self.lines / INDEX_LINES, self.characters / INDEX_CHARACTERS)

    @property
    def nearly_full(self) -> bool:
        return self.cut_line is None and self.fullness >= NEARLY_FULL

    def __str__(self) -> str:
        lines = f"{self.lines:,} of {INDEX_LINES} lines"
        return f"{lines} and {self.characters:,} of {INDEX_CHARACTERS:,} characters"


def loaded_index(links: "Links") -> "Document | None":
    """The store's index, if Claude Code loads it through the window."""
    store, index = links.store, links.index
    return index if index and store.kind in INDEXED_STORES and index.path.parent == store.path else None


def measure(text: str) -> Window:
    """Hold the text of a `MEMORY.md`, with its line ends as they are on disk, against the window."""
    rows = list(_loaded_lines(text))
    filled = [at for at, (_, line) in enumerate(rows) if line.strip()]
    if not filled:
        return Window(0, 0, None)
    rows = rows[filled[0] : filled[-1] + 1]
    rows[0] = rows[0][0], rows[0][1].lstrip()
    rows[-1] = rows[-1][0], rows[-1][1].rstrip()
    characters, cut_line = -1, None
    for loaded, (number, line) in enumerate(rows, 1):
        # The host is written in JavaScript, where an emoji is two characters.
        characters += 1 + (len(line) if line.isascii() else len(line.encode("utf-16-le", "replace")) // 2)
        if cut_line is None and (loaded > INDEX_LINES or characters > INDEX_CHARACTERS):
            cut_line = number
    return Window(len(rows), characters, cut_line)


def _loaded_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that counts, with its number. Only a comment that opens a line outside a fence is dropped."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    front = _FRONTMATTER.match(text)
    start = front.end() if front else int(text.startswith("\ufeff"))
    lines = text[start:].split("\n")
    last_closer = max((at for at, line in enumerate(lines) if "-->" in line), default=-1)
    first = text.count("\n", 0, start) + 1
    fence, in_comment, after_comment = "", False, False
    for at, line in enumerate(lines):
        if in_comment or (not fence and _COMMENT.match(line) and at <= last_closer):
            _, closer, rest = line.partition("-->")
            in_comment, after_comment = not closer, not rest.strip()
            if not after_comment:
                yield first + at, rest
        elif line.strip() or not after_comment:
            after_comment = False
            fence = fence_after(line, fence)
            yield first + at, line


def cut_line_at(text: str, max_bytes: int) -> int | None:
    """The first line with words that is not whole within `max_bytes`."""
    data = text.encode()
    lost = data[max_bytes:].lstrip()
    return len(data[: len(data) - len(lost) + 1].splitlines()) if lost else None
