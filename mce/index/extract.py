"""From the text of one file to its `Facts`, through the captures that `languages/base.py` lists."""

import dataclasses
import functools
import re
from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from typing import Any

import tree_sitter
from tree_sitter import Node

from mce.index import facts
from mce.index.definitions import SymbolTable
from mce.index.facts import INSTANCE, OPERATORS, SHAPE, STARS, TOP, Expr, Facts, Outline, Symbol, Uses
from mce.index.languages import NOMINAL, language_name, language_of
from mce.index.languages.base import Language, Link, text, then
from mce.index.scan import MAX_SOURCE_BYTES
from mce.index.schema import EdgeKind
from mce.index.scopes import ANY_TIME, MAX_NESTING, Binding, Scope, Scopes

Match = dict[str, list[Node]]
MAX_SYNTAX_DEPTH = 500  # Code nested deeper in the syntax tree is not read.
_SHORT = 100
_DOTTED = re.compile(rb"[A-Za-z_][\w.]*")
_MAX_DOTTED = 30_000
_UNSEEN: Any = object()
_EDGES = {
    "call": EdgeKind.calls.value,
    "reference": EdgeKind.references.value,
    "extends": EdgeKind.extends.value,
    "implements": EdgeKind.implements.value,
}
_DETAILS = frozenset({"name", "type", "value", "each", "owner", "object"})


def symbols_of(path: str, source: bytes) -> list[Symbol]:
    """The symbols of one source text, in order. Empty if `path` has no grammar or the text is too large."""
    if not language_name(path) or len(source) > MAX_SOURCE_BYTES:
        return []
    if language_name(path) in NOMINAL:
        return extract(path, source).symbols
    return _File(language_of(path), source).table.in_order()


def extract(path: str, source: bytes) -> Facts:
    """All the facts of a file that has a grammar. With syntax errors, those of what parses."""
    if (name := language_name(path)) in NOMINAL:
        from mce.index.nominal.extract import extract as extract_nominal

        return extract_nominal(name, path, source)
    file = _File(language_of(path), source)
    uses = file.uses()
    found = Facts(file.table.in_order(), file.outline(), uses)
    file.scopes.release()
    return found


@functools.cache
def _compile(language: Language) -> tuple[tree_sitter.Parser, tree_sitter.Query, dict[int, str]]:
    grammar = tree_sitter.Language(language.grammar())
    folder = Path(__file__).with_name("languages")
    source = "\n".join((folder / name).read_text(encoding="utf-8") for name in language.queries)
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, source), {}


@functools.cache
def _dotted_names(language: Language) -> dict[bytes, Expr | None]:
    """Expressions such as `self.name`, which recur and read the same everywhere."""
    return {}


def _matches(language: Language, source: bytes) -> tuple[Node, dict[str, list[Match]]]:
    """The root node, and the query's matches by their main capture."""
    parser, query, roles = _compile(language)
    root = parser.parse(source).root_node
    found = defaultdict(list)
    cursor = tree_sitter.QueryCursor(query)
    cursor.set_max_start_depth(MAX_SYNTAX_DEPTH)
    for pattern, match in cursor.matches(root):
        if (role := roles.get(pattern)) is None:
            role = roles[pattern] = min(
                match.keys() - _DETAILS, key=lambda name: (name[0] == "_", name == "scope")
            )
        found[role].append(match)
    return root, found


