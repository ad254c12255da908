"""What to show of a definition: the parts that a line describes, and does not already give as they are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mce.audit.evidence.clue import BACKGROUND, DIFFERS, HELPS, SETTLES, some_of
from mce.checks.declared.settings import SECRET_NAME
from mce.graph.facts import VALUE_KINDS
from mce.graph.reader import Definition, Source
from mce.memory.claims.signatures import parameters_in
from mce.text.markup import one_line

_WORD = re.compile(r"\w+")
_ARGUMENTS = re.compile(r"(?:\[[^\]\n]*+\]|<[^(\n]*>)?\(")
_END_OF_CODE = re.compile(r"`|//|\s#|\{\s|\s—|$", re.MULTILINE)
_OF_THE_HEAD = re.compile(r"→|->|\b(?:returns?|takes|accepts|arguments?|parameters?)\b", re.IGNORECASE)
_MEMBER = re.compile(r"(?m)^\s++(?:(?:pub|public|readonly) )*+(\w++)")
_SHORT_BODY = 240
_SHORT_TYPE = 110
_LONGEST = 220
_LONGEST_UNASKED_VALUE = 60


class Said(NamedTuple):
    """What a statement says of a name."""

    text: str
    after: str
    """What follows the name."""
    is_declared: bool
    is_described: bool
    """The statement is prose, and the name is its first."""


class Told(NamedTuple):
    parts: list[tuple[str, float]]
    """What to show after the name, each with its worth."""
    relies_on: str = "symbol"
    """The sort of anchor: all of the definition, its `signature`, or only its `name`."""


def tell(source: Source, definition: Definition, said: Said) -> Told:
    if definition.is_function:
        return _of_function(definition, said)
    if definition.kind in VALUE_KINDS:
        return _of_value(definition, said)
    return _of_type(source, definition, said)


def _of_function(definition: Definition, said: Said) -> Told:
    flat = _after_name(_flat(definition), definition.name)
    head = _after_name(definition.signature, definition.name)
    if head.endswith("(") and (read := parameters_in(flat, len(head))):  # Its lines were cut.
        head = flat[: read[1]]
    written = _written_head(said)
    if written:
        worth = _misfit(written, head, is_whole=said.is_declared)
    else:
        worth = SETTLES if _OF_THE_HEAD.search(said.after) else HELPS if said.is_described else BACKGROUND
    parts = [(one_line(head, _LONGEST), worth)]
    is_short = len(flat) <= _SHORT_BODY
    if said.is_described and is_short and not flat.startswith(head):  # The head has a comment in it.
        parts = [(one_line(flat), max(worth, SETTLES))]
    elif said.is_described and is_short and (body := flat.removeprefix(head).strip()):
        parts.append((one_line(body), SETTLES if worth < DIFFERS else HELPS))
    if said.is_described and (is_short or not written):
        return Told(parts)
    return Told(parts, "signature" if worth >= SETTLES or written else "name")


def _written_head(said: Said) -> str:
    """The parameters and result that the line gives. `total()` is only a way to write a name."""
    opening = _ARGUMENTS.match(said.after)
    if not (opening and (read := parameters_in(said.after, opening.end()))):
        return ""
    end = _END_OF_CODE.search(said.after, read[1])
    written = said.after[: end.start() if end else None]
    return written if said.is_declared or _WORD.search(written) else ""


def _misfit(written: str, head: str, *, is_whole: bool) -> float:
    """0 if the two are the same. A line may also give the parameters' names alone."""
    given, real = _WORD.findall(written), _WORD.findall(head)
    if given == real:
        return 0
    is_abridged = not is_whole and set(given) <= set(real) and written.count(",") == head.count(",")
    return BACKGROUND if is_abridged else DIFFERS


def _of_value(definition: Definition, said: Said) -> Told:
    value = definition.value
    if not value or (SECRET_NAME.search(definition.name) and re.search("[\"'`]", value)):
        head = _after_name(definition.signature, definition.name)
        is_said = set(_WORD.findall(head)) <= set(_WORD.findall(said.text))
        return Told([(one_line(head, _LONGEST), 0 if is_said else BACKGROUND)], "name")
    bare = re.escape(value.strip("\"'"))
    if re.search(rf"(?<![\w./-]){bare}(?![./-]?\w)", said.text):
        return Told([])
    if said.is_described or re.search(r"""\d|["=]|\(`|\bis\b|default""", said.after):
        return Told([(f"= {one_line(value, _LONGEST)}", SETTLES)])
    return Told([(f"= {one_line(value, _LONGEST_UNASKED_VALUE)}", BACKGROUND)], "name")


def _of_type(source: Source, definition: Definition, said: Said) -> Told:
    span = range(definition.line, definition.end_line + 1)
    members = [each for each in source.definitions if each.owner == definition.name and each.line in span]
    body = definition.body.decode(errors="replace")
    names = list(dict.fromkeys([each.name for each in members] or _MEMBER.findall(body)))
    own = re.split(r"\n\}|\n(?=\w)", said.after)[0] if said.is_declared else said.text
    words = set(_WORD.findall(own))
    unsaid = [name for name in names if name not in words and not name.startswith("_")]
    listed = len(words.intersection(names))
    if listed and listed * 2 >= len(unsaid) and (listed > 1 or not unsaid):
        parts = [(f"has {', '.join(other)}", DIFFERS)] if (other := list(_retyped(members, own))) else []
        if said.is_declared and (lost := [name for name in _MEMBER.findall(own) if name not in body]):
            parts.append((f"has no {some_of(lost)}", DIFFERS))
        return Told([*parts, (f"also has {some_of(unsaid)}", SETTLES if unsaid else 0)])
    flat = _after_name(_flat(definition), definition.name)
    told = flat if len(flat) <= _SHORT_TYPE or not unsaid else f"has {some_of(unsaid)}"
    worth = HELPS if said.is_described else BACKGROUND
    return Told([(one_line(told, _LONGEST), worth)], "name")


def _retyped(members: list[Definition], said: str) -> Iterator[str]:
    """The fields that the text gives with a type, and another one than they have."""
    for member in members:
        given = re.search(rf"(?<![\w.]){re.escape(member.name)}\??:? ++([\w*\[(][^`\n;#]*+)", said)
        if member.is_function or not given:
            continue
        real = _after_name(re.split("[`=]", _flat(member))[0], member.name).strip("?:,; ")
        if not set(_WORD.findall(real)) <= set(_WORD.findall(given[1].partition("//")[0])):
            yield one_line(f"`{member.name} {real}`", _SHORT_TYPE)


def _flat(definition: Definition) -> str:
    return " ".join(definition.body.decode(errors="replace").split())


def _after_name(code: str, name: str) -> str:
    found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", code)
    return code[found.end() :].strip() if found else code
