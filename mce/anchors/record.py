"""Taking a reader's answer: each anchor is checked against the code, and ours are added."""

import posixpath
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from mce.anchors.anchor import MOST_ANCHORS, VERDICTS, Anchor, Answer, inside, parse_anchor
from mce.anchors.observe import ABSENT, IN_COMMENT, is_glob, members, names, observe
from mce.anchors.store import Answers
from mce.anchors.tokens import widened
from mce.anchors.views import View, is_document, view_of
from mce.errors import MceError
from mce.evidence.tree import Tree
from mce.memory.claims import Claim, claims_of
from mce.memory.document import Document, once_per_document
from mce.memory.passages import Passage
from mce.redact import redact
from mce.text.markup import code
from mce.workspace import Workspace

_MOST_GIVEN = 20
_MOST_NAMES = 12
_MOST_FILES_WITH_A_WORD = 100
_SHORT_COMMIT = 12
_LONGEST_DEFINING_LINE = 300
_DEFINING_WORDS = (
    r"(?:\w+ ){0,3}(?:function|func?|fn|def\w*|sub|subroutine|proc|procedure|class\w*|module|type)"
)
_DATED = re.compile(r"(?:^|/)[^/]*?(?<!\d)20\d\d-?[01]\d-?[0-3]\d|(?<=migrations)/V?\d")
_CODE_NAME = re.compile(
    r"(?<![\w/.-])--[a-z][\w-]++"  # An option.
    r"|(?<![\w/-])(?=\w*?(?:[a-z][A-Z]|[A-Za-z0-9]_[A-Za-z]))\w++(?![/-]|\.[a-z]{1,4}\b(?!\())"
    r"|(?<=`)[A-Za-z][\w-]{3,}+(?=`|\()",
    re.ASCII,
)


def record(
    workspace: Workspace,
    document: Document,
    statement: Passage,
    verdict: str,
    anchors: Sequence[Any] = (),
    resolved: Sequence[Any] = (),
) -> Answer:
    """Keep an answer, or raise `MceError` with the reason. `resolved` are anchors of our own finding."""
    if verdict not in VERDICTS:
        raise MceError(f"the verdict must be one of {', '.join(VERDICTS)}")
    if not isinstance(anchors, list | tuple) or len(anchors) > _MOST_GIVEN:
        raise MceError(f"`anchors` is a list of at most {_MOST_GIVEN}")
    kept = [_checked(workspace, statement, parse_anchor(each)) for each in anchors]
    if verdict != "record":  # A rule may state a fact too. What tells of the past stays true.
        kept += _ours(workspace, document, statement, resolved, kept)
    if verdict == "holds" and not kept:
        raise MceError(
            "`holds` needs an anchor: the code that makes the line true. Else say `policy` or `unknown`"
        )
    commit = (workspace.history.head or "")[:_SHORT_COMMIT]
    answer = Answer(
        statement.id, verdict, tuple(dict.fromkeys(kept))[:MOST_ANCHORS], commit, int(time.time())
    )
    workspace.shared(Answers).save(document, answer)
    return answer


def _checked(workspace: Workspace, statement: Passage, given: Anchor) -> Anchor:
    """The anchor, with its place from the top of the checkout and with what the code shows there."""
    view = view_of(workspace)
    anchor = given._replace(place=_place(workspace, given))
    place, shown = anchor.place, code(given.place, 200)
    is_prose = is_document(place) or workspace.project.top / place in workspace.memory.documents
    is_cited = anchor.sort == "path" and names(statement.text, posixpath.basename(place))
    if is_prose and not is_cited and anchor.sort != "listing":
        raise MceError(f"{shown} is a note or document, which is no anchor; anchor to the code itself")
    if place and place not in view.paths and workspace.shared(Tree).hides(place):
        raise MceError(f"{shown} is not among the checkout's own files: git ignores it, or it is linked in")
    if anchor.sort == "path" and (not place or (is_glob(place) and place not in view.paths)):
        raise MceError(f"{shown} is no single path; give it as a `listing`")
    if anchor.is_in_file and not view.read(place):
        cause = "is empty, too large or not text" if place in view.paths.spelling else "is no file here"
        raise MceError(f"{shown} {cause}")
    if anchor.sort == "word" and place and place not in view.paths:
        raise MceError(f"{shown} is no folder here")
    if anchor.sort == "listing" and place and place not in view.paths.folders and not is_glob(place):
        raise MceError(f"{shown} is no folder here; to say that it is absent, give it as a `path`")
    if anchor.sort == "word" and len(members(view, anchor)) > _MOST_FILES_WITH_A_WORD:
        raise MceError(f"too many files hold {code(anchor.text, 60)}; narrow `under`, or quote one of them")
    if anchor.sort == "symbol":
        anchor = _by_defining_line(view, anchor)
    if anchor.sort == "quote":
        anchor = _as_in_code(view, anchor)
    seen = observe(view, anchor)
    if seen == ABSENT and anchor.sort == "quote":
        raise MceError(f"{shown} does not hold the quote {code(given.text, 60)}")
    if seen == ABSENT and (anchor.is_in_file or anchor.sort == "name"):
        raise MceError(f"{shown} does not define {code(anchor.text, 60)}; give a `quote` instead")
    return anchor._replace(seen=seen)


