"""From a file's stored uses to its rows in `edges`."""

from array import array
from typing import NamedTuple

from mce.index.blobs import unpack
from mce.index.facts import KEY_BITS, Expr
from mce.index.resolve import Resolver
from mce.index.schema import EdgeKind
from mce.index.tree import Tree


class Linked(NamedTuple):
    names: list[str]
    # For each name in turn: kind, line, source, target and target file, with 0 for none.
    numbers: "array[int]"
    asked: bytes


class Linker:
    """Resolves one file after another, and remembers what they have in common."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._resolver = tree, Resolver(tree)

    def __call__(self, job: tuple[int, bytes]) -> Linked:
        file, uses = job
        self._resolver.begin_file()
        calls, references, base = EdgeKind.calls.value, EdgeKind.references.value, file << KEY_BITS
        callees: dict[Expr | None, tuple[int, int]] = {None: (0, 0)}
        others = dict(callees)
        names, numbers = [], []
        for kind, line, name, source, expr in unpack(uses):
            targets = callees if kind == calls else others
            if (found := targets.get(expr)) is None:
                other, key = self._resolver.target(file, expr, is_call=kind == calls)
                found = targets[expr] = (other << KEY_BITS | key if other and key else 0, other or 0)
            if found[0] or kind != references:
                names.append(name)
                numbers += [kind, line, source and base | source, *found]
        return Linked(names, array("q", numbers), array("I", sorted(self._tree.asked)).tobytes())
