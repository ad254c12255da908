"""Stated settings: `line-length = 100`, `"strict": true`, "`target` is `ES2020`", or "port 3000"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mce.memory.claims.wording import Source
from mce.memory.document import Document
from mce.text.markdown import Block

PORT = "<port>"
PORTS = re.compile(
    r"""(?:(?:\b|_)(?i:port)[ "'`*:=(|-]{1,6}|(?:localhost|127\.0\.0\.1|0\.0\.0\.0):)(\d{4,5})\b"""
)

_KEY = r"""["']?(?:[\w-]++\.)*+(?P<key>[A-Za-z_][\w-]*+)["']?"""
_VALUE = r"""(?P<value>"[^"\n`]{1,80}"|'[^'\n`]{1,80}'|\w(?:[\w./-]*\w)?)"""
_IN_SPAN = re.compile(rf"`{_KEY} ?[:=] ?{_VALUE}`")
_AFTER_SPAN = re.compile(
    rf"`{_KEY}`(?::| =| \|| is(?: set to)?| defaults to| \(default:?) (?:`|(?=\d|true|false)){_VALUE}"
)
_IN_FENCE = re.compile(rf"(?m)^[ \t]*+{_KEY} *+[:=] *+{_VALUE}(?=,? *+(?:#|//|\r?$))")
_FORMATS = frozenset({"json", "jsonc", "toml", "yaml", "yml", "ini", "properties"})
_NEXT_WORD = re.compile(r"`? ([A-Za-z]+)\b")
_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]++")
_REACH = 300


class Setting(NamedTuple):
    block: Block
    start: int
    end: int
    key: str
    value: str
    next_word: str = ""
    """It may be the value's unit."""
    files: frozenset[str] = frozenset()
    """The words near it that may name its file."""


def settings_of(document: Document, source: Source) -> Iterator[Setting]:
    text = source.text
    for block in document.blocks:
        if block.kind == "html":
            continue
        for port in PORTS.finditer(text, block.start, block.end):
            yield Setting(block, *port.span(1), PORT, port[1])
        patterns = [_IN_SPAN, _AFTER_SPAN]
        if block.kind == "fence":
            patterns = [_IN_FENCE] if block.info.lower() in _FORMATS else []
        for match in (
            each for pattern in patterns for each in pattern.finditer(text, block.start, block.end)
        ):
            word = _NEXT_WORD.match(text, match.end(), block.end)
            span = match.start("key"), match.end("value")
            files = _files_near(text, block, match.start())
            yield Setting(block, *span, match["key"], match["value"], word[1] if word else "", files)


def _files_near(text: str, block: Block, at: int) -> frozenset[str]:
    """The dotted words of the block, of what introduces it, and of its heading."""
    spans = [(max(block.start, at - _REACH), min(block.end, at + _REACH))]
    for other in filter(None, (block.lead, *block.headings[-1:])):
        spans.append((max(other.start, other.end - _REACH), other.end))
    words = (word.rstrip(".") for span in spans for word in _FILE_NAME.findall(text, *span))
    return frozenset(word for word in words if "." in word)
