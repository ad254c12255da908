"""`drifted`: the body of a cited function changed after the note was written."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from mce.checks.context import Context
from mce.checks.evidence.authorship import blame_of
from mce.checks.evidence.bodies import bodies_in, members_in
from mce.checks.evidence.branches import Branches
from mce.checks.evidence.code import Code
from mce.checks.evidence.past import MAX_VERSIONS, Past
from mce.checks.evidence.syntax import is_test
from mce.checks.evidence.tree import Tree
from mce.checks.evidence.verdict import Commit
from mce.checks.finding import Finding
from mce.memory.claims import Claim, claims_of
from mce.memory.claims.names import member_claim
from mce.memory.claims.tokens import is_compound
from mce.memory.document import Document

_TYPE = re.compile(rb"\b(?:class|struct|enum|interface|trait|type|module|record|object|protocol) ")
_DAY = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")


def check(context: Context, documents: Sequence[Document]) -> Iterator[Finding]:
    past = context.shared(Past)
    if not (context.verify_symbols and past.head):
        return
    cited = [(document, claim) for document in documents for claim in _cited(document)]
    homes = context.shared(Code).homes({claim.name.rpartition(".")[2] for _, claim in cited})
    lines: dict[Document, dict[str, list[Any]]] = {}
    seen = set()
    for document, claim in cited:
        name = claim.name.rpartition(".")[2]
        if len(homes[name]) != 1 or (document, name) in seen:
            continue
        if context.changed is not None and homes[name][0] not in context.changed:
            continue
        if document not in lines:
            lines[document] = blame_of(context, document)
        path, line = homes[name][0], document.line_of(claim.start)
        base, time = lines[document].get(str(line)) or ("", _written(document))
        if lines[document] and not base:
            continue  # A line that is not committed is newer than every commit.
        question = f"drift {claim.name} {path} {base} {time}"
        row = past.memo.get(question, partial(_change, past, claim.name, path, base, time))
        if not row or not claim.is_current:
            continue
        commit = Commit(*row)
        if (
            context.shared(Tree).folder_of(document) is None
            and commit.sha in context.shared(Branches).unmerged
        ):
            continue
        seen.add((document, name))
        yield Finding(
            "drifted",
            document.path,
            line,
            claim.ref,
            f"`{name}` in `{path.removeprefix(context.project.prefix)}` changed after this was written",
            f"changed in {commit.stamp}",
            commit=commit.sha,
            advice="Check that this still holds.",
        )
    if cited:
        past.memo.save()


def _cited(document: Document) -> Iterator[Claim]:
    for each in claims_of(document):
        claim = member_claim(each) or each
        is_named = claim.is_listed or claim is not each or "(" in claim.ref or is_compound(claim.name)
        if claim.kind == "symbol" and (is_named or (claim.name[0].isupper() and "." in claim.name)):
            yield claim


def _written(document: Document) -> int:
    """The end of the day in the frontmatter, or else the file's time of change."""
    if day := _DAY.match(document.front.get("updated", "modified", "date")):
        with suppress(ValueError):
            return int(datetime(int(day[1]), int(day[2]), int(day[3]), 23, 59, 59, tzinfo=UTC).timestamp())
    return document.mtime_ns // 10**9


def _shape(past: Past, revision: str, path: str, dotted: str) -> bytes:
    """Empty unless the file has just one such function, and it belongs to what stands before the dot."""
    *owners, name = dotted.split(".")
    code = past.code(revision, path)
    if owners and owners[-1][:1].isupper():
        bodies = members_in(code, owners[-1], name)
    elif owners and owners[-1] not in ("self", "this", *re.split(r"[/.]", path)):
        return b""
    else:
        bodies = bodies_in(code, name)
    if len(bodies) != 1 or (is_test(path) and not name.lower().startswith("test")):
        return b""  # A fixture is often named after the thing that the note means.
    head, bracket, _ = bodies[0].lines[0].replace(b"pub(", b"").partition(b"(")
    return bodies[0].shape if (bracket or b"def " in head) and not _TYPE.search(head) else b""


def _change(past: Past, name: str, path: str, base: str, time: int) -> Commit | None:
    """The first commit after the note that changed the function, if the function differs still."""
    commits = past.commits(path)
    later = [each for each in reversed(commits) if each.time >= time + (not base) and each.sha != base]
    base = base or next((each.sha for each in commits if each.time <= time), "")
    if not (later and base):
        return None
    past.fetch([(base, path), ("HEAD", path)])
    old, new = _shape(past, base, path, name), _shape(past, "HEAD", path, name)
    if not (old and new) or old == new:
        return None
    past.fetch((each.sha, path) for each in later[:MAX_VERSIONS])
    for commit in later[:MAX_VERSIONS]:
        is_other = _shape(past, commit.sha, path, name) not in (old, b"")
        if is_other and _shape(past, f"{commit.sha}^", path, name) == old:
            return commit
    return None
