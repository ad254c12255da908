"""A three-way merge of lines.

`git merge-file` calls changes to neighbouring lines a conflict, and the usual later edit is just that: a
host appends below the line that we changed. Here only changes to the same lines clash.
"""

from difflib import SequenceMatcher
from itertools import pairwise

MAX_LINES = 20_000


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """`base` with both sides' changes, or None if they clash."""
    if base in (ours, theirs) or ours == theirs:
        return theirs if base == ours else ours
    newline = b"\r\n" if b"\r\n" in base + ours + theirs else b"\n"
    # Appending gives an open last line its end, which is no change to that line.
    sides = (base, ours, theirs)
    is_open = [bool(side) and not side.endswith(b"\n") for side in sides]
    lines, *others = (
        (side + newline * opened).splitlines(keepends=True)
        for side, opened in zip(sides, is_open, strict=True)
    )
    if max(map(len, (lines, *others))) > MAX_LINES:
        return None
    mine, other = (_hunks(lines, side) for side in others)
    # What they have put back by hand, perhaps among new lines, is not put back twice.
    theirs_at = {(start, end): text for start, end, text in other}
    mine = [hunk for hunk in mine if not _is_made(hunk, theirs_at.get(hunk[:2]))]
    hunks = sorted([*mine, *other], key=lambda hunk: hunk[:2])
    # Lines that both sides insert at one place are all kept, ours first.
    if any(second[0] < first[1] for first, second in pairwise(hunks)):
        return None
    pieces, position = [], 0
    for start, end, text in hunks:
        pieces += [*lines[position:start], text]
        position = end
    merged = b"".join([*pieces, *lines[position:]])
    return merged.removesuffix(newline) if is_open[2] else merged


def _is_made(hunk: tuple[int, int, bytes], theirs: bytes | None) -> bool:
    text = hunk[2]
    return theirs is not None and (text == theirs or (bool(text) and b"\n" + text in b"\n" + theirs))


def _hunks(base: list[bytes], side: list[bytes]) -> list[tuple[int, int, bytes]]:
    return [
        (start, end, b"".join(side[low:high]))
        for tag, start, end, low, high in SequenceMatcher(None, base, side).get_opcodes()
        if tag != "equal"
    ]
