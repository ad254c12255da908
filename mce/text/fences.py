"""Finding fenced code line by line, for text that is not parsed as Markdown. Hooks use this."""

import re
from collections.abc import Iterator

FENCE = r"(?:`{3,}+(?![^\n]*`)|~{3,}+)"
"""A pattern for the mark that opens or closes a block. More backticks on its line make it a code span."""

# A fence is indented in a list. Indented tildes are more often the underline in a Python traceback.
_OPENING = re.compile(rf"(?: {{0,3}}|[ \t]++(?=`))({FENCE})")
_IN_QUOTE_OR_LIST = re.compile(rf"^[ \t>\ufeff]*+(?:(?:[-*+]|\d+[.)]) ++)?{FENCE}", re.MULTILINE)


def fence_after(line: str, fence: str) -> str:
    """The mark of the block that is open after `line`, given the one before it. Empty outside a block."""
    if not fence:
        opening = _OPENING.match(line)
        return opening[1] if opening else ""
    mark = line.strip()
    closes = mark.startswith(fence) and not mark.strip(fence[0])
    return "" if closes else fence


def with_fences(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is part of a fenced block."""
    fence = ""
    for line in text.split("\n"):
        before, fence = fence, fence_after(line, fence)
        yield line, bool(before or fence)


def fence_lines(text: str) -> list[int]:
    """The offset of each line that could open or close a block, whether or not they pair up."""
    return [line.start() for line in _IN_QUOTE_OR_LIST.finditer(text)]
