"""The one reader of code: what a file defines, and its text without comments.

It takes a file as it is or was, and needs no index. Where there is a grammar, the definitions are those that
fill the index; `lexed.py` reads the other languages.
"""

from __future__ import annotations

import functools
import hashlib
import re
import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from mce.graph import lexed
from mce.graph.facts import MAX_SIGNATURE, VALUE_KINDS, signature_of
from mce.graph.languages import LANGUAGES, MAX_SOURCE_BYTES, ending_of, language_name

if TYPE_CHECKING:
    from tree_sitter import Node

SOURCE_ENDINGS = frozenset(lexed.LEXER_OF.keys() - lexed.SETTINGS).union(
    *(row.endings for row in LANGUAGES.values())
)
_FILES_KEPT = 1024
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_TOKEN = re.compile(rb"\w+|[^\s,;]")  # Formatters add and drop commas and semicolons.
_CONSTANT_KEYWORD = re.compile(rb"\b(?:const|final|val|readonly|static let) ")
_END_OF_HEAD = re.compile(rb"\)[^(){=]*?(?= *(?:[{=]|, do:))")  # Before a body on the same line.
_LONGEST_MODIFIERS = 200
_parsing = threading.Lock()  # A language has one parser, and checks ask from several threads.


@dataclass(frozen=True)
class Definition:
    """`kind` is one of the index's. `body` is all of the definition, with spaces for its comments."""

    name: str
    owner: str
    """The name of the type, module or function that holds it, if any."""
    kind: str
    line: int
    end_line: int
    signature: str
    """What stands before the body or the value. It has not been redacted."""
    value: str | None
    """The expression that a constant is given, as written."""
    body: bytes
    is_local: bool
    """It stands inside a function."""

    @functools.cached_property
    def shape(self) -> bytes:
        """The body's tokens, less its own name and all that a formatter changes."""
        own = self.name.encode()
        return b" ".join(token for token in _TOKEN.findall(self.body.replace(b"'", b'"')) if token != own)

    @property
    def is_function(self) -> bool:
        return self.kind in ("function", "method")

    @property
    def is_prototype(self) -> bool:
        """A function with no body, as in an interface or a header."""
        is_short = len(self.signature) < MAX_SIGNATURE and len(self.body) < 4 * MAX_SIGNATURE
        return self.is_function and is_short and signature_of(self.body) == self.signature

    @property
    def body_hash(self) -> str:
        """Stays the same through a move, a rename, and changes to comments and spacing."""
        return hashlib.blake2b(self.shape, digest_size=8).hexdigest()


def is_source(path: str) -> bool:
    """Whether the file is in a language that can define names."""
    return ending_of(path) in SOURCE_ENDINGS


def read(path: str, source: bytes) -> Source:
    """A file, of which each part is worked out when it is first asked for. The path tells the language."""
    return _by_content(ending_of(path), source)


@functools.lru_cache(_FILES_KEPT)  # Checks ask about a file in turn, and commits share most versions.
def _by_content(ending: str, source: bytes) -> Source:
    return Source(ending, source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))


