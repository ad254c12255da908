"""What became of a symbol: the same body under a new name, or a member that left its type."""

import re

from mce import git
from mce.evidence.bodies import Body, bodies_in, code_of, members_in
from mce.evidence.code import Code
from mce.evidence.past import Past
from mce.evidence.removals import MAX_LINE_BYTES, Removal, Removals
from mce.evidence.syntax import extension_of, words_in
from mce.memory.claims.tokens import is_compound
from mce.workspace import Workspace

MAX_RENAMES = 8
MAX_CHANGED_FILES = 12
# Shorter bodies, such as `return None`, are equal by chance.
_TELLING_BYTES = 24
_CERTAIN_BYTES = 40
_LEAST_LIKENESS, _LEAST_NAME_LIKENESS, _COMPARED_WORDS = 0.7, 0.5, 300
_NOTICE_LINES = 12
_NOTICE = re.compile(
    rb"(?i:deprecated|obsolete)\b.{0,80}?\b(?i:use|favou?r of|replaced by) "
    rb"[`'\"\[]?(?:\{@link\w* )?(?:\w*+[.#](?=\w))*+(\w++)"
)
_PLAIN_TYPE = re.compile(rb"(?:class|struct) \w+(?:<[^>]*>)?(?: implements [^{]*)? ?[:{]$|struct \{$")
_OPEN_ENDED = re.compile(
    rb"__getattr|setattr\(|\bpartial class|Object\.assign\(this|^\t\*?[\w.]+$|^[ \t]++use \w", re.MULTILINE
)


def successor(workspace: Workspace, name: str) -> tuple[str, bool] | None:
    """The name that the same body has now, through a chain of renames, and whether that is beyond doubt."""
    past, is_certain = workspace.shared(Past), True
    for _ in range(MAX_RENAMES):
        removed = [each for each in workspace.shared(Removals).of(name) if each.is_definition]
        if not removed:
            return None
        question = f"renamed {name} {removed[0].commit.sha} {removed[0].path}"
        if question not in past.lasting.answers:
            past.lasting.answers[question] = _renamed(past, name, removed[0])
        if not (step := past.lasting.answers[question]):
            return None
        has_namesake = any(each.commit == removed[0].commit for each in removed[1:])
        name, is_certain = step[0], is_certain and step[1] and not has_namesake
        if workspace.shared(Code).holding({name}):
            return name, is_certain and step[2] in workspace.shared(Code).homes({name})[name]
    return None


def likely_successor(workspace: Workspace, name: str, sha: str, path: str) -> str | None:
    """What a deprecation notice named, or the one like definition that came as this one went."""
    past = workspace.shared(Past)
    new: str | None = past.lasting.get(
        f"likely {name} {sha} {path}",
        lambda: _announced(past, name, sha, path) or _alike(past, name, sha, path),
    )
    return new if new and new != name and workspace.shared(Code).holding({new}) else None


def _announced(past: Past, name: str, sha: str, path: str) -> str | None:
    lines = past.source(f"{sha}^", path).split(b"\n")
    own = re.compile(rb"(?:\w++ |\([^)]*+\) )*+%s\b" % re.escape(name.encode()))
    for number, line in enumerate(lines):
        if notice := _NOTICE.search(line[:MAX_LINE_BYTES]):
            below = (each.strip() for each in lines[number + 1 : number + _NOTICE_LINES])
            first = next((each for each in below if each[:1].isalpha()), b"")
            new = notice[1].decode()
            if own.match(first) and is_compound(new) and notice[1] in words_in(past.code(sha, path)):
                return new
    return None


def _alike(past: Past, name: str, sha: str, path: str) -> str | None:
    from difflib import SequenceMatcher

    before = bodies_in(past.code(f"{sha}^", path))
    known, own = {body.name for body in before}, [body for body in before if body.name == name]
    if len(own) != 1:
        return None
    after = bodies_in(past.code(sha, path))
    kept = {body.name for body in after}

    def likeness(one: Body, other: Body) -> float:
        names = SequenceMatcher(None, one.name.lower(), other.name.lower()).ratio()
        mine, theirs = (re.findall(rb"\w+", body.text)[:_COMPARED_WORDS] for body in (one, other))
        return (
            (names + SequenceMatcher(None, mine, theirs).ratio()) / 2 if names >= _LEAST_NAME_LIKENESS else 0
        )

    new = [body for body in after if body.name not in known]
    best = max(new, key=lambda body: likeness(own[0], body), default=None)
    if best is None or (score := likeness(own[0], best)) < _LEAST_LIKENESS:
        return None
    rivals = (body for body in before if body.name not in kept and body.name != name)
    return None if any(likeness(body, best) >= score for body in rivals) else best.name


