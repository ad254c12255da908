"""Symbols that stand among other things: in sample code, in a longer code span, or after a path."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from mce.memory.claims import claims_of
from mce.memory.claims.claim import Claim, Spot
from mce.memory.claims.tokens import is_compound
from mce.memory.claims.wording import Source
from mce.memory.document import Document, once_per_document
from mce.text.markdown import Block

_NAME = re.compile(
    r"(?:(?<![\w./$<{@\\-])|(?<=\)/)|(?:(?<=\$)|(?<=\$\{))(?=[A-Z]++_))"
    r"(?:[A-Za-z_]\w*+(?:\.|::)){0,20}+([A-Za-z_]\w*+)(?![\w/-]|\.\w)",
    re.ASCII,
)
_MEMBER = re.compile(r"(?:::?|#)((?:\w+(?:::|\.))*[A-Za-z_]\w*)(?:\(\)|\[[^\]]*\]?)?", re.ASCII)
_CHAINED = re.compile(r"`\.([A-Za-z_]\w*)\([^`]*\)`", re.ASCII)
_VARIABLE = re.compile(r"\$[A-Z0-9_]+")
_MOST_PATHS = 8
_JOINED = re.compile(r"\s*(?:[,/]|,? ?(?:and|or))\s*")
_BARE = re.compile(
    r"(?<![\w./$<{@#=\\-])(?:[A-Za-z][a-z0-9]++(?:[A-Z][a-z0-9]++|_[a-z0-9]++)++|[A-Z]++(?:_[A-Z0-9]++)++)"
    r"(?![\w/=(-]|\.\w)",
    re.ASCII,
)
_STRING = re.compile(r""""[^"\n]*+"|'[^'\n]*+'""")
_BOUND = re.compile(
    r"\b(?:def|class|function|const|let|var) (\w+)|(?<!\w)(\w++) :?= "
    r"|\b(?:func(?: \([^)\n]{0,80}\))?|fn|fun) (\w++)[^\n]{0,200}\{\r?$",
    re.MULTILINE,
)
_KEY = re.compile(r"""(?<![^\s"'{])([A-Za-z_]\w*+)["']? ?[:=]""", re.ASCII)
_SETTINGS = frozenset({"json", "jsonc", "yaml", "yml", "toml", "ini"})
_DRAWINGS = frozenset({"", "text", "txt", "tree", "mermaid"})
# These hold output, prose or the code of another time.
_NOT_CODE = frozenset({"diff", "patch", "markdown", "md", "log", "sql"})


def member_claim(path: Claim) -> Claim | None:
    """The symbol in `path::name`, which shares the path's mark."""
    found = path.kind == "path" and _MEMBER.fullmatch(path.source.text, path.name_end, path.end)
    if not found:
        return None
    name = found[1].replace("::", ".")
    return Claim(
        "symbol", name, path.start, found.end(1), path.end, path.form, path.source, path.block, path.spot
    )


