"""From the text of one file to its `Facts`, through the captures that `languages/base.py` lists."""

from mce.graph.binding import BoundFile
from mce.graph.facts import Facts
from mce.graph.languages import NAMESPACED, language_name, language_of
from mce.graph.outline import outline_of
from mce.graph.uses import uses_of


def extract(path: str, source: bytes) -> Facts:
    """All the facts of a file that has a grammar. With syntax errors, those of what parses."""
    if (name := language_name(path)) in NAMESPACED:
        from mce.graph.namespaced.extract import extract as extract_namespaced

        return extract_namespaced(name, path, source)
    file = BoundFile(language_of(path), source)
    uses = uses_of(file)
    found = Facts(file.table.in_order(), outline_of(file), uses)
    file.scopes.release()
    return found