def _place(workspace: Workspace, anchor: Anchor) -> str:
    """A reader gives paths from the project, or else from the top of the checkout."""
    project, view = workspace.project, view_of(workspace)
    written = anchor.place.removeprefix(f"{project.top.as_posix()}/")
    bases = (project.prefix, "") if written == anchor.place else ("",)
    places = [path for base in bases if (path := inside(posixpath.join(base, written))) is not None]
    if not places:
        raise MceError(f"{code(anchor.place, 200)} is outside the checkout's code, so it is no anchor")
    return next((path for path in places if path in view.paths), places[0])


def _by_defining_line(view: View, anchor: Anchor) -> Anchor:
    """A symbol that we cannot read, as in a rare language, becomes a quote of the line that defines it."""
    last = re.split(r"\.|::|(?<=\w)#", anchor.text.removesuffix("()"))[-1]
    if not last or view.source(anchor.place).named(last, None):
        return anchor
    name = re.escape(last)
    defining = re.compile(rf"(?i:{_DEFINING_WORDS})\b[^(]*?\b{name}\b|{name}\s*(?:<-|::|:=|=(?!=))")
    for line in view.source(anchor.place).code.decode(errors="replace").splitlines():
        if len(line) < _LONGEST_DEFINING_LINE and defining.match(line.strip()):
            quote = parse_anchor({"file": anchor.place, "quote": line})
            return anchor._replace(sort=quote.sort, text=quote.text)
    return anchor


def _as_in_code(view: View, anchor: Anchor) -> Anchor:
    """A quote that is cut inside a word gets the rest of it, and one that runs into a comment loses that."""
    if observe(view, anchor) != ABSENT:
        return anchor
    text, quote = view.read(anchor.place), anchor.text.encode().replace(b"\r\n", b"\n")
    if (start := text.find(quote)) >= 0:
        start, end = widened(text, start, start + len(quote))
        in_code = view.source(anchor.place).code[start:end].split()
        whole = b" ".join(in_code or text[start:end].split()).decode(errors="replace")
        anchor = anchor._replace(text=parse_anchor({"file": anchor.place, "quote": whole}).text)
        if in_code:
            return anchor
    return anchor._replace(seen=IN_COMMENT)


def _ours(
    workspace: Workspace, document: Document, statement: Passage, resolved: Sequence[Any], given: list[Anchor]
) -> list[Anchor]:
    """Anchors for what the line names, as a reader seldom anchors every name."""
    found: list[Anchor] = []
    for each in (*resolved, *_cited_paths(workspace, document, statement), *_later_ones(workspace, given)):
        with suppress(MceError):
            anchor = parse_anchor(each)
            # The reader has said what makes the line true. Other edits to a cited function are no sign.
            if anchor.sort == "symbol" and given:
                anchor = anchor._replace(sort="signature")
            found.append(_checked(workspace, statement, anchor))
    whole = {(anchor.place, anchor.text) for anchor in given if anchor.sort == "symbol"}
    found = [anchor for anchor in found if (anchor.place, anchor.text) not in whole]
    covered = " ".join(anchor.text or anchor.place for anchor in (*given, *found))
    spelt = dict.fromkeys(_CODE_NAME.findall(redact(statement.text)))
    for name in [name for name in spelt if len(name) < 100 and not names(covered, name)][:_MOST_NAMES]:
        if file := next(view_of(workspace).holding(name), None):
            found.append(Anchor("name", file, name, "present"))
    return found


def _cited_paths(workspace: Workspace, document: Document, statement: Passage) -> Iterator[dict[str, str]]:
    tree, by_line = workspace.shared(Tree), _path_claims(document)
    for line in range(statement.line, statement.end + 1):
        for claim in by_line.get(line, ()):
            if len(found := tree.find(tree.lookup(claim, document))) == 1:
                yield {"path": f"{workspace.project.top.as_posix()}/{found[0]}"}


@once_per_document
def _path_claims(document: Document) -> dict[int, list[Claim]]:
    by_line: dict[int, list[Claim]] = {}
    for claim in claims_of(document):
        if claim.kind == "path":
            by_line.setdefault(document.line_of(claim.start), []).append(claim)
    return by_line


def _later_ones(workspace: Workspace, given: list[Anchor]) -> Iterator[dict[str, str]]:
    """A dated file, such as a migration, is never edited. A newer one beside it overrules it."""
    for anchor in given:
        if anchor.is_in_file and (dated := _DATED.search(anchor.place)) and dated.start():
            yield {"listing": f"{workspace.project.top.as_posix()}/{anchor.place[: dated.start()]}"}
