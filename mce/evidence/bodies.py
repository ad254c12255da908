"""Finding a definition and its body by indentation, so that no grammar is needed."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from mce.evidence.syntax import defined_by, lines_with
from mce.graph import reader

_LONGEST_LINE = 400
_CONTINUES = re.compile(rb"\s*+(?:[)\]}{]|(?:end|where)\b|(?:public|private|protected):)")
_BEFORE_CONSTANT = (
    rb"[ \t]*+(?:(?:export|pub(?:\(\w+\))?|public|private|protected|internal|static|final|readonly|const"
    rb"|constexpr|val) ++(?:(?:unsigned )?(?:int|long|short|float|double|bool|boolean|[sS]tring|size_t) )?)*+"
)
_ASSIGNMENT = re.compile(
    _BEFORE_CONSTANT + rb"(\w++)(?: ?:[^=\n]++| ++[a-z][\w.]*+)? *+=(?![=>])(.*)|#define ++(\w++)\s(.*)"
)


class Body(NamedTuple):
    """A definition's lines, without comments or blank lines."""

    name: str
    lines: list[bytes]
    above: bytes = b""
    """The line before it, which may be a decorator."""

    @property
    def text(self) -> bytes:
        return b"\n".join(self.lines)

    @property
    def shape(self) -> bytes:
        """What is left when its own name and all that a formatter changes are taken out."""
        text = re.sub(rb"\b%s\b" % re.escape(self.name.encode()), b"", self.text)
        return text.replace(b"'", b'"').translate(None, b" \t\r\n,;")


def code_of(path: str, source: bytes) -> bytes:
    return reader.read(path, source.removeprefix(b"\xef\xbb\xbf")).code


def _lines_with(code: bytes, name: bytes) -> Iterator[bytes]:
    return (line for line in lines_with(code, name) if len(line) <= _LONGEST_LINE)


def _assigned(line: bytes, name: bytes) -> bytes | None:
    """The expression that a line gives to a constant. A lower-case name must be declared as one."""
    match = _ASSIGNMENT.match(line)
    if not match or (match[1] or match[3]) != name:
        return None
    is_constant = name[:1].isupper() or name.isupper() or re.search(rb"\b(?:const|final|val) ", line)
    value = (match[2] or match[4] or b"").strip()
    return value if is_constant and not value.endswith(b",") else None


def may_define(code: bytes, name: bytes) -> bool:
    return any(name in _named_by(line) for line in _lines_with(code, name))


@lru_cache(maxsize=1 << 16)  # A line is asked about for each name in it, and many lines come again.
def _named_by(line: bytes) -> tuple[bytes, ...]:
    """The names that a line defines, or gives a value to."""
    names = tuple(map(str.encode, defined_by(line)))
    match = _ASSIGNMENT.match(line) if b"=" in line or b"#" in line else None
    return (*names, name) if match and _assigned(line, name := match[1] or match[3]) else names


def values_of(code: bytes, name: str) -> list[str]:
    """Each expression that is assigned to a constant."""
    found = (_assigned(line, name.encode()) for line in _lines_with(code, name.encode()))
    return [value.decode(errors="replace").rstrip("; ") for value in found if value]


def bodies_in(code: bytes, name: str = "") -> list[Body]:
    """The definitions of a name, or all definitions."""
    lines, word = _lines(code), name.encode()
    if name:
        wanted = {line.rstrip() for line in lines_with(code, word)}
        numbers: Iterable[int] = compress(count(), map(wanted.__contains__, lines))
    else:
        numbers = range(len(lines))
    return [
        Body(defined, lines[number : _end(lines, number)], lines[number - 1] if number else b"")
        for number in numbers
        if len(lines[number]) <= _LONGEST_LINE
        for defined in defined_by(lines[number])
        if name in ("", defined)
    ]


@lru_cache(maxsize=16)
def _lines(code: bytes) -> list[bytes]:
    return list(filter(None, map(bytes.rstrip, code.split(b"\n"))))


def members_in(code: bytes, owner: str, name: str) -> list[Body]:
    """The definitions of a name inside a type, or with that type as their receiver."""
    receiver = re.compile(rb"func \([^)]*\b%s\b" % re.escape(owner.encode()))
    inside = [member for each in bodies_in(code, owner) for member in bodies_in(each.text, name)]
    return inside or [each for each in bodies_in(code, name) if receiver.match(each.lines[0])]


def _end(lines: list[bytes], first: int) -> int:
    depth = _indent(lines[first])
    for number in range(first + 1, len(lines)):
        indent = _indent(lines[number])
        if indent < depth or (indent == depth and not _CONTINUES.match(lines[number])):
            return number
    return len(lines)


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