class Source:
    def __init__(self, ending: str, source: bytes) -> None:
        self._ending, self._source = ending, source
        self._code: bytes | None = None

    @property
    def code(self) -> bytes:
        """The text with spaces for comments and docstrings. Strings stay: code may use a name in one."""
        return self._without_comments()

    @functools.cached_property
    def definitions(self) -> list[Definition]:
        """In the order of the file. With syntax errors, those of what parses."""
        if not self._source or not is_source(self._ending) or len(self._source) > MAX_SOURCE_BYTES:
            return []
        return self._parsed_definitions() if language_name(self._ending) else self._lexed_definitions()

    def named(self, name: str, owner: str | None = None) -> list[Definition]:
        """The definitions of a name, anywhere in the file or in one owner."""
        if name.encode() not in self._source:
            return []
        return [each for each in self._by_name.get(name, ()) if owner in (None, each.owner)]

    @functools.cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        for each in self.definitions:
            # Notes leave out the signs of JavaScript's `#secret` and Ruby's `empty?`.
            for name in {each.name, each.name.strip("#?!=")}:
                found[name].append(each)
        return found

    def _without_comments(self, root: Node | None = None) -> bytes:
        if self._code is None:
            if language_name(self._ending):
                from mce.graph.comments import comments_in

                self._code = _blanked(self._source, comments_in(self._ending, self._source, root))
            else:
                self._code = _blanked(self._source, self._lexed.comments)
        return self._code

    @functools.cached_property
    def _lexed(self) -> lexed.Lexed:
        can_lex = self._ending in lexed.LEXER_OF and len(self._source) <= lexed.MAX_LEXED_BYTES
        return lexed.lex(self._ending, self._source) if can_lex else lexed.Lexed([], [])

    def _parsed_definitions(self) -> list[Definition]:
        from mce.graph.definitions import value_of
        from mce.graph.extract import extract_symbols

        try:
            with _parsing:
                root, table, capitalised = extract_symbols(self._ending, self._source)
        except (ValueError, RecursionError):  # It is past a limit of the parser. One file never ends a run.
            return []
        code = self._without_comments(root)
        named = {name.start_byte for name, _ in table.nodes.values()}
        # A constant that is local, or is given a second value, is no symbol of the index. A note may cite it.
        for name, parent, prefix in capitalised:
            if name.start_byte not in named and value_of(name):
                table.add_variable("constant", name, parent, prefix)
        found, local = [], set()
        for symbol in table.in_order():
            name, node = table.nodes[symbol.key]
            around = table.symbols.get(symbol.parent)
            if around and (around.kind in ("function", "method") or around.key in local):
                local.add(symbol.key)
            value = value_of(name) if symbol.kind in (*VALUE_KINDS, "macro") else None
            is_constant = value and _is_constant(symbol.kind, symbol.name, code, name.start_byte)
            definition = Definition(
                name=symbol.name,
                owner=symbol.qualified.removesuffix(symbol.name).rstrip(".").rpartition(".")[2],
                kind=symbol.kind,
                line=symbol.line,
                end_line=symbol.end_line,
                signature=symbol.signature,
                value=_one_line(code[value.start_byte : value.end_byte]) if value and is_constant else None,
                body=code[node.start_byte : node.end_byte],
                is_local=symbol.key in local,
            )
            found.append(definition)
        return found

    def _lexed_definitions(self) -> list[Definition]:
        if len(self._source) > lexed.MAX_LEXED_BYTES:
            return []
        code, found = self.code, []
        starts = [0, *accumulate(len(line) + 1 for line in code.split(b"\n"))]
        for each in lexed.definitions_in(code, self._lexed.strings):
            body = code[each.start : each.end].strip()
            head, value, kind = body.partition(b"\n")[0].rstrip(b" {"), None, each.kind
            if parameters := _END_OF_HEAD.search(head, 0, 4 * MAX_SIGNATURE):
                head = head[: parameters.end()]
            if kind in VALUE_KINDS:
                head, _, assigned = body.partition(b"=" if b"=" in body else b"<-")
                name_at = code.find(each.name.encode(), each.start)
                if assigned and _is_constant(kind, each.name, code, name_at):
                    value, kind = _one_line(assigned).rstrip(";"), "constant"
            lines = bisect_right(starts, each.start), bisect_right(starts, each.end)
            found.append(
                Definition(
                    each.name, each.owner, kind, *lines, signature_of(head), value, body, each.is_local
                )
            )
        return found


def _blanked(source: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    """Everything else keeps its offset and its line."""
    kept = bytearray(source)
    for start, end in spans:
        kept[start:end] = source[start:end].translate(_BLANKS)
    return bytes(kept)


def _is_constant(kind: str, name: str, code: bytes, name_at: int) -> bool:
    """A name in lower case must be declared as one."""
    if kind in ("constant", "macro") or name.lstrip("_")[:1].isupper():
        return True
    modifiers = code[max(name_at - _LONGEST_MODIFIERS, 0) : name_at].rpartition(b"\n")[2]
    return bool(_CONSTANT_KEYWORD.search(modifiers))


def _one_line(expression: bytes) -> str:
    return " ".join(line.strip() for line in expression.decode(errors="replace").strip().split("\n"))
