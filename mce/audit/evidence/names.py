"""Names from the code: the present definition of each, as far as the line does not already give it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mce.audit.evidence.clue import (
    BACKGROUND,
    DIFFERS,
    HELPS,
    SETTLES,
    Anchor,
    Clue,
    quote_anchor,
    shown,
    some_of,
)
from mce.audit.evidence.concordance import Concordance
from mce.audit.evidence.scene import ANYWHERE, IN_PACKAGE, Scene
from mce.checks.declared.settings import SECRET_NAME
from mce.evidence.code import Code
from mce.evidence.words import is_only_used
from mce.graph.facts import VALUE_KINDS
from mce.graph.reader import Definition, is_source
from mce.memory.claims import claims_of
from mce.memory.claims.names import embedded_claims, member_claim
from mce.memory.claims.tokens import is_compound
from mce.memory.document import Document, once_per_document
from mce.text.markup import one_line

_WORD = re.compile(r"\w+")
_DECLARATION = re.compile(
    r"\b(?:type|class|struct|interface|enum|trait|def|fn|fun|function|func(?: \([^()\n]*+\))?) (\w++)"
)
_SPAN = re.compile(r"`[^`]*+`")
_MEMBER = re.compile(r"(?m)^\s++(?:(?:pub|public|readonly) )*+(\w++)")
_MOST_FILES_READ = 300
_MOST_FILES_PARSED = 8
_FEWEST_WORDS_TO_DESCRIBE = 6
_SHORT_BODY = 260
_LONGEST_HEAD = 220


class _Mention(NamedTuple):
    start: int
    end: int
    """Where the name itself ends, before any arguments."""
    name: str
    owner: str = ""
    is_code: bool = False
    """It is in a code span of its own, and so is no word of prose or of a sample."""


class _Home(NamedTuple):
    path: str
    definition: Definition
    is_only: bool
    """No namesake is as close to the line."""


def of_names(scene: Scene) -> Iterator[Clue]:
    seen, subjects = set(), set()
    for mention in _mentions(scene.document):
        line = scene.document.line_of(mention.start)
        if line not in scene.statement_at or (line, mention.name) in seen:
            continue
        seen.add((line, mention.name))
        statement = scene.statement_at[line]
        if home := _home(scene, line, mention):
            yield _of_definition(scene, line, mention, home, is_subject=statement.id not in subjects)
            subjects.add(statement.id)
        elif not is_compound(mention.name):
            continue
        elif scene.workspace.shared(Concordance).holders(mention.name):
            yield Clue(line, ref=mention.name, is_found=True)
        elif not scene.workspace.shared(Code).holding({mention.name}):
            worth = DIFFERS if mention.is_code else HELPS
            yield Clue(line, f"`{mention.name}` is nowhere in the code", worth, mention.name)


@once_per_document
def _mentions(document: Document) -> list[_Mention]:
    claims = claims_of(document)
    mentions = []
    for claim in (*claims, *filter(None, map(member_claim, claims)), *embedded_claims(document)):
        if claim.kind == "symbol":
            *owners, name = claim.name.split(".")
            owner = owners[-1] if owners else ""
            mentions.append(_Mention(claim.start, claim.name_end, name, owner, claim.form == "code"))
    for block in document.blocks:
        spans = [block] if block.kind == "fence" else [each for each in block.inlines if each.kind == "code"]
        for span in spans:
            found = _DECLARATION.finditer(document.text, span.start, span.end)
            mentions += (_Mention(*each.span(1), each[1]) for each in found)
    return sorted(mentions)


def _home(scene: Scene, line: int, mention: _Mention) -> _Home | None:
    """The definition that is closest to the line. A plain word, such as `run`, must be close or a type."""
    code, name = scene.workspace.shared(Code), mention.name
    holders = filter(is_source, scene.workspace.shared(Concordance).holders(name))
    ranked = sorted(((scene.closeness(line, path), path) for path in holders), key=lambda each: -each[0])
    is_distinct = is_compound(name) or (name[0].isupper() and mention.is_code) or mention.owner[:1].isupper()
    found: list[tuple[tuple[bool, int, bool], str, Definition]] = []
    parsed = 0
    for closeness, path in ranked[:_MOST_FILES_READ]:
        if parsed == _MOST_FILES_PARSED or (closeness < IN_PACKAGE and not is_distinct):
            break
        if any(is_owned and closeness < other for (is_owned, other, _), _, _ in found):
            break
        if is_only_used(code.read(path), name.encode()):
            continue
        parsed += 1
        for each in code.parsed(path).named(name):
            is_owned = not mention.owner or mention.owner.lower() in f"{each.owner} {path}".lower()
            is_whole = not (each.is_prototype or each.kind == "field")
            if not each.is_local and (is_owned or (is_compound(name) and closeness >= ANYWHERE)):
                found.append(((is_owned, closeness, is_whole), path, each))
    if not found:
        return None
    said = set(_WORD.findall(scene.text_of(line)))
    ranks = [(rank, each.owner in said) for rank, _, each in found]
    _, path, definition = found[ranks.index(max(ranks))]
    return _Home(path, definition, ranks.count(max(ranks)) == 1)


def _of_definition(scene: Scene, line: int, mention: _Mention, home: _Home, *, is_subject: bool) -> Clue:
    """`is_subject` is set for the first definition that a statement names, which it likely describes."""
    definition, statement = home.definition, scene.statement_at[line]
    after = scene.document.text[mention.end : min(statement.span[1], mention.end + 2 * _LONGEST_HEAD)]
    prose = _WORD.findall(_SPAN.sub("", statement.text)) if statement.kind != "fence" else []
    is_described = is_subject and len(prose) >= _FEWEST_WORDS_TO_DESCRIBE
    symbol = ".".join(filter(None, (definition.owner, definition.name)))
    whole: Anchor = {"file": shown(scene.workspace, home.path), "symbol": symbol}
    if definition.is_function:
        told, worth, quote = _of_function(definition, after, is_described=is_described)
    elif definition.kind in VALUE_KINDS:
        told, worth, quote = _of_value(definition, statement.text)
    else:
        told, worth, quote = _of_type(scene, home, statement.text, is_described=is_described)
    anchor = quote_anchor(scene.workspace, home.path, quote) if quote else whole
    text = f"{whole['file']}::{symbol} (line {definition.line}) {told}".rstrip() if worth else ""
    if not home.is_only:
        text, worth, anchor = text and f"{text} (one of several)", worth / 2, None
    return Clue(line, text, worth, mention.name, True, anchor)


_Told = tuple[str, float, str]
"""What to show of a definition, its worth, and the quote to anchor to. With no quote, all of it is."""


def _of_function(definition: Definition, after: str, *, is_described: bool) -> _Told:
    head = _after_name(definition.signature, definition.name)
    words = _WORD.findall(head)
    is_written = bool(re.match(r"(?:\[[^\]\n]*+\]|<[^>\n]*+>)?\((?!(?:\.\.\.|…)?\)`)", after))
    is_right = is_written and _WORD.findall(after)[: len(words)] == words
    is_short = len(_flat(definition)) <= _SHORT_BODY
    quote = _head(definition) if is_written else _opening(definition)
    if is_described and is_short:
        body = _after_name(_flat(definition), definition.name)
        told = body.removeprefix(head).strip() if is_right else body
        return one_line(told), DIFFERS if is_written and not is_right else SETTLES, ""
    if is_right:
        return "", 0, quote
    worth = DIFFERS if is_written else HELPS if is_described else BACKGROUND
    return one_line(head, _LONGEST_HEAD), worth, "" if is_described and not is_written else quote


def _of_value(definition: Definition, said: str) -> _Told:
    value = definition.value
    if not value or (SECRET_NAME.search(definition.name) and re.search("[\"'`]", value)):
        head = _after_name(definition.signature, definition.name)
        is_said = set(_WORD.findall(head)) <= set(_WORD.findall(said))
        return one_line(head, _LONGEST_HEAD), 0 if is_said else BACKGROUND, _opening(definition)
    if re.search(rf"(?<![\w.]){re.escape(value.strip(chr(34) + chr(39)))}(?!\.?\w)", said):
        return "", 0, ""
    return f"= {one_line(value, _LONGEST_HEAD)}", SETTLES, ""


def _of_type(scene: Scene, home: _Home, said: str, *, is_described: bool) -> _Told:
    definition = home.definition
    inside = scene.workspace.shared(Code).parsed(home.path).definitions
    span = range(definition.line, definition.end_line + 1)
    members = [each.name for each in inside if each.owner == definition.name and each.line in span]
    members = list(dict.fromkeys(members or _MEMBER.findall(definition.body.decode(errors="replace"))))
    words = set(_WORD.findall(said))
    unsaid = [name for name in members if name not in words and not name.startswith("_")]
    listed = len(words.intersection(members))
    if listed > 1 and listed * 2 >= len(unsaid):
        return (f"also has {some_of(unsaid)}", SETTLES, "") if unsaid else ("", 0, "")
    is_short = len(flat := _flat(definition)) <= _LONGEST_HEAD // 2
    told = (
        one_line(_after_name(flat, definition.name)) if is_short or not unsaid else f"has {some_of(unsaid)}"
    )
    return one_line(told, _LONGEST_HEAD), HELPS if is_described else BACKGROUND, _opening(definition)


def _flat(definition: Definition) -> str:
    return " ".join(definition.body.decode(errors="replace").split())


def _after_name(code: str, name: str) -> str:
    found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", code)
    return code[found.end() :].strip() if found else code


def _head(definition: Definition) -> str:
    """The signature as the file has it, or its opening if comments or a cut changed it."""
    pattern = r"\s++".join(map(re.escape, definition.signature.split()))
    found = re.search(pattern, definition.body.decode(errors="replace"))
    return found[0] if found else _opening(definition)


def _opening(definition: Definition) -> str:
    """The definition's line up to just after its name, such as `def total(`."""
    pattern = rf"(?m)^.{{0,80}}?(?<!\w){re.escape(definition.name)}(?!\w) ?[(<:={{]?"
    found = re.search(pattern, definition.body.decode(errors="replace"))
    return found[0].strip() if found else definition.name
