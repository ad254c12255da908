"""Frontmatter as hosts and people write it: read with the position of each value, and never re-serialised."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mce.decoding import MAX_NESTING

_BLOCK = re.compile(
    r"\ufeff?(?:[ \t]*\r?\n)*---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*\r?(?:\n|\Z)", re.S | re.M
)
_KEY_LINE = re.compile(r"([ \t]*)([\w.-]+)[ \t]*:(?:[ \t]+(.*?))?\r?$")
_ITEM_LINE = re.compile(r"[ \t]*- +(.*?)\r?$")
_LONE_CR = re.compile(r"\r(?!\n)")
# In these values ` #` starts no comment, whatever YAML says: "Fix for issue #41".
_PROSE_KEYS = frozenset({"name", "description", "title", "task", "subject", "summary", "decisions"})

Keys = tuple[str | int, ...]


class Field(NamedTuple):
    """One scalar. `keys` leads to it, in lower case and without `metadata`; a list adds a position."""

    keys: Keys
    value: str
    start: int
    end: int
    in_flow: bool = False
    """It stands inside `[...]` or `{...}`."""


@dataclass
class Frontmatter:
    fields: list[Field] = field(default_factory=list)
    end: int = 0
    """Where the body starts."""
    closing: int | None = None
    """Where the last block's closing `---` starts."""
    problem: tuple[int, str] | None = None
    """The position and cause of invalid YAML, whose keys were then read line by line."""

    def under(self, *keys: str) -> list[Field]:
        """The scalars at or below these top-level keys."""
        return [item for item in self.fields if item.keys[0] in keys and item.value]

    def get(self, *keys: str) -> str:
        """The first of these keys that has a plain value."""
        for key in keys:
            wanted = (key,)
            for item in reversed(self.fields):
                if item.keys == wanted and item.value:
                    return item.value
        return ""


def plain(text: str) -> str:
    """`text` with ordinary spaces and line ends in place of their stand-ins, each at the same position."""
    return _LONE_CR.sub("\n", text).replace("\xa0", " ")


def read_frontmatter(text: str) -> Frontmatter:
    """Read the leading blocks of `text` as one. A block is frontmatter only if it holds keys."""
    text = plain(text)
    front = Frontmatter(end=int(text.startswith("\ufeff")))
    while (block := _BLOCK.match(text, front.end)) and _opens_with_key(block[1]):
        import yaml  # Most instruction files have no frontmatter.

        try:
            fields = list(_parse(block[1], block.start(1)))
        except yaml.YAMLError as error:
            if front.closing is not None and not _only_keys(block[1]):
                break
            line = getattr(getattr(error, "problem_mark", None), "line", 0)
            offset = sum(len(row) + 1 for row in block[1].split("\n")[:line])
            cause = getattr(error, "problem", None) or str(error).split("\n")[0]
            front.problem = front.problem or (block.start(1) + offset, cause)
            fields = list(_recover(block[1], block.start(1)))
        front.fields += [_finish(item, text) for item in fields]
        front.closing, front.end = block.end(1), block.end()
    return front


def _content_lines(block: str) -> list[str]:
    return [line for line in block.split("\n") if line.strip() and not line.lstrip().startswith("#")]


def _opens_with_key(block: str) -> bool:
    return any(_KEY_LINE.match(line) for line in _content_lines(block)[:1])


def _only_keys(block: str) -> bool:
    return all(_KEY_LINE.match(line) or _ITEM_LINE.match(line) for line in _content_lines(block))


@dataclass
class _Level:
    """An open mapping (`key` is None while the next scalar is a key) or list (`key` counts its items)."""

    key: str | int | None
    in_flow: bool


def _parse(block: str, base: int) -> Iterator[Field]:
    """Walk YAML's events. Nothing is constructed, so aliases are not expanded and dates stay text."""
    starts = [base, *(base + match.end() for match in re.finditer("\r\n|[\n\r\x85\u2028\u2029]", block))]
    levels: list[_Level] = []
    event: Any
    import yaml

    for event in yaml.parse(block, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            if len(levels) == MAX_NESTING:
                raise yaml.YAMLError(f"nested more than {MAX_NESTING} levels deep")
            first = 0 if isinstance(event, yaml.SequenceStartEvent) else None
            levels.append(_Level(first, bool(event.flow_style)))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            levels.pop()
        elif not isinstance(event, yaml.NodeEvent):
            continue
        if not levels:
            continue
        level, value = levels[-1], getattr(event, "value", None)
        if level.key is None:
            level.key = value or ""
            continue
        if value is not None:
            start, end = (starts[mark.line] + mark.column for mark in (event.start_mark, event.end_mark))
            yield Field(tuple(each.key or 0 for each in levels), value, start, end, level.in_flow)
        level.key = level.key + 1 if isinstance(level.key, int) else None


def _recover(block: str, base: int) -> Iterator[Field]:
    parent, count = "", 0
    for line in block.split("\n"):
        if pair := _KEY_LINE.match(line):
            keys: Keys = (parent, pair[2]) if pair[1] and parent else (pair[2],)
            if not pair[3] or not pair[1]:
                parent, count = pair[2], 0
            if pair[3]:
                yield _recovered(keys, pair[3], base + pair.start(3))
        elif (item := _ITEM_LINE.match(line)) and parent:
            yield _recovered((parent, count), item[1], base + item.start(1))
            count += 1
        base += len(line) + 1


def _recovered(keys: Keys, written: str, start: int) -> Field:
    written = written.rstrip()
    quoted = len(written) > 1 and written[0] == written[-1] and written[0] in "\"'"
    return Field(keys, written[1:-1] if quoted else written, start, start + len(written))


def _finish(item: Field, text: str) -> Field:
    keys = tuple(key.lower().replace("-", "_") if isinstance(key, str) else key for key in item.keys)
    if keys[0] == "metadata" and len(keys) > 1:
        keys = keys[1:]
    if keys[0] in _PROSE_KEYS and not item.in_flow and text[item.start : item.end] == item.value:
        rest = text[item.end : text.index("\n", item.end)].rstrip()
        return Field(keys, (item.value + rest).strip(), item.start, item.end + len(rest))
    return Field(keys, item.value.strip(), item.start, item.end, item.in_flow)