def _renamed(past: Past, name: str, removal: Removal) -> tuple[str, bool, str] | None:
    sha, was = removal.commit.sha, removal.path
    before = bodies_in(past.code(f"{sha}^", was))
    own = [body for body in before if body.name == name]
    if len(own) != 1 or len(shape := own[0].shape) < _TELLING_BYTES:
        return None
    options = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=AM")
    changed = git.paths(past.top, "diff-tree", *options, f"{sha}^", sha)
    alike = [path for path in changed if extension_of(path) == extension_of(was)]
    paths = alike if len(alike) <= MAX_CHANGED_FILES else [was]
    past.fetch((revision, path) for path in paths for revision in (sha, f"{sha}^"))
    twins = [
        (body, path)
        for path in paths
        for body in bodies_in(past.code(sha, path))
        if len(body.lines) == len(own[0].lines)
        and body.shape == shape
        and not bodies_in(past.code(f"{sha}^", path), body.name)
    ]
    if len(twins) != 1 or twins[0][0].name == name or sum(body.shape == shape for body in before) > 1:
        return None
    body, path = twins[0]
    is_in_place = path == was and _owners(past.code(sha, path), body) == _owners(
        past.code(f"{sha}^", was), own[0]
    )
    return body.name, is_in_place and len(body.lines) > 1 and len(shape) >= _CERTAIN_BYTES, path


def _owners(code: bytes, member: Body) -> list[str]:
    return [body.name for body in bodies_in(code) if member.lines[0] in body.lines[1:]]


def left_type(workspace: Workspace, owner: str, name: str, homes: dict[str, list[str]]) -> Removal | None:
    """The commit that took a member out of a type, unless the type may still have it some other way."""
    code, past = workspace.shared(Code), workspace.shared(Past)
    if not code.memo.get(f"lacks {owner}.{name}", lambda: _lacks(code, owner, name, homes)):
        return None
    removed = workspace.shared(Removals).of(name)

    def find() -> int | None:
        past.fetch((f"{each.commit.sha}^", each.path) for each in removed)
        for number, (commit, path, _) in enumerate(removed):
            if members_in(past.code(f"{commit.sha}^", path), owner, name):
                return None if members_in(past.code("HEAD", path), owner, name) else number
        return None

    number = past.memo.get(f"left {owner}.{name} {len(removed)}", find)
    return None if number is None else removed[number]


def _lacks(code: Code, owner: str, name: str, homes: dict[str, list[str]]) -> bool:
    """False where a base, a trait, an extension or a decorator could supply the member."""
    if len(homes[owner]) != 1 or extension_of(path := homes[owner][0]) in ("rs", "swift", "kt", "cs"):
        return False
    text = code_of(path, code.read(path))
    types = bodies_in(text, owner)
    if (
        len(types) != 1
        or not _PLAIN_TYPE.search(types[0].lines[0][-2000:])
        or _OPEN_ENDED.search(types[0].text)
    ):
        return False
    word = re.escape(name.encode())
    declared = (
        rb"(?m)(?:self|this|cls|prototype|%s)\.%s\b|^\s*(?:[\w<>\[\]]+ )*\*?%s\b(?:[(<?:;]| +[=A-Za-z*\[])"
    )
    pattern = re.compile(declared % (re.escape(owner.encode()), word, word))
    depth = min((len(line) - len(line.lstrip()) for line in types[0].lines[1:-1]), default=0)
    for line in types[0].lines[1:]:
        is_inner = len(line) - len(line.lstrip()) > depth
        if (found := pattern.search(line)) and (b"." in found[0] or not is_inner or b"private" in line):
            return False
    if types[0].above.lstrip().startswith(b"@") or re.search(
        rb"\b%s\.(?:prototype|%s\b)" % (owner.encode(), word), text
    ):
        return False
    return not any(members_in(code_of(each, code.read(each)), owner, name) for each in homes[name])
