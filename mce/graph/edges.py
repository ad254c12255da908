"""From a file's stored uses to its rows in `edges`."""

from array import array
from typing import NamedTuple

from mce.graph.blobs import unpack
from mce.graph.codebase import Codebase
from mce.graph.facts import KEY_BITS
from mce.graph.languages import NAMESPACED, language_name
from mce.graph.namespaced.resolve import FileResolver
from mce.graph.resolve import Resolver
from mce.graph.schema import EdgeKind

ROW = "(?,?,?,?,?,nullif(?,0),nullif(?,0),nullif(?,0))"
WIDTH, NAME = 8, 4  # The number of columns in a row, and the place of `name` among them.


class Linked(NamedTuple):
    names: list[str]
    # One row of `edges` after another, with 0 for NULL and a place in `names` for the name.
    values: list[int]
    asked: bytes


class Linker:
    """Resolves one file after another, and remembers what they have in common."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase, self._resolver = codebase, Resolver(codebase)

    def __call__(self, job: tuple[int, bytes]) -> Linked:
        file, uses = job
        self._resolver.begin_file()
        is_namespaced = language_name(self._codebase.paths[file]) in NAMESPACED
        resolver = FileResolver(self._codebase, file) if is_namespaced else self._resolver
        calls, references, base = EdgeKind.calls.value, EdgeKind.references.value, file << KEY_BITS
        targets, places = unpack(uses)
        names: dict[str, int] = {}
        # For each target: the edge's kind, name, symbol and file. A reference to nothing known is no edge.
        found: list[tuple[int, int, int, int] | None] = []
        for kind, name, expr in targets:
            other, key = resolver.target(file, expr, is_call=kind == calls) if expr else (0, 0)
            target = other << KEY_BITS | key if other and key else 0
            is_edge = target or kind != references
            found.append((kind, names.setdefault(name, len(names)), target, other or 0) if is_edge else None)
        values: list[int] = []
        position = 0
        for number, line, source_key in places:
            if edge := found[number]:
                kind, name_number, target, target_file = edge
                source = base | source_key if source_key else 0
                values += (file, position, kind, line, name_number, source, target, target_file)
                position += 1
        return Linked(list(names), values, array("I", sorted(self._codebase.asked)).tobytes())