class _File:
    def __init__(self, language: Language, source: bytes) -> None:
        self.language, self.source = language, source
        self.root, self.found = _matches(language, source)
        self.table = SymbolTable(source)
        self.top = Scope(0, len(source) + 1, "file")
        self.bodies: dict[int, Scope] = {}
        self.values: dict[int, list[Binding]] = defaultdict(list)
        self.bases: dict[int, list[Expr | None]] = defaultdict(list)
        self.twins: dict[int, int] = {}
        self.variables: set[int] = set()
        self.links: list[Link] = []
        # The scopes that give a type members from outside: the type as written, and (name, key) pairs.
        self.extensions: dict[Scope, tuple[Expr, list[tuple[str, int]]]] = {}
        self.implemented: dict[Scope, Expr | None] = {}
        self._defined: set[int] = set()
        self._dotted = _dotted_names(language)
        if len(self._dotted) > _MAX_DOTTED:
            self._dotted.clear()
        self._open_scopes()
        self._bind_links()
        self._bind_names()
        for scope, (owner, _) in self.extensions.items():
            # Only now are all the names known that the type may go by.
            scope.owner = self.scopes.settle(owner, scope.parent or self.top, scope.start)
        for scope in self.bodies.values() if self.extensions else ():
            if scope.parent in self.extensions and scope.parent.kind == "block":
                scope.owner = scope.parent.owner

    def _open_scopes(self) -> None:
        scopes: dict[int, Scope] = {}
        owners: dict[Scope, Node] = {}
        definitions: dict[Scope, tuple[str, Node, Match]] = {}
        for role, matches in self.found.items():
            family, _, kind = role.partition(".")
            if family not in ("scope", "function", "definition"):
                continue
            for match in matches:
                node = match.get("scope", match[role])[0]
                if not (scope := scopes.get(node.id)):
                    scope = scopes[node.id] = Scope(*node.byte_range, "block")
                if family == "function" or kind in ("function", "method"):
                    scope.kind = "function"
                elif family == "definition":
                    scope.kind = kind
                scope.detached |= kind == "detached"
                if family == "definition":
                    definitions[scope] = (kind, match[role][0], match)
                if "owner" in match:
                    owners[scope] = match["owner"][0]
        ordered = sorted(scopes.values(), key=lambda scope: (scope.start, -scope.end, scope.kind == "block"))
        loops = [match["loop"][0].byte_range for match in self.found["loop"]]
        self.scopes = Scopes(self.language, [self.top, *ordered], loops)
        real = set()
        for scope, (_, node, match) in definitions.items():
            scope.traits = self.language.traits(node)
            if "declaration" not in scope.traits:
                real.add((scope.parent, self._text(match["name"][0])))
        for scope in ordered:
            parent = scope.parent or self.top
            scope.source, scope.qualified = parent.source, parent.qualified
            if scope in owners and (owner := self.language.expression(owners[scope])):
                scope.owner, scope.owner_name = self.scopes.settle(owner, parent, scope.start), str(owner[-1])
                scope.qualified = f"{parent.qualified}{scope.owner_name}."
                if self.language.extenders:
                    self.extensions[scope] = (owner, [])
            if scope in definitions and scope.depth < MAX_NESTING:
                kind, node, match = definitions[scope]
                place = (parent, self._text(match["name"][0]))
                if "declaration" not in scope.traits or place not in real:
                    real.add(place)
                    self._define(scope, kind, node, match)

    def _define(self, scope: Scope, kind: str, node: Node, match: Match) -> None:
        parent, name_node = scope.parent or self.top, match["name"][0]
        if parent.kind == "block" and parent.owner_name:
            scope.owner, scope.owner_name = parent.owner, parent.owner_name
        elif (
            scope.kind == "function" and not scope.owner and not (scope.detached and "plain" in scope.traits)
        ):
            scope.owner = parent.owner if parent.has_members else None
        if kind == "function" and (scope.owner or scope.owner_name):
            kind = "method"
        kind = "constant" if kind == "object" else kind
        symbol = self.table.add(kind, name_node, node, scope.source, scope.qualified)
        key = scope.key = scope.source = symbol.key
        scope.qualified = f"{symbol.qualified}."
        self.bodies[key] = scope
        self._defined.add(name_node.start_byte)
        if "nominal" in scope.traits:
            scope.kind = "class"
        if scope.kind in ("class", "interface", "enum", "object"):
            scope.owner = (key,)
        if "type" in match:
            value = self.language.annotation(match["type"][0])
            self.values[key].append(Binding(value, scope, scope.start, declared=True))
        if "unbound" in scope.traits:
            return
        if scope.owner_name and (extension := self.extensions.get(scope) or self.extensions.get(parent)):
            extension[1].append((symbol.name, key))
            return
        home, name = (
            (self.top, f"{scope.owner_name}.{symbol.name}") if scope.owner_name else (parent, symbol.name)
        )
        if kind in ("interface", "type"):
            # A value of the same name may yet come, and then this is its twin.
            name = f"{name} type"
        home.names.setdefault(name, []).append(Binding((key,), home, 0, scope.start, settled=True))

    def _bind_links(self) -> None:
        for match in self.found["link"]:
            for link in self.language.links(match["link"][0]):
                self.links.append(link)
                if link.local and link.local != STARS:
                    at = link.node.start_byte
                    scope = self.scopes.at(at)
                    scope.names.setdefault(link.local, []).append(Binding(link.value, scope, at, at))

    def _bind_names(self) -> None:
        outer = {(self.scopes.at(m["outer"][0].start_byte), text(m["outer"][0])) for m in self.found["outer"]}
        receivers = {m["bind.receiver"][0].start_byte for m in self.found["bind.receiver"]}
        assignments = []
        # Fields come last, since the name of their object must be bound by then.
        for role in ("bind.type", "bind.parameter", "bind.hoisted", "bind", "assign", "bind.field"):
            for match in sorted(self.found[role], key=lambda match: match[role][0].start_byte):
                node = match[role][0]
                scope = self.scopes.at(node.start_byte)
                binding = self._binding(role, node, match, scope)
                if role == "bind.parameter":
                    if node.start_byte in receivers and scope.owner and "plain" not in scope.traits:
                        binding.value, binding.declared = (facts.RECEIVER,), True
                    elif self._text(node) != self.language.this:
                        scope.parameters.append(binding)
                if self.language.visible:
                    binding.start, end = self.language.visible(node)
                    binding.end = end or scope.end
                home = self._home(role, match, scope)
                if not home:
                    continue
                is_name = not node.child_count and node.type.endswith("identifier")
                whole = binding.value
                for target, value in [(node, whole)] if is_name else self.language.targets(node, whole):
                    name = self._text(target)
                    part = binding if value is whole else dataclasses.replace(binding, value=value)
                    if role == "assign" or (outer and (scope, name) in outer):
                        assignments.append((name, part))
                    elif target.start_byte not in self._defined:
                        self._bind(home, name, target, part, is_symbol=role != "bind.type")
        for name, binding in assignments:
            self._assign(name, binding)
        for scope in {self.top, *(scope.parent or self.top for scope in self.bodies.values())}:
            self._pair_types(scope)

    def _binding(self, role: str, node: Node, match: Match, scope: Scope) -> Binding:
        at = node.start_byte
        if "type" in match:
            return Binding(self.language.annotation(match["type"][0]), scope, at, at, declared=True)
        if role == "bind.parameter":
            return Binding(self.language.untyped(node), scope, at, at)
        if "each" in match:
            each = match["each"][0]
            return Binding(then(self._expression(each), facts.ELEMENT), scope, at, each.end_byte)
        if "value" in match:
            value = match["value"][0]
            return Binding(self._expression(value), scope, at, value.end_byte, node)
        return Binding(None, scope, at, at)

    def _home(self, role: str, match: Match, scope: Scope) -> Scope | None:
        """The scope that owns the names which a match binds."""
        if role != "bind.field":
            return scope.function() if role == "bind.hoisted" else scope
        at = match[role][0].start_byte
        written = self._expression(match["object"][0]) if "object" in match else (facts.RECEIVER,)
        receiver = self.scopes.settle(written, scope, at)
        if receiver and receiver == self.scopes.settle((facts.RECEIVER,), scope, at):
            return self.bodies.get(receiver[0])
        return None

    def _bind(self, home: Scope, name: str, node: Node, binding: Binding, *, is_symbol: bool) -> None:
        value = binding.value
        imported = value and isinstance(value[0], tuple) and value[0][0] == facts.IMPORT
        if not is_symbol and home.has_members:
            home.generics = home.generics or {}
            home.generics[name] = binding
            return
        is_apart = home.owner and node.type == self.language.field_node
        bindings = home.names.setdefault(f".{name}" if is_apart else name, [])
        if not home.has_members or (imported and OPERATORS.isdisjoint(value or ())):
            bindings.append(binding)
        elif not bindings:
            kind = "field" if home.owner else "constant" if name.isupper() else "variable"
            key = self.table.add_variable(kind, node, home.source, home.qualified).key
            self.variables.add(key)
            self.values[key].append(binding)
            bindings.append(Binding((key,), home, 0, binding.start, settled=True))
        else:
            self._add_value(bindings, binding)

    def _add_value(self, bindings: list[Binding], binding: Binding) -> None:
        """Give a member or a top-level name another value."""
        first = bindings[0].value
        if first and first[0] in self.variables:
            values = self.values[first[0]]
            values.insert(0 if binding.declared and not values[0].declared else len(values), binding)
        elif binding.scope.has_members and binding.value and OPERATORS.isdisjoint(binding.value):
            # An alias replaces a definition. `f = decorate(f)`, or an instance's own attribute, leaves it.
            bindings.append(binding)

    def _assign(self, name: str, binding: Binding) -> None:
        scope: Scope | None = binding.scope
        while scope and (name not in scope.names or (scope.has_members and scope.owner)):
            scope = scope.parent
        if scope and scope.has_members:
            self._add_value(scope.names[name], binding)
        elif scope:
            if scope.function() is not binding.scope.function():
                binding.start, binding.target = ANY_TIME, None
            scope.names[name].append(binding)

    def _pair_types(self, scope: Scope) -> None:
        for entry in [name for name in scope.names if name.endswith(" type")]:
            types = scope.names.pop(entry)[:1]
            value = scope.names.setdefault(entry.removesuffix(" type"), types)[0].value
            if value and types[0].value and value != types[0].value and isinstance(value[0], int):
                self.twins[value[0]] = types[0].value[0]

    def _text(self, node: Node) -> str:
        """As `text`, in a third of the time."""
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def _expression(self, node: Node) -> Expr | None:
        start, end = node.byte_range
        if end - start > _SHORT or self.language.extenders:
            return self.language.expression(node)
        written = self.source[start:end]
        expr: Expr | None = self._dotted.get(written, _UNSEEN)
        if expr is _UNSEEN:
            expr = self.language.expression(node)
            if _DOTTED.fullmatch(written) and not node.has_error:
                self._dotted[written] = expr
        return expr

    def uses(self) -> Uses:
        """Every edge that starts in the file, in order."""
        targets: dict[tuple[int, str, Expr | None], int] = {}
        placed: list[tuple[int, int, int]] = []  # Position, target and enclosing symbol.
        scope_at, settle, read = self.scopes.at, self.scopes.settle, self._expression
        dotted, source = self._dotted.get, self.source
        for role, kind in _EDGES.items():
            is_reference, is_base = role == "reference", role in ("extends", "implements")
            for match in self.found[role]:
                node = match[role][0]
                at, end = node.byte_range
                place = scope = scope_at(at)
                written = (end - at <= _SHORT and dotted(source[at:end])) or read(node)
                if is_base:
                    place = scope.parent or scope
                    written = written[:-1] if written and written[-1] == facts.ELEMENT else written
                expr = settle(written, place, at) or None
                holder = scope.source
                if is_base and scope in self.extensions:
                    self.implemented[scope] = expr or ((facts.FIRST,),)
                    if scope.owner and len(scope.owner) == 1 and scope.owner[0] in self.bodies:
                        holder = scope.owner[0]
                if role == "extends" and scope.key:
                    self.bases[scope.key].append(expr)
                if expr and (expr[-1] in OPERATORS or (expr[-1].__class__ is int and len(expr) > 1)):
                    expr = None
                if expr or not is_reference:
                    name = written[-1] if written else _last_name(node)
                    if name.__class__ is str and name and name not in OPERATORS:
                        number = targets.setdefault((kind, name, expr), len(targets))
                        placed.append((end, number, holder))
        for link in self.links:
            if edge := link.edge:
                name, at = edge[-1] if len(edge) > 1 else edge[0][1], link.node.start_byte
                edge, name = settle(edge, scope_at(at), at), name.removesuffix("::")
                number = targets.setdefault((EdgeKind.imports.value, name, edge), len(targets))
                placed.append((at, number, scope_at(at).source))
        placed.sort(key=itemgetter(0))
        places, line, last = [], 1, 0
        for at, number, key in placed:  # Counting lines is faster than asking each node.
            line += source.count(b"\n", last, at)
            places.append((number, line, key))
            last = at
        return Uses(list(targets), places)

    def outline(self) -> Outline:
        """What other files can see. Call `uses` first, which finds the bases."""
        self._collect_results()
        merged = self.scopes.merged
        outline: Outline = {}
        for key, symbol in self.table.symbols.items():
            body, kind = self.bodies.get(key), symbol.kind
            parameters: tuple[Expr | None, ...] = ()
            if body and body.kind == "function":
                value = self._result(body, symbol)
                kind = "property" if "property" in body.traits else kind
                if any(parameter.declared for parameter in body.parameters):
                    parameters = tuple(self.scopes.value(p) if p.declared else None for p in body.parameters)
            else:
                value = merged(self.values.get(key, [])) or None
                kind = body.kind if body and not value else kind
            bases = tuple(self.bases.get(key, ()))
            outline[key, SHAPE] = (kind, symbol.name, value, bases, parameters, self.twins.get(key, TOP))
            if body and body.has_members:
                outline.update(((key, name), merged(bound) or None) for name, bound in body.names.items())
        extensions = defaultdict(list)
        for scope, (_, members) in self.extensions.items():
            extension = (scope.owner, self.implemented.get(scope), tuple(members))
            extensions[TOP, facts.EXTENSION + scope.owner_name].append(extension)
        outline.update((place, tuple(found)) for place, found in extensions.items())
        return outline | self._exports()

    def _collect_results(self) -> None:
        for role, read in (("returns", self.language.annotation), ("return", self._expression)):
            for match in self.found[role]:
                node = match[role][0]
                scope = self.scopes.at(node.start_byte)
                function = scope.function()
                if function.key and not (function.results and function.results[0].declared):
                    function.results.append(
                        Binding(read(node), scope, node.start_byte, declared=role != "return")
                    )

    def _result(self, body: Scope, symbol: Symbol) -> Expr | None:
        if not body.results:
            return None
        first = body.results[0]
        is_receiver = first.value == (facts.RECEIVER,) or not first.declared
        value = self.scopes.merged(body.results) or None
        if "async" in body.traits and value and value[-1] != facts.LATER:
            return then(value, facts.LATER)
        if is_receiver and body.owner and value == (*body.owner, INSTANCE) and "property" not in body.traits:
            return (facts.RECEIVER,)
        return value

    def _exports(self) -> Outline:
        explicit = self.language.explicit_exports
        exports: dict[str, Any] = {
            name: self.scopes.merged(bindings) or None
            for name, bindings in self.top.names.items()
            if not explicit or "." in name
        }
        stars = []
        for link in self.links:
            at = link.node.start_byte
            if STARS in (link.local, link.exported):
                star = self.scopes.settle(link.value, self.top, at)
                # Looking for a free name would ask these very stars.
                is_free = star and isinstance(star[0], tuple) and star[0][0] == facts.FREE
                stars.append(((facts.IMPORT, star[0][1]), *star[1:]) if star and is_free else star)
            elif link.exported and self.scopes.at(at).function().kind != "module":
                exports[link.exported] = self.scopes.settle(link.value, self.scopes.at(at), at) or None
        exports |= {STARS: tuple(stars), facts.PUBLIC: self.language.public(self.root)}
        return {(TOP, name): value for name, value in exports.items()}


def _last_name(node: Node) -> str:
    """The member's name in an expression whose object is unknown."""
    last = node.named_child(node.named_child_count - 1) if node.named_child_count else None
    return text(last) if last and last.type.endswith("identifier") else ""
