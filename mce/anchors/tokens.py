"""Code as tokens, less all that a formatter changes."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(rb"[\w\x80-\xff]++(?:\.\d++)*+|=>|\\(?!\n)|[^\s,;\\]")
_BEFORE_A_WHOLE_VALUE = frozenset(b"= => : return yield assert if elif while with in import".split())
_END_OF_A_VALUE = re.compile(rb"[ \t]*+(?:[\n;,:]|\Z)")
_EDGE = re.compile(rb"[\w\x80-\xff]|\.(?=\d)")


def shape(code: bytes) -> bytes:
    """The tokens, less the parentheses that only wrap a long value or an arrow function's parameters."""
    code = _one_kind_of_quote(code)
    found = list(_TOKEN.finditer(code))
    tokens, opened = [each[0] for each in found], []
    kept = list(tokens)
    for at, token in enumerate(tokens):
        if token == b"(":
            opened.append(at)
        elif token == b")" and opened:
            start = opened.pop()
            wraps = tokens[start - 1] in _BEFORE_A_WHOLE_VALUE and at > start + 1
            if (wraps and _END_OF_A_VALUE.match(code, found[at].end())) or tokens[at + 1 : at + 2] == [b"=>"]:
                kept[start] = kept[at] = b""
    return b" ".join(filter(None, kept))


def occurrences(code: bytes, quote: bytes) -> list[tuple[int, int]]:
    """Where a quote stands as whole tokens. A part of the code cannot tell which parentheses matter."""
    if not (wanted := [each[0] for each in _bare_tokens(quote)]):
        return []
    if _one_kind_of_quote(code).find(max(wanted, key=len)) < 0:
        return []
    between = rb"(?:[\s,;()]|\\\n)*+"
    pieces = [_whole(token) for token in wanted]
    if re.search(rb"\d\.\Z", quote):  # `"react": "^18.` stands for any version 18.
        pieces[-2:] = [rb"(?<![\w.])" + re.escape(wanted[-2] + b".")]
    return [each.span() for each in re.finditer(between.join(pieces), _one_kind_of_quote(code))]


def holds_word(code: bytes, word: bytes) -> bool:
    return word in code and bool(re.search(_whole(word), code))


def widened(source: bytes, start: int, end: int) -> tuple[int, int]:
    """A span that may begin or end inside a word, with the rest of those words."""
    while start and _EDGE.match(source, start) and _EDGE.match(source, start - 1):
        start -= 1
    while _EDGE.match(source, end - 1) and _EDGE.match(source, end):
        end += 1
    return start, end


def _whole(token: bytes) -> bytes:
    """A pattern for the token, but not for a longer word or version that holds it."""
    before = rb"(?<![\w\x80-\xff])" if _EDGE.match(token) else b""
    after = rb"(?![\w\x80-\xff]|\.\d)" if _EDGE.match(token[-1:]) else b""
    return before + re.escape(token) + after


def _bare_tokens(code: bytes) -> Iterator[re.Match[bytes]]:
    return (each for each in _TOKEN.finditer(_one_kind_of_quote(code)) if each[0] not in b"()")


def _one_kind_of_quote(code: bytes) -> bytes:
    return code.replace(b"'", b'"')
