"""Calls of a project's scripts, targets and tasks, in code spans and shell blocks."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from mce.memory.claims import claims_of
from mce.memory.claims.claim import Claim, Form, Spot
from mce.memory.claims.runners import RUNNERS, Request, read_requests
from mce.memory.claims.wording import Source
from mce.memory.document import Document
from mce.text.markdown import Block
from mce.text.shell import SHELL_LANGUAGES, is_continued, simple_commands, without_comment

MAX_LINE = 1000

_SHELLS = SHELL_LANGUAGES | {"cmd"}
_PLAIN = frozenset({"", "text", "txt", "plain", "plaintext"})
_RUNNER = re.compile(rf"\b(?:{'|'.join(RUNNERS)}) ")
_LINE = re.compile(r"[^\r\n]+")
_PRELUDE = re.compile(r"[$>%❯]|\w+=.*|sudo|time|env|corepack|bundle|exec|uv|poetry|run")
_ELSEWHERE = re.compile(r"\bgit clone |\b(?:npm|pnpm|yarn|bun) (?:create|init)\b|\bnpx create-|^\W*ssh ")


class Call(NamedTuple):
    claim: Claim
    request: Request
    visited: tuple[str, ...]
    """Where earlier lines went with `cd`. Writers disagree on whether that lasts, so it is only a hint."""


def calls_of(document: Document) -> list[Call]:
    """Every call of a document, in order."""
    if not any(f"{runner} " in document.text for runner in RUNNERS) or not _RUNNER.search(document.text):
        return []
    source = Source(document)
    calls = [
        call
        for block in document.blocks
        if block.kind != "html" and _RUNNER.search(source.text, block.start, block.end)
        for call in (_in_fence if block.kind == "fence" else _in_prose)(source, block)
    ]
    # A mark shared with a path would be put on by one check and taken off by the other.
    taken = {claim.spot for claim in claims_of(document)} if calls else set()
    for call in calls:
        if call.claim.spot in taken:
            call.claim.spot = None
    return calls


def _in_prose(source: Source, block: Block) -> Iterator[Call]:
    at = block.start
    for inline in block.inlines:
        if inline.start >= at and inline.kind == "code":
            code = inline.value.strip()
            if (start := source.text.find(code, inline.start, inline.end)) >= 0:
                yield from _in_line(source, block, start, start + len(code), Spot(inline.end, "prose"), [])
        at = max(at, inline.end)


def _in_fence(source: Source, block: Block) -> Iterator[Call]:
    language = block.info.partition(" ")[0].lower()
    if language not in _SHELLS and language not in _PLAIN:
        return
    visited: list[str] = []
    in_string = continued = False
    for line in _LINE.finditer(source.text, block.start, block.end):
        code = without_comment(line[0]).rstrip()
        if "<<" in code or _ELSEWHERE.search(code):
            return  # What follows is a document, or is run in another project.
        is_argument = in_string or continued
        in_string ^= bool(code.count('"') % 2)
        continued = is_continued(code)
        if not is_argument:
            end = line.start() + len(line[0].rstrip())
            spot = None if continued or in_string else Spot(end, "command")
            yield from _in_line(source, block, line.start(), end, spot, visited)


def _in_line(
    source: Source, block: Block, start: int, end: int, spot: Spot | None, visited: list[str]
) -> Iterator[Call]:
    if end - start > MAX_LINE:
        return
    folder = None
    for words in _commands(source.text, start, end):
        texts = [word[0].strip("\"'") for word in words]
        if texts[0] in ("cd", "pushd") and len(texts) > 1:
            folder = f"{folder}/{texts[1]}" if folder else texts[1]
            if texts[1] not in visited and len(visited) < 20:
                visited.append(texts[1])
        for index, request in read_requests(texts):
            first, last = words[0].start(), words[index].end()
            form: Form = "fence" if block.kind == "fence" else "code"
            claim = Claim("command", request.name, first, last, last, form, source, block, spot)
            if folder:
                request = request._replace(folder=f"{folder}/{request.folder or '.'}")
            yield Call(claim, request, tuple(visited))


def _commands(text: str, start: int, end: int) -> Iterator[list[re.Match[str]]]:
    """The words of each command on a line, without its prompt, variables and wrappers."""
    for command in simple_commands(text, start, end):
        if words := list(dropwhile(lambda word: _PRELUDE.fullmatch(word[0]), command)):
            yield words
