"""Paths that neither the checkout nor its history has ever held.

Most are examples, such as `src/foo.py`, and no mistake. So one counts only if its folder holds similar files.
It is a doubt unless the document presents it as real: as a link, an import, "see ...", a script to run, or an
entry of a tree or table that is mostly right.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mce.evidence.tree import Tree
from mce.evidence.verdict import MISSING, Verdict
from mce.memory.claims import Claim
from mce.memory.claims.context import listing_of, opens_its_block
from mce.memory.document import Document

# A listing describes this project if so many of its entries, and such a share of them, are real.
_FEWEST_REAL = 4
_REAL_SHARE = 0.7

PLACEHOLDER = re.compile(
    r"[*?{}<>$\[\] ]|\.\.\.|XX|NN|YYYY|(?<![A-Za-z])(?:[Mm]y|[Yy]our|[Nn]ew|[Ss]ome)(?![a-z])|Name\b"
    r"|(?i:foo|example|sample|(?<![a-z])(?:bar|baz|x+|xyz|name|file|feature|module|local|etc)(?![a-z]))"
)
_SCRIPT_ENDINGS = (".sh", ".bash", ".ps1", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".php", ".pl")
_RUNS = re.compile(
    r"(?<![\w.-])(?:python3?|node|tsx|ts-node|bun|ruby|php|perl|(?:ba|z|pw)?sh|source|(?:uv|bun|deno) run) $"
)
_MADE = re.compile(r"\b(?:(?:auto)?generated|output|at run ?time)\b(?!/)", re.IGNORECASE)
_STARTS_COMMAND = re.compile(r"(?:[\n`$]|&&) *$")
_POINTS_AT = re.compile(
    r"\b(?:see|read|refer to|(?:defined|documented|described|implemented|located|lives?) (?:in|at))"
    r"[\s`*:]*$",
    re.IGNORECASE,
)


def never_existed(
    tree: Tree, document: Document, judged: Sequence[tuple[Claim, Verdict]], *, with_doubts: bool
) -> Iterator[tuple[Claim, Verdict]]:
    """The undecided claims whose folder holds others of their sort, each as missing from that place."""
    listings = defaultdict(list)
    for claim, verdict in judged:
        if claim.block and opens_its_block(claim):
            listings[listing_of(claim.block)].append((claim, verdict))
    homes = {key: _home(tree, document, entries) for key, entries in listings.items()}
    for claim, verdict in judged:
        if verdict.state != "unknown" or claim.is_listed or claim.form == "glob":
            continue
        home = homes[listing_of(claim.block)] if claim.block and opens_its_block(claim) else None
        is_run = _is_run(claim)
        # A list often names the files that are yet to be written.
        is_drawn = home is not None and claim.block is not None and claim.block.kind != "item"
        is_presented = is_drawn or ("/" in claim.name and (is_run or _is_pointed_at(claim)))
        # A skill, command or subagent is full of examples.
        is_asserted = claim.form == "link" or (is_presented and document.role == "rules")
        if not (is_asserted or with_doubts) or PLACEHOLDER.search(claim.name):
            continue
        if place := _place(tree, document, claim, home, is_run):
            doubt = _why_uncommitted(claim, place) if is_asserted else "it may be an example"
            yield claim, MISSING._replace(was=place, doubt=doubt)


def in_sketches(judged: Sequence[tuple[Claim, Verdict]]) -> Iterator[Claim]:
    """The entries of trees that show a plan or another project, as few of their paths were ever here."""
    trees = defaultdict(list)
    for claim, verdict in judged:
        if claim.form == "tree" and claim.parent:
            trees[claim.block].append((claim, verdict))
    for entries in trees.values():
        never_here = sum(verdict.state == "unknown" for _, verdict in entries)
        if never_here >= max(_FEWEST_REAL, len(entries) * _REAL_SHARE):
            yield from (claim for claim, _ in entries)


def _why_uncommitted(claim: Claim, place: str) -> str:
    """Why a folder that git never saw may be there on a working machine. Empty if nothing suggests it."""
    if not claim.name.endswith("/"):
        return ""
    if any(part.startswith(".") for part in place.split("/")):
        return "a tool's hidden folder may be there uncommitted"
    if claim.parent and _MADE.search(claim.parent.sentence):
        return "the folder above it is said to be generated"
    return ""


def _home(tree: Tree, document: Document, entries: list[tuple[Claim, Verdict]]) -> list[str] | None:
    """None unless a listing is mostly real. Then the folder that holds its lone names, if one does."""
    real = [claim for claim, verdict in entries if verdict.state == "present" or verdict.commit]
    if len(real) < max(_FEWEST_REAL, len(entries) * _REAL_SHARE):
        return None
    lone = [claim for claim in real if "/" not in claim.name.rstrip("/")]
    found = (path for claim in lone for path in tree.find(tree.lookup(claim, document)))
    folders = Counter(map(posixpath.dirname, found)).most_common(1)
    return [folder for folder, count in folders if count >= max(_FEWEST_REAL, len(lone) * _REAL_SHARE)]


def _is_pointed_at(claim: Claim) -> bool:
    before = claim.source.text[max(claim.start - 40, 0) : claim.start]
    is_import = claim.form == "bare" and before.endswith("@") and claim.name.endswith(".md")
    return claim.form == "link" or is_import or (claim.form == "code" and bool(_POINTS_AT.search(before)))


def _is_run(claim: Claim) -> bool:
    """Whether it is the script that a command runs."""
    if claim.form not in ("code", "fence") or not claim.name.endswith(_SCRIPT_ENDINGS):
        return False
    before = claim.source.text[max(claim.start - 40, 0) : claim.start]
    return bool(_RUNS.search(before) or (claim.name.startswith("./") and _STARTS_COMMAND.search(before)))


def _place(tree: Tree, document: Document, claim: Claim, home: list[str] | None, is_run: bool) -> str | None:
    """Where it would be, if that folder holds others of its sort."""
    lookup = tree.lookup(claim, document)
    folder, name = posixpath.split(claim.name.rstrip("/"))
    extension = posixpath.splitext(name)[1]
    if not (extension or lookup.is_folder):
        return None
    if folder.strip(".") or claim.form == "link":
        places = [place for place in lookup.places if "/" in place]
    elif is_run or (claim.form == "code" and not home and _is_pointed_at(claim)):
        places = list(lookup.places)
    else:
        places = [posixpath.join(each, name) for each in home or ()]
    if claim.form == "tree" and len(homes := tree.paths.ending_in(folder)) == 1:
        places.append(f"{homes[0]}/{name}")
    for place in places:
        parent = posixpath.dirname(place)
        inside = (
            [path[len(parent) + 1 :] for path in tree.paths.under(parent)] if parent else tree.paths.spelling
        )
        if lookup.is_folder:
            if any("/" in path for path in inside):
                return place
        elif any(path.startswith((f"{name}.", f"{posixpath.splitext(name)[0]}.")) for path in inside):
            return None  # It is made from a template, or imported under its compiled name.
        elif any("/" not in path and path.endswith(extension) for path in inside):
            return place
    return None
