"""Claims in running text: code spans, links and bare words."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from urllib.parse import unquote

from mce.memory.claims.claim import Claim, Spot
from mce.memory.claims.tokens import MAX_LENGTH, calls_in, paths_in, read_path, read_symbol
from mce.memory.claims.wording import Source
from mce.text.markdown import Block, Inline

_TARGET = re.compile(r"(?:mdc:)?([^#?]*)")  # Cursor's rules link to files with `mdc:`.
_ONE_SPACED_PATH = re.compile(r"(?:[A-Za-z]:\\|[\w.-]*/)[^.]* [^.]*\.\w+")
_DEFINITION = re.compile(r"^ {0,3}\[[^\]^\n]{1,200}\]:[ \t]++<?([^\s#?>:]++)(?!:)", re.MULTILINE)
_BETWEEN_TAGS = re.compile(
    r"<!--.*?(?:-->|\Z)|(?<![\w/])<[^<>]*+>|</\w++>|((?:[^<]|(?<=[\w/])<(?![/!]))++)", re.DOTALL
)
_CLOSERS = re.compile(r"[\"'”’](?!\w)")


def prose_claims(source: Source, block: Block) -> Iterator[Claim]:
    """The claims of a heading, paragraph, list item or table row."""
    at = block.start
    for inline in block.inlines:
        if inline.start < at:
            continue  # Inside a link, whose target is the claim, or struck out.
        yield from bare_claims(source, block, at, inline.start)
        if inline.kind == "code":
            yield from _code_claims(source, block, inline)
        elif inline.kind == "link":
            yield from _link_claims(source, block, inline)
        at = inline.end
    yield from bare_claims(source, block, at, block.end)


def bare_claims(source: Source, block: Block | None, start: int, end: int) -> Iterator[Claim]:
    """Paths, `@` imports and calls with no markup around them."""
    text = source.text
    if end - start > 2:
        for reading in chain(paths_in(text, start, end), calls_in(text, start, end)):
            closers = _CLOSERS.match(text, reading.stop, end)
            at = closers.end() if closers and block else reading.stop
            yield Claim(*reading, "bare", source, block, Spot(at, "prose" if block else "scalar"))


def html_claims(source: Source, block: Block) -> Iterator[Claim]:
    """The paths in text that tags such as `<rules>` enclose. A comment claims nothing."""
    for match in _BETWEEN_TAGS.finditer(source.text, block.start, block.end):
        if match[1]:
            for reading in paths_in(source.text, *match.span()):
                yield Claim(*reading, "bare", source, block, None)


def definition_claims(source: Source, start: int, blocks: Sequence[Block]) -> Iterator[Claim]:
    """The targets of `[label]: path`, which the parser leaves between the blocks. A mark would break one."""
    text = source.text
    starts, ends = [start, *(block.end for block in blocks)], [*(block.start for block in blocks), len(text)]
    for gap in zip(starts, ends, strict=True):
        for match in _DEFINITION.finditer(text, *gap):
            if reading := read_path(text, *match.span(1)):
                yield Claim(*reading, "link", source, None, None)


def _code_claims(source: Source, block: Block, inline: Inline) -> Iterator[Claim]:
    text, code = source.text, inline.value.strip()
    start = text.find(code, inline.start, inline.end)
    spot = Spot(inline.end, "prose")
    if start < 0:  # It runs over the end of a line, perhaps from a stray backtick.
        yield from (
            Claim(*each, "code", source, block, spot) for each in paths_in(text, inline.start, inline.end)
        )
    if start < 0 or not code:
        return
    end = start + len(code)
    is_one = " " not in code or _ONE_SPACED_PATH.fullmatch(code, 0, MAX_LENGTH)
    whole = read_path(text, start, end) if is_one else None
    symbol = read_symbol(text, start, end)
    readings = [each for each in (whole, symbol) if each]
    if not readings and (" " in code or ("=" in code and "://" not in code)):
        readings += paths_in(text, start, end)
    for reading in readings:
        yield Claim(*reading, "code", source, block, spot)


def _link_claims(source: Source, block: Block, inline: Inline) -> Iterator[Claim]:
    text, target = source.text, _TARGET.findall(inline.value)[0]
    opening = text.rfind("](", inline.start, inline.end)
    start = text.find(target, opening, inline.end) if target and opening >= 0 else -1
    name = unquote(target)
    if start >= 0 and (reading := read_path(name, 0, len(name), sure=True)):
        if reading.end < len(name) and not name[reading.end + 1 : reading.end + 2].isdigit():
            return  # A scheme, as in `mailto:name`.
        end = start + len(target) - (len(name) - reading.end)
        stop = min(start + len(inline.value.removeprefix("mdc:")), inline.end)
        yield Claim(
            "path",
            reading.name,
            start,
            end,
            stop,
            "link",
            source,
            block,
            Spot(inline.end, "prose"),
            inline.start,
        )