def placed_claims(document: Document) -> Iterator[tuple[Claim, list[Claim]]]:
    """Each symbol with the files that the text may put it in, whatever the layout.

    Those are the paths of its sentence, table row or line of a tree. A name that opens an item with no path
    is put in the file that introduces the list.
    """
    claims = claims_of(document)
    paths: dict[Block | None, list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.kind == "path" and "." in claim.name.rpartition("/")[2] and not member_claim(claim):
            paths[claim.block].append(claim)
    if not paths:
        return
    spans = {claim.start for claim in claims if claim.kind == "symbol"}
    starts = {block: [path.start for path in its] for block, its in paths.items()}
    for claim in (*claims, *embedded_claims(document)):
        if claim.kind != "symbol" or not (block := claim.block):
            continue
        first, last = _statement(document, claim, block)
        low, high = (bisect_left(starts.get(block, ()), at) for at in (first, last))
        near = [path for path in paths[block][low:high][:_MOST_PATHS] if path.start not in spans]
        if low == high and block.kind in ("item", "row") and claim.start - block.start <= len("| **`"):
            above = (each for each in (block.lead, *block.headings[-1:]) if each and paths.get(each))
            near = paths[introduction][:_MOST_PATHS] if (introduction := next(above, None)) else []
        if near:
            yield claim, near


def _statement(document: Document, claim: Claim, block: Block) -> tuple[int, int]:
    if block.kind == "fence":
        return document.line_span(document.line_of(claim.start))
    if block.kind != "paragraph":
        return block.start, block.end
    before, after = claim.source.around(block, claim.start, claim.end)
    return claim.start - len(before), claim.end + len(after)


@once_per_document
def embedded_claims(document: Document) -> list[Claim]:
    """These have, but for `.name()`, no spot: a mark would land inside code, or on a plain word."""
    return list(_embedded(document))


def _embedded(document: Document) -> Iterator[Claim]:
    claims = claims_of(document)
    source = claims[0].source if claims else Source(document)
    whole = {claim.spot.at: claim for claim in claims if claim.kind == "symbol" and claim.spot}
    for block in document.blocks:
        if block.kind == "fence":
            language = block.info.partition(" ")[0].lower()
            if language in _SETTINGS:
                yield from _keys(source, block)
            elif language not in _NOT_CODE:
                has_locals = language not in _DRAWINGS
                yield from _in_code(source, block, block.start, block.end, has_locals=has_locals)
            continue
        if block.kind != "html":
            yield from _in_prose(source, block)
        last: tuple[int, Claim] | None = None
        for inline in block.inlines:
            if inline.kind != "code":
                continue
            if inline.end in whole and not _VARIABLE.fullmatch(whole[inline.end].name):
                last = inline.end, whole[inline.end]
                yield from _in_code(source, block, last[1].name_end, last[1].end, has_locals=True)
            elif chained := _CHAINED.fullmatch(source.text, inline.start, inline.end):
                is_listed = last and _JOINED.fullmatch(source.text, last[0], inline.start)
                owner = last[1].name.rpartition(".")[0] if last and is_listed else ""
                name, spot = f"{owner or '_'}.{chained[1]}", Spot(inline.end, "prose")
                claim = Claim(
                    "symbol",
                    name,
                    inline.start + 1,
                    chained.end(1),
                    inline.end - 1,
                    "code",
                    source,
                    block,
                    spot,
                )
                last = inline.end, claim
                yield claim
            else:
                yield from _in_code(source, block, inline.start, inline.end)


def _keys(source: Source, block: Block) -> Iterator[Claim]:
    for match in _KEY.finditer(source.text, block.start, block.end):
        if is_compound(match[1]):
            yield Claim("symbol", match[1], *match.span(1), match.end(1), "fence", source, block, None)


def _in_prose(source: Source, block: Block) -> Iterator[Claim]:
    inlines = iter(block.inlines)
    inline = next(inlines, None)
    for match in _BARE.finditer(source.text, block.start, block.end):
        start, end = match.span()
        while inline and inline.end <= start:
            inline = next(inlines, None)
        if not inline or start < inline.start:
            yield Claim("symbol", match[0], start, end, end, "bare", source, block, None)


def _in_code(
    source: Source, block: Block, start: int, end: int, *, has_locals: bool = False
) -> Iterator[Claim]:
    """Calls, types and constants, each once. What a sample defines for itself is no claim."""
    code = _STRING.sub(lambda string: " " * len(string[0]), source.text[start:end])
    is_sample = block.kind == "fence"
    seen = {bound[1] or bound[2] or bound[3] for bound in _BOUND.finditer(code)} if is_sample else set()
    for match in _NAME.finditer(code):
        word = match[1]
        is_named = not has_locals or word[0].isupper() or code.startswith("(", match.end())
        if is_named and word not in seen and is_compound(word):
            seen.add(word)
            first, last = start + match.start(), start + match.end()
            yield Claim(
                "symbol", match[0].replace("::", "."), first, last, last, "fence", source, block, None
            )
