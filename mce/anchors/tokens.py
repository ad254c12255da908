"""Code as tokens, less all that a formatter changes."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(rb"[\w\x80-\xff]++(?:\.\d++)*+|=>|\\(?!\n|\Z)|[^\s,;\\]")
_KEYWORDS = frozenset(b"return yield assert del if elif else while for with in is import await async".split())
_OPERATORS = frozenset(b"+ - * / % & | ^ ! ? . and or not".split())
_EDGE = re.compile(rb"[\w\x80-\xff]|\.(?=\d)")
# A formatter may put the operator on the next line, where a lone `-` would be an entry of a YAML list.
_RUNS_ON = re.compile(rb"[ \t]*+(?:[-+*/%]|<<|if\b)|[\s\\]++[+*/%] |\s*+(?:&&|\|\||\?\?|(?:and|or)\b)")
_CLOSES = re.compile(rb"[\s,(]*+\)")


def shape(code: bytes) -> bytes:
    """The tokens, less the parentheses that a formatter may add or drop."""
    found = list(_TOKEN.finditer(_one_kind_of_quote(code)))
    kept, opened = [each[0] for each in found], []
    for at, token in enumerate(found):
        if token[0] == b"(":
            opened.append(at)
        elif token[0] == b")" and opened and not _matter(code, found, start := opened.pop(), at):
            kept[start] = kept[at] = b""
    return b" ".join(filter(None, kept))


def _matter(code: bytes, tokens: list[re.Match[bytes]], start: int, end: int) -> bool:
    """Whether a pair of parentheses makes a call, or may decide the order of operators."""

    def beside(first: int, side: int) -> bytes:
        """One of two tokens in a row, unless a comma or a line break parts them."""
        if first < 0 or first + 1 >= len(tokens):
            return b""
        is_broken = code[tokens[first].end() : tokens[first + 1].start()].strip(b" \t")
        token = tokens[first + side][0]
        return b"" if is_broken and token not in _OPERATORS else token

    before, after = beside(start - 1, 0), beside(end, 1)
    if after == b"=>":
        return False
    is_call = before in (b")", b"]") or (bool(_EDGE.match(before)) and before not in _KEYWORDS)
    return is_call or before in _OPERATORS or after in _OPERATORS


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


def runs_on(code: bytes, end: int, quote: bytes) -> bool:
    """Whether the code carries on a quote that ends here: `* 60` after `TTL = 30`, or `, b` in `f(a)`."""
    if quote.rstrip(b" ;,").endswith(b")"):
        return not _CLOSES.match(code, end)
    return bool(_RUNS_ON.match(code, end))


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
