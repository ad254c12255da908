"""From the text of one file to its `Facts`, through the captures that `languages/base.py` lists."""

from mce.index.binding import BoundFile
from mce.index.facts import Facts
from mce.index.languages import NOMINAL, language_name, language_of
from mce.index.outline import outline_of
from mce.index.uses import uses_of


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
