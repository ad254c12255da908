"""Paths that neither the checkout nor its history has ever held.

Most are examples, such as `src/foo.py`, and no mistake. So one is reported only if the document presents it
as real (a link, an import, "see ...", or a listing that is mostly right), and its folder holds similar files.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from mce.evidence.tree import Tree
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim
from mce.memory.document import Document

# A listing describes this project if so many of its entries, and such a share of them, are real.
_FEWEST_REAL = 4
_REAL_SHARE = 0.7

PLACEHOLDER = re.compile(
    r"[*?{}<>\[\] ]|\.\.\.|XX|NN|YYYY|(?<![A-Za-z])(?:[Mm]y|[Yy]our|[Nn]ew|[Ss]ome)(?![a-z])|Name\b"
    r"|(?i:foo|example|sample|(?<![a-z])(?:bar|baz|x+|xyz|name|file|feature|module|local|etc)(?![a-z]))"
)
_POINTS_AT = re.compile(
    r"\b(?:see|read|refer to|(?:defined|documented|described|implemented|located|lives?) (?:in|at))"
    r"[\s`*:]*$",
    re.IGNORECASE,
)


def never_existed(
    tree: Tree, document: Document, judged: Sequence[tuple[Claim, Verdict]]
) -> Iterator[tuple[Claim, str]]:
    """The undecided claims that the document asserts under a real folder, each with the place it means."""
    listed = [(claim.block, verdict) for claim, verdict in judged if claim.form == "tree"]
    entries = Counter(block for block, _ in listed)
    real = Counter(block for block, verdict in listed if verdict.state == "present" or verdict.commit)
    for claim, verdict in judged:
        if verdict.state != "unknown" or claim.is_listed:
            continue
        if claim.form == "tree":
            is_asserted = real[claim.block] >= max(_FEWEST_REAL, entries[claim.block] * _REAL_SHARE)
        else:
            before = claim.source.text[max(claim.start - 40, 0) : claim.start]
            is_import = claim.form == "bare" and before.endswith("@") and claim.name.endswith(".md")
            is_pointed_at = claim.form == "code" and bool(_POINTS_AT.search(before))
            is_asserted = claim.form == "link" or is_import or is_pointed_at
        if is_asserted and not PLACEHOLDER.search(claim.name) and (place := _place(tree, document, claim)):
            yield claim, place


def _place(tree: Tree, document: Document, claim: Claim) -> str | None:
    """Where it would be, if that folder holds others of its sort."""
    lookup = tree.lookup(claim, document)
    folder, name = posixpath.split(claim.name.rstrip("/"))
    extension = posixpath.splitext(name)[1]
    if not (folder.strip(".") or claim.form == "link") or not (extension or lookup.is_folder):
        return None
    places = list(lookup.places)
    if claim.form == "tree" and len(homes := tree.paths.ending_in(folder)) == 1:
        places.append(f"{homes[0]}/{name}")
    for place in places:
        if not (parent := posixpath.dirname(place)):
            continue
        inside = [path[len(parent) + 1 :] for path in tree.paths.under(parent)]
        if lookup.is_folder:
            if any("/" in path for path in inside):
                return place
        elif any(path.startswith((f"{name}.", f"{posixpath.splitext(name)[0]}.")) for path in inside):
            return None  # It is made from a template, or imported under its compiled name.
        elif any("/" not in path and path.endswith(extension) for path in inside):
            return place
    return None
