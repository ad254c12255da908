"""What one version of the code shows at an anchor. An anchor has changed when that differs."""

import hashlib
import re
from collections.abc import Iterable

from mce.anchors.anchor import Anchor
from mce.anchors.tokens import holds_word, occurrences, runs_on, shape
from mce.anchors.views import View
from mce.evidence.globs import matching
from mce.graph.facts import VALUE_KINDS
from mce.graph.reader import Definition

ABSENT, PRESENT = "absent", "present"
IN_COMMENT = "comment "
"""Leads the count of a quote that only a comment holds. No other quote is counted in comments."""


def observe(view: View, anchor: Anchor) -> str:
    """The value for `Anchor.seen`."""
    if anchor.sort == "path":
        return PRESENT if view.has(anchor.place) else ABSENT
    if anchor.sort == "name":
        is_held = view.holds(anchor.place, anchor.text) or any(view.holding(anchor.text))
        return PRESENT if is_held else ABSENT
    if anchor.sort == "quote":
        return _tally(view, anchor)
    if anchor.is_in_file:
        return _digest(_essence(each, anchor.sort) for each in definitions(view, anchor))
    return _digest(each.encode(errors="replace") for each in members(view, anchor))


def stands(view: View, anchor: Anchor) -> bool:
    return observe(view, anchor) == anchor.seen


def _tally(view: View, anchor: Anchor) -> str:
    """How often a quote stands, and how often it is only the start of a longer value."""
    if not (found := quoted(view, anchor)):
        return ABSENT
    if anchor.seen.startswith(IN_COMMENT):
        return f"{IN_COMMENT}{len(found)}"
    code = view.source(anchor.place).code
    longer = sum(runs_on(code, end, anchor.text.encode()) for _, end in found)
    return f"{len(found)} longer {longer}" if longer else str(len(found))


def quoted(view: View, anchor: Anchor) -> list[tuple[int, int]]:
    is_comment = anchor.seen.startswith(IN_COMMENT)
    text = view.read(anchor.place) if is_comment else view.source(anchor.place).code
    return occurrences(text, anchor.text.encode())


def definitions(view: View, anchor: Anchor) -> list[Definition]:
    """Those of `name` or `Owner.name`. A lone name that the file has outside any function means that."""
    *owners, name = re.split(r"\.|::|(?<=\w)#", anchor.text.removesuffix("()"))
    source = view.source(anchor.place)
    found = source.named(name, owners[-1] if owners else None)
    if owners and not found:  # The owner may be the module or the package.
        found = source.named(name, "")
    return [each for each in found if not each.is_local] or found


def members(view: View, anchor: Anchor) -> list[str]:
    """The entries of a listing, or the files that hold a word."""
    if anchor.sort == "word":
        return list(view.holding(anchor.text, anchor.place))
    if is_glob(anchor.place) and anchor.place not in view.paths.folders:
        return sorted(set(matching(view.paths, anchor.place, ("",))))
    below = view.paths.under(anchor.place) if anchor.place else view.paths.spelling
    start = len(anchor.place) + bool(anchor.place)
    return sorted({path[start:].partition("/")[0] for path in below})


def is_glob(place: str) -> bool:
    return bool(re.search(r"[*?\[{]", place))


def names(text: str, name: str) -> bool:
    """Whether a statement spells a name, or a part of a path."""
    return holds_word(text.encode(errors="replace"), name.encode(errors="replace"))


def _essence(definition: Definition, sort: str) -> bytes:
    """Its own name is left out, so that it can be known again after a rename."""
    is_whole = sort == "symbol" or definition.kind in (*VALUE_KINDS, "macro")
    tokens = shape(definition.body if is_whole else definition.signature.encode(errors="replace"))
    own = definition.name.encode()
    return b" ".join(token for token in tokens.split(b" ") if token != own)


def _digest(parts: Iterable[bytes]) -> str:
    ordered = sorted(parts)
    return hashlib.blake2b(b"\0".join(ordered), digest_size=6).hexdigest() if ordered else ABSENT
