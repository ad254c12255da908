"""The edges that start in one file, as expressions for the resolver."""

from operator import itemgetter

from tree_sitter import Node

from mce.graph import facts
from mce.graph.binding import SHORT, BoundFile
from mce.graph.facts import OPERATORS, Expr, Uses
from mce.graph.languages.base import text
from mce.graph.schema import EdgeKind

_EDGES = {
    "call": EdgeKind.calls.value,
    "call.generic": EdgeKind.calls.value,
    "reference": EdgeKind.references.value,
    "extends": EdgeKind.extends.value,
    "implements": EdgeKind.implements.value,
}


def uses_of(file: BoundFile) -> Uses:
    """Every edge that starts in the file, in order."""
    targets: dict[tuple[int, str, Expr | None], int] = {}
    placed: list[tuple[int, int, int]] = []  # Position, target and enclosing symbol.
    scope_at, settle, read = file.scopes.at, file.scopes.settle, file.expression
    dotted, source = file.dotted.get, file.source
    for role, kind in _EDGES.items():
        is_reference, is_base = role == "reference", role in ("extends", "implements")
        for match in file.found[role]:
            node = match[role][0]
            at, end = node.byte_range
            place = scope = scope_at(at)
            written = (end - at <= SHORT and dotted(source[at:end])) or read(node)
            if is_base:
                place = scope.parent or scope
                written = written[:-1] if written and written[-1] == facts.ELEMENT else written
            expr = settle(written, place, at) or None
            holder = scope.source
            if is_base and scope in file.extensions:
                file.implemented[scope] = expr or ((facts.FIRST,),)
                if scope.owner and len(scope.owner) == 1 and scope.owner[0] in file.bodies:
                    holder = scope.owner[0]
            if role == "extends" and scope.key:
                file.bases[scope.key].append(expr)
            if expr and (expr[-1] in OPERATORS or (type(expr[-1]) is int and len(expr) > 1)):
                expr = None
            elif expr and role == "call.generic":
                expr += (facts.GENERIC,)
            if expr or not is_reference:
                name = written[-1] if written else _last_name(node)
                if type(name) is str and name and name not in OPERATORS:
                    number = targets.setdefault((kind, name, expr), len(targets))
                    placed.append((end, number, holder))
    for link in file.links:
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


def _last_name(node: Node) -> str:
    """The member's name in an expression whose object is unknown."""
    last = node.named_child(node.named_child_count - 1) if node.named_child_count else None
    return text(last) if last and last.type.endswith("identifier") else ""
