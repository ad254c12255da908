"""What such a language supplies, and what its files tell each other.

A query captures `@declare` (for `Dialect.declared`), `@scope` (a block), `@link` (for `Dialect.imports`), and
the start of an edge: `@call`, `@reference`, `@extends` or `@implements`.

An expression is a name and then steps: a member's name, a number (a call with that many arguments), or
INSTANCE, MANY (also a pointer) and ELEMENT from `facts.py`. The extractor puts the full name of the
surrounding scope before it, so `a.f(x)` in class `p.C` is `("p.C", "a", "f", 1)`. The expression of a call's
edge may end with a tuple: the names of its arguments' types.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from mce.graph.facts import Expr

if TYPE_CHECKING:
    from tree_sitter import Node

    from mce.graph.codebase import Codebase

THIS, CONSTRUCTOR = "<this>", "<new>"
ROOT = "<root>"  # As a name, the outermost namespace.
ANY_NUMBER = 1 << 16
LINKS = -2  # The owner, in an outline, of imported names and of the three names below.
WILDCARDS, INCLUDES, PACKAGE = "*", "<includes>", "<package>"
FUNCTIONS = frozenset({"function", "method"})


class Signature(NamedTuple):
    types: tuple[str, ...] = ()
    fewest: int = 0
    most: int = ANY_NUMBER


class Declared(NamedTuple):
    """One name that a node declares. The kind is a symbol's, or "module", "package" or "local"."""

    kind: str
    name: Node | None
    node: Node
    value: Expr | None = None  # A variable's value, a function's result or an alias's meaning.
    within: tuple[str, ...] = ()  # The scopes written before the name.
    signature: Signature = Signature()
    bases: tuple[Expr | None, ...] = ()
    # "prototype", "internal" (to its translation unit), "override", "constructor", "unbound",
    # "implied" (it has a name but is no symbol), and
    # "open" (an enum whose constants belong to the scope around it).
    traits: tuple[str, ...] = ()


class Entry(NamedTuple):
    """A declaration as other files see it. An outline has all those of one full name, as plain tuples."""

    kind: str
    key: int
    value: Expr | None
    types: tuple[str, ...]
    fewest: int
    most: int
    bases: tuple[Expr | None, ...]
    traits: tuple[str, ...]


class Import(NamedTuple):
    name: str  # The name that it binds, or WILDCARDS or INCLUDES.
    path: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Dialect:
    grammar: Callable[[], object]
    queries: tuple[str, ...]
    declared: Callable[[Node], Iterable[Declared]]
    expression: Callable[[Node], Expr | None]  # Of a value, or of a value of a written type.
    imports: Callable[[Node], Iterable[Import]]
    # (as written, including file, codebase) -> file. Without it, every file sees every other.
    find_include: Callable[[str, str, Codebase], str | None] | None = None
    # The text to parse, with everything at its old offset.
    prepare: Callable[[bytes], bytes] = lambda source: source
    # The values that a call passes, if their exact types can choose among overloads.
    arguments: Callable[[Node], list[Expr | None]] = lambda node: []
    inherits_overloads: bool = False  # A method does not hide its bases' methods of the same name.
    empty_bases: frozenset[str] = frozenset()  # Outside types known to add no overload.
    universal: frozenset[str] = frozenset()  # Methods that a class may have from those, or from the language.
    of_enums: frozenset[str] = frozenset()  # Methods that every enum has.


@functools.cache
def dialect_named(name: str) -> Dialect:
    dialect: Dialect = importlib.import_module(f"mce.graph.languages.{name}").DIALECT
    return dialect


def join(*names: str) -> str:
    return ".".join(filter(None, names))
