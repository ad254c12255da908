"""The symbols of a language that has no edges. Its query, `languages/NAME.scm`, is all the code it needs.

- `@definition.KIND` with `@name` is a symbol. If several patterns take one name, the first in the file wins.
  In a type, a function becomes a method and a variable a field. A variable in a function is no symbol.
- `@scope` with `@name` adds members to a type that is defined elsewhere.
"""

import functools
import importlib
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from mce.graph.definitions import Parsed, SymbolTable
from mce.graph.facts import TOP, VALUE_KINDS
from mce.graph.languages import LANGUAGES
from mce.graph.languages.base import text
from mce.graph.matches import compiled, cursor_of, parse
from mce.graph.scopes import MAX_NESTING


class _Around(NamedTuple):
    """A definition that holds the ones after it, up to the byte `end`."""

    end: int
    key: int
    prefix: str
    kind: str


@functools.cache
def grammar_of(language: str) -> Callable[[], object]:
    module, _, name = LANGUAGES[language].grammar.partition(":")
    grammar: Callable[[], object] = getattr(importlib.import_module(module), name)
    return grammar


def parse_symbols(language: str, source: bytes) -> Parsed:
    parser, query = compiled(grammar_of(language), (f"{language}.scm",))
    root = parse(parser, source)
    found: dict[int, tuple[str, Node, Node]] = {}
    for _, match in sorted(cursor_of(query).matches(root), key=lambda numbered: numbered[0]):
        role = next(role for role in match if role.startswith(("definition.", "scope")))
        name = match["name"][0]
        found.setdefault(name.start_byte, (role.removeprefix("definition."), name, match[role][0]))
    table, stack = SymbolTable(source), [_Around(len(source) + 1, TOP, "", "file")]
    for kind, name, node in sorted(found.values(), key=lambda each: (each[2].start_byte, each[1].start_byte)):
        while stack[-1].end <= node.start_byte:
            stack.pop()
        around = stack[-1]
        in_function = around.kind in ("function", "method")
        if len(stack) > MAX_NESTING or (in_function and kind == "variable"):
            continue
        if kind == "scope":
            stack.append(_Around(node.end_byte, around.key, f"{around.prefix}{text(name)}.", "class"))
            continue
        if in_function and kind == "field":  # A constructor's parameter that declares one.
            around = stack[-2]
        elif not in_function and around.kind != "file":
            kind = {"function": "method", "variable": "field"}.get(kind, kind)
        head_end = name.end_byte if kind in VALUE_KINDS else _head_end(name, node)
        symbol = table.add_span(kind, name, node, head_end, around.key, around.prefix)
        if kind not in VALUE_KINDS:
            stack.append(_Around(node.end_byte, symbol.key, f"{symbol.qualified}.", kind))
    return Parsed(root, table)


def _head_end(name: Node, node: Node) -> int:
    """Where the last thing before the body ends. Some grammars give the body no field."""
    body, end = node.child_by_field_name("body"), name.end_byte
    for child in node.children:
        if child == body or child.type.endswith("body") or child.type == "end":
            break
        if not child.is_extra:
            end = child.end_byte
    return end
