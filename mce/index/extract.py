"""From the text of one file to its `Facts`, through the captures that `languages/base.py` lists."""

from mce.index.binding import BoundFile
from mce.index.facts import Facts, Symbol
from mce.index.languages import NOMINAL, language_name, language_of
from mce.index.outline import outline_of
from mce.index.scan import MAX_SOURCE_BYTES
from mce.index.uses import uses_of


def symbols_of(path: str, source: bytes) -> list[Symbol]:
    """The symbols of one source text, in order. Empty if `path` has no grammar or the text is too large."""
    if not language_name(path) or len(source) > MAX_SOURCE_BYTES:
        return []
    if language_name(path) in NOMINAL:
        return extract(path, source).symbols
    return BoundFile(language_of(path), source).table.in_order()


def extract(path: str, source: bytes) -> Facts:
    """All the facts of a file that has a grammar. With syntax errors, those of what parses."""
    if (name := language_name(path)) in NOMINAL:
        from mce.index.nominal.extract import extract as extract_nominal

        return extract_nominal(name, path, source)
    file = BoundFile(language_of(path), source)
    uses = uses_of(file)
    found = Facts(file.table.in_order(), outline_of(file), uses)
    file.scopes.release()
    return found
