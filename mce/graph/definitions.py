"""The symbols of one file: their keys, spans, signatures and hashes."""

import hashlib
import re
import zlib

from tree_sitter import Node

from mce.graph.facts import KEY_BITS, Symbol

MAX_SIGNATURE = 200
_WORD = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$")
# A default value that is long enough to be a credential.
_LONG_DEFAULT = re.compile(r"""(= ?)[a-z]?(?:"[^"]{8,}+"?|'[^']{8,}+'?|`[^`]{8,}+`?)""")
_FEW = 8
_KEYS = (1 << KEY_BITS) - 1


def _body_hash(body: bytes, name: bytes) -> int:
    """A hash that ignores white space and the symbol's own name, so a moved or renamed symbol keeps it."""
    pieces = body.split(name) if name else [body]
    kept = [pieces[0]]
    for piece in pieces[1:]:
        if (kept[-1] and kept[-1][-1] in _WORD) or (piece and piece[0] in _WORD):
            kept.append(name)
        kept.append(piece)
    digest = hashlib.blake2b(b"".join(kept).translate(None, b" \t\r\n"), digest_size=6).digest()
    return int.from_bytes(digest, signed=True)


class SymbolTable:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._seen: dict[str, int] = {}
        self.symbols: dict[int, Symbol] = {}

    def add(self, kind: str, name: Node, node: Node, parent: int, prefix: str) -> Symbol:
        """Record a definition. Its signature is what stands before its body."""
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        body = node.child_by_field_name("body") or (value and value.child_by_field_name("body"))
        if body:
            parts = (value if value and body not in node.children else node).children
            before = next((part for part in parts[: parts.index(body)][::-1] if not part.is_extra), name)
            return self.add_span(kind, name, node, before.end_byte, parent, prefix)
        return self.add_span(
            kind, name, node, name.end_byte if kind == "constant" else node.end_byte, parent, prefix
        )

    def add_variable(self, kind: str, name: Node, parent: int, prefix: str) -> Symbol:
        """Record a variable. Its signature leaves out the value, which may be a secret."""
        node = name.parent or name
        if node.named_child_count > _FEW:  # One name in a long pattern.
            node = name
        if node.child_by_field_name("object") and node.parent:
            node = node.parent
        if node.child_by_field_name("body"):
            node = name
        return self.add_span(
            kind, name, node, (node.child_by_field_name("type") or name).end_byte, parent, prefix
        )

    def add_span(
        self, kind: str, name_node: Node, node: Node, head_end: int, parent: int, prefix: str
    ) -> Symbol:
        name_start, name_end = name_node.byte_range
        name = self._source[name_start:name_end].decode(errors="replace")
        qualified = prefix + name
        count = self._seen[qualified] = self._seen.get(qualified, 0) + 1
        key = zlib.crc32(qualified.encode(), count) % _KEYS + 1
        while key in self.symbols:
            key = key % _KEYS + 1
        start, end = node.byte_range
        head = self._source[start : min(max(head_end, name_end), start + 4 * MAX_SIGNATURE)]
        signature = b" ".join(head.split()).decode(errors="replace").rstrip(":;")
        if "=" in signature:
            signature = _LONG_DEFAULT.sub(r"\1...", signature)
        signature = signature[:MAX_SIGNATURE]
        lines = node.start_point[0] + 1, node.end_point[0] + 1
        body_hash = _body_hash(self._source[start:end], name.encode())
        symbol = self.symbols[key] = Symbol(key, parent, kind, name, qualified, *lines, signature, body_hash)
        return symbol

    def in_order(self) -> list[Symbol]:
        return sorted(
            self.symbols.values(), key=lambda symbol: (symbol.line, -symbol.end_line, symbol.qualified)
        )
