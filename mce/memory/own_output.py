"""Telling our own output from what people and agents wrote, so that it never counts as a note or a rule."""

import re
from pathlib import Path

SIGNATURE = "<!-- Written by code-dreaming; the next dream may replace it. -->"

_INBOX_NAME = re.compile(r"dream-agent-.*\.report\.md|conflict-[0-9a-f]{8,}\.md")
_SIGNED_NAMES = frozenset({"DREAMS.md", "POINTER.suggested.md", "dream-index.md"})


def is_own_name(path: Path) -> bool:
    return path.name in _SIGNED_NAMES or bool(_INBOX_NAME.fullmatch(path.name))


def is_own_output(path: Path) -> bool:
    """Other tools also write a `DREAMS.md`, so a common name counts only with our signature."""
    if path.name not in _SIGNED_NAMES:
        return is_own_name(path)
    if path.is_symlink() or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return SIGNATURE.encode() in file.read(200)
    except OSError:
        return False
