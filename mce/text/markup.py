"""Putting users' text into Markdown that an agent will read, so that it stays text."""

import re
from functools import cache
from pathlib import Path

from mce.redact import PLACEHOLDER, redact
from mce.text.controls import without_controls

_ACTIVE = re.compile(r"[\\`*\[\]<>|~]|(?<=<)!|(?<![^\W_])_|&(?=#?\w+;)|^[#+=-]|(?<=^\d)[.)]")
_MENTION = re.compile(r"(?<!\S)@")
_CODE_SPAN = re.compile(r"(`[^`\n]+`)")


def one_line(text: str, limit: int | None = None) -> str:
    """`text` redacted, on one line and at most `limit` characters long."""
    flat = without_controls(" ".join(redact(text).split()))
    if limit is None or len(flat) <= limit:
        return flat
    # Whole words only, unless that loses much, as with a long address or a script that has no spaces.
    space = flat.rfind(" ", limit * 2 // 3, limit)
    return f"{flat[: space if space > 0 else limit - 1].rstrip()}…"


def inline(text: str, limit: int | None = None) -> str:
    """`one_line` with its markup disarmed: code spans stay, but no link, comment, heading or `@` import."""
    parts = _CODE_SPAN.split(one_line(text, limit))
    # Hosts look for imports after undoing escapes, so only a code span stops one.
    parts[::2] = (_MENTION.sub("`@`", _ACTIVE.sub(r"\\\g<0>", part)) for part in parts[::2])
    joined = re.sub(r"(?<!\\)``", "` `", "".join(parts))
    return re.sub(r"\\\[REDACTED\\\](?![(:])", PLACEHOLDER, joined)


def code(text: str, limit: int | None = None) -> str:
    """`one_line` as a code span."""
    flat = one_line(text, limit)
    ticks = _ticks(flat, 1)
    return f"{ticks} {flat} {ticks}" if "`" in flat else f"`{flat}`"


def portable(text: str, root: Path | None = None) -> str:
    """`text` for other machines: the project's folder becomes `.`, and the home folder `~`."""
    home = Path.home()
    for folder, name in ((root, "."), (_resolved(home), "~"), (home, "~")):
        if folder and str(folder) in text and folder.parent != folder:
            text = re.sub(rf"(?<![\w.]){re.escape(str(folder))}(?![\w-]|\.\w)", name, text)
    return text


@cache
def _resolved(home: Path) -> Path:
    """Asked for once per command in a history."""
    return home.resolve()


def fenced(text: str, language: str = "text") -> str:
    """`text`, already redacted, in a fence that nothing in it can close."""
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def count(number: int, noun: str, plural: str = "") -> str:
    """ "1 note", "2 notes"."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"
