"""Symbols that stand among other things: in sample code, in a longer code span, or after a path."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mce.memory.claims import claims_of
from mce.memory.claims.claim import Claim, Spot
from mce.memory.claims.tokens import is_compound
from mce.memory.claims.wording import Source
from mce.memory.document import Document
from mce.text.markdown import Block

_NAME = re.compile(
    r"(?:(?<![\w./$<{@\\-])|(?<=\)/))"
    r"(?:[A-Za-z_]\w*+(?:\.|::)){0,20}+([A-Za-z_]\w*+)(?![\w/-]|\.\w)",
    re.ASCII,
)
_MEMBER = re.compile(r"(?:::?|#)((?:\w+(?:::|\.))*[A-Za-z_]\w*)(?:\(\)|\[[^\]]*\]?)?", re.ASCII)
_CHAINED = re.compile(r"`\.([A-Za-z_]\w*)\([^`]*\)`", re.ASCII)
_PLACED = re.compile(r"`\s+(?:(?:is|lives|is defined|is implemented|defined)\s+)?in\s+`")
_JOINED = re.compile(r"\s*(?:[,/]|,? ?(?:and|or))\s*")
_BARE = re.compile(
    r"(?<![\w./$<{@#=\\-])[A-Za-z][a-z0-9]++(?:[A-Z][a-z0-9]++|_[a-z0-9]++)++(?![\w/=(-]|\.\w)", re.ASCII
)
_STRING = re.compile(r""""[^"\n]*+"|'[^'\n]*+'""")
_BOUND = re.compile(
    r"\b(?:def|class|function|const|let|var) (\w+)|(?<!\w)(\w++) :?= "
    r"|\b(?:func(?: \([^)\n]{0,80}\))?|fn|fun) (\w++)[^\n]{0,200}\{\r?$",
    re.MULTILINE,
)
# These hold data, output or the code of another time.
_NOT_CODE = frozenset(
    {"diff", "patch", "json", "jsonc", "yaml", "yml", "toml", "markdown", "md", "log", "sql"}
)


def member_claim(path: Claim) -> Claim | None:
    """The symbol in `path::name`, which shares the path's mark."""
    found = path.kind == "path" and _MEMBER.fullmatch(path.source.text, path.name_end, path.end)
    if not found:
        return None
    name = found[1].replace("::", ".")
    return Claim(
        "symbol", name, path.start, found.end(1), path.end, path.form, path.source, path.block, path.spot
    )


def placed_claims(document: Document) -> Iterator[tuple[Claim, Claim]]:
    """Each symbol with the file that the prose puts it in: "`name()` is in `path`"."""
    for symbol, path in pairwise(claims_of(document)):
        is_pair = (symbol.kind, path.kind) == ("symbol", "path")
        if is_pair and _PLACED.fullmatch(document.text, symbol.end, path.start):
            yield symbol, path


def embedded_claims(document: Document) -> Iterator[Claim]:
    """These have, but for `.name()`, no spot: a mark would land inside code, or on a plain word."""
    claims = claims_of(document)
    source = claims[0].source if claims else Source(document)
    whole = {claim.spot.at: claim for claim in claims if claim.kind == "symbol" and claim.spot}
    for block in document.blocks:
        if block.kind == "fence":
            if block.info.partition(" ")[0] not in _NOT_CODE:
                yield from _in_code(source, block, block.start, block.end, has_locals=True)
            continue
        if block.kind != "html":
            yield from _in_prose(source, block)
        last: tuple[int, Claim] | None = None
        for inline in block.inlines:
            if inline.kind != "code":
                continue
            if inline.end in whole:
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
