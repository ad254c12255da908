"""What C and C++ leave to the preprocessor: finding headers, and macros that annotate declarations."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mce.graph.codebase import Codebase


_MACRO = rb"[A-Z][A-Z0-9]*+_[A-Z0-9_]++"
_ARGUMENTS = rb"\([^()\n]{0,200}\)"
_ANNOTATIONS = [
    re.compile(rb"\b(?:class|struct) +([A-Z][A-Z0-9_]{2,}+)(?= +(?!final\b)\w+(?: +final)?\s{0,80}[:{])"),
    re.compile(rb"^[ \t]*+(?:static |extern )?(%b)(?= +\w+[ *&]++[\w*])" % _MACRO, re.M),
    re.compile(rb"(?:\)|\) const|\) override)\s{1,80}(%b(?:%b)?)(?=\s{0,80}\{)" % (_MACRO, _ARGUMENTS)),
]
# After a declarator, but not after `if (...)` or `return`, where it would be a statement.
_TRAILING = re.compile(
    rb"^[ \t]*+(?!(?:if|else|for|while|do|return|case|throw)\b)[\w:<>]++[ *&]++[\w:<>*&, ]{1,200}?"
    rb"(?:\([^(){};]{0,400}\)(?: const)?|(?<=[a-z_]))\s{1,80}(%b%b);" % (_MACRO, _ARGUMENTS),
    re.M,
)
_ALONE = re.compile(rb"^[ \t]*+(%b)[ \t]*+\r?$(?!\s{0,80}(?:[,=({|?:+.<)&-]|\w+ ?\((?!\*)))" % _MACRO, re.M)
_LIST = re.compile(rb"(?:\benum\b[^;{}]{0,80}|[=,]\s{0,80})\{[^;{}]*+\Z")
_CONDITIONAL = re.compile(rb"^[ \t]*+#[ \t]*+(if|el|endif)(?:\\\r?\n|(?!/\*).)*+", re.M)
_SPACES = bytes(byte if byte in b"\r\n" else 32 for byte in range(256))
_LOOK_BACK = 1000


def _blank_alone(match: re.Match[bytes]) -> bytes:
    """A macro alone on its line stands for declarations, unless it continues a list or an expression."""
    before = match.string[max(match.start() - _LOOK_BACK, 0) : match.start()].rstrip()
    return match[0] if before[-1:] in b",=(|?+&\\" or _LIST.search(before) else _blank(match)


def _without_plain_conditions(source: bytes) -> bytes:
    """Blank out each `#if` and `#endif` with no `#else` between, which may stand inside any construct."""
    result = bytearray(source)
    opened: list[re.Match[bytes] | None] = []
    for match in _CONDITIONAL.finditer(source):
        if match[1] == b"if":
            opened.append(None if match[0].split()[-2:] == [b"#if", b"0"] else match)
        elif opened and match[1] == b"el":
            opened[-1] = None
        elif opened and (start := opened.pop()):
            for line in (start, match):
                result[line.start() : line.end()] = line[0].translate(_SPACES)
    return bytes(result)


def _blank(match: re.Match[bytes]) -> bytes:
    """The match with spaces in place of its first group."""
    before, after = match.string[match.start() : match.start(1)], match.string[match.end(1) : match.end()]
    return before + b" " * len(match[1]) + after


def without_annotations(source: bytes) -> bytes:
    """Blank out such macros as `LIB_EXPORT`, which the grammar would take for the name or the type."""
    source = _ALONE.sub(_blank_alone, _without_plain_conditions(source))
    for pattern in (*_ANNOTATIONS, _TRAILING):
        source = pattern.sub(_blank, source)
    return source


def find_include(written: str, includer: str, codebase: Codebase) -> str | None:
    """The header beside the includer, under a usual include folder above it, or the only one of its path."""
    name, folder = written[1:-1], posixpath.dirname(includer)
    is_quoted = written.startswith('"')
    if is_quoted and (beside := codebase.first(posixpath.normpath(posixpath.join(folder, name)))):
        return beside
    matches = [path for path in codebase.named(posixpath.basename(name)) if f"/{path}".endswith(f"/{name}")]
    while matches:
        for inside in ("include", "src", ""):
            # `<time.h>` is the system's, even beside a file of that name.
            may_be_ours = inside or is_quoted or "/" in name
            if may_be_ours and (path := posixpath.join(folder, inside, name)) in matches:
                return path
        if not folder:
            break
        folder = posixpath.dirname(folder)
    if not is_quoted:
        matches = [path for path in matches if f"/{path}".endswith(f"/include/{name}")]
    return matches[0] if len(matches) == 1 else None
