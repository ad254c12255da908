"""Claims in fenced blocks: directory trees, commands, and paths in comments."""

import re
from collections.abc import Iterator

from mce.memory.claims.claim import Claim, Spot
from mce.memory.claims.tokens import paths_in, read_path
from mce.memory.claims.wording import Source
from mce.text.markdown import Block
from mce.text.shell import SHELL_LANGUAGES, is_continued, without_comment

_PLAIN = frozenset({"", "text", "txt", "plain", "plaintext", "tree"})
_DRAWN_OTHERWISE = frozenset({"sql", "lua", "haskell", "diff", "patch", "mermaid"})
_IMPORT = re.compile(
    r"""\b(?:from |import[ (]|require\()["'](@/[^"'\s]++)|\b(?:from|import) (\w++(?:\.\w++)++)"""
)
_LINE = re.compile(r"[^\r\n]+")
_BRANCH = re.compile(r"[├└┣┗][─━]|[|`+\\]-- ")
_ENTRY = re.compile(r"((?:[\s│┃|>]|[├└┣┗][─━]*+|[`+\\]?--+ )*+)([^\s│]+)(.*)")
_REMARK = re.compile(r"\s*$|\s{2}|\s+(?:[#(←→—–-]|//|<-)")
_LABEL = re.compile(r"[A-Z][a-z]+ [A-Za-z]")  # "Storage layer" heads a group, and is no folder.
_COMMENT_LINE = re.compile(r"\s*(?://|#|--) ")
# A word after these is made or removed by the command, or belongs to another machine or revision.
_NOT_READ = re.compile(
    r"(?:^|[\s(])(?:mkdir|touch|rm|mv|cp|tee|echo|printf|curl|wget|ssh|scp|git|gh|New-Item|Remove-Item)\s|>"
)
_OUTPUT_OPTION = re.compile(r"\s(?:-o|--out[\w-]*)[\s=]+[\"']?$")


def fence_claims(source: Source, block: Block) -> Iterator[Claim]:
    """The claims of a code block. Sample code claims only its imports and the paths in its comments."""
    text = source.text
    language = block.info.partition(" ")[0]
    lines = list(_LINE.finditer(text, block.start, block.end))
    is_tree = bool(_BRANCH.search(text, block.start, block.end))
    if language in _PLAIN or (is_tree and language not in _DRAWN_OTHERWISE):
        yield from _listing(source, block, lines)
    elif language in SHELL_LANGUAGES:
        yield from _commands(source, block, lines)
    else:
        yield from _comments(source, block, lines)
        yield from _imports(source, block)


def _imports(source: Source, block: Block) -> Iterator[Claim]:
    """The modules that sample code imports by an alias or a dotted name. A relative one could be anywhere."""
    for match in _IMPORT.finditer(source.text, block.start, block.end):
        if reading := read_path(source.text, *match.span(match.lastindex or 0)):
            yield Claim(*reading, "fence", source, block, None)


def _comments(source: Source, block: Block, lines: list[re.Match[str]]) -> Iterator[Claim]:
    for line in lines:
        if opening := _COMMENT_LINE.match(source.text, *line.span()):
            for reading in paths_in(source.text, opening.end(), line.end()):
                if "/" in reading.name.rstrip("/"):
                    yield Claim(*reading, "fence", source, block, Spot(reading.stop, "prose"))


def _listing(source: Source, block: Block, lines: list[re.Match[str]]) -> Iterator[Claim]:
    """A tree or list of files, each under the nearest line that is less indented. The rest are commands."""
    text = source.text
    is_drawn = bool(_BRANCH.search(text, block.start, block.end))
    margin = block.start - text.rfind("\n", 0, block.start) - 1
    parents: list[tuple[int, Claim | None]] = []
    others = []
    remark_column = None
    for line in lines:
        entry = _ENTRY.match(text, *line.span())
        if not entry:
            continue
        depth = len(entry[1]) + (margin if line.start() == block.start else 0)
        on_branch = bool(_BRANCH.search(entry[1]))
        if not on_branch and remark_column is not None and depth > remark_column:
            continue  # The remark on the entry above goes on here.
        remark_column = depth + len(entry[2]) if on_branch and entry[3].strip() else None
        while parents and parents[-1][0] >= depth:
            parents.pop()
        is_root = is_drawn and not entry[3].strip() and entry[2].islower()
        reading = read_path(text, *entry.span(2), sure=on_branch or is_root)
        is_listed = reading and (on_branch or (_REMARK.match(entry[3]) and not entry[2].startswith("./")))
        if _LABEL.match(text, entry.start(2)):
            is_listed = False
        parent = parents[-1][1] if parents else None
        if parent and not (on_branch or parent.name.endswith("/")):
            parent = None
        claim = None
        if reading and is_listed:
            spot = Spot(reading.stop, "prose") if is_drawn or parent else _line_end(line)
            claim = Claim(*reading, "tree", source, block, spot, parent=parent)
            if parent:
                claim.name = f"{parent.name.rstrip('/')}/{claim.name}"
            if len(claim.name) < 1000:
                yield claim
            else:
                claim = None
        elif not is_drawn:
            others.append(line)
        parents.append((depth, claim))
    yield from _commands(source, block, others)


def _commands(source: Source, block: Block, lines: list[re.Match[str]]) -> Iterator[Claim]:
    text = source.text
    in_string = False
    for line in lines:
        if not in_string and _COMMENT_LINE.match(line[0]):
            yield from _comments(source, block, [line])
            continue
        code = without_comment(line[0])
        was_in_string, in_string = in_string, in_string != bool((code.count('"') + code.count("'")) % 2)
        if not was_in_string:
            made = _NOT_READ.search(code)
            spot = None if in_string or "<<" in code else _line_end(line)
            for reading in paths_in(text, line.start(), line.start() + (made.start() if made else len(code))):
                if not _OUTPUT_OPTION.search(text, max(line.start(), reading.start - 30), reading.start):
                    yield Claim(*reading, "fence", source, block, spot)
            remark = paths_in(text, line.start() + len(code), line.end())
            yield from (Claim(*each, "fence", source, block, spot) for each in remark if "/" in each.name)
        if "<<" in code:
            return  # What follows is a document, not commands.


def _line_end(line: re.Match[str]) -> Spot | None:
    """A comment can end a command, unless the next line continues it."""
    code = line[0].rstrip()
    return None if is_continued(code) else Spot(line.start() + len(code), "command")
