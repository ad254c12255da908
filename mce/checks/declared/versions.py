"""A line gives the version of a dependency, a runtime or the project, and a commit has changed it.

Example: a guide says "Next.js 14", and `package.json` has gone from `^14.1.0` to `^15.0.0`.
"""

import re
from collections import Counter
from collections.abc import Iterator

from mce.checks.declared.judged import Judged, claim_at, may_be_record, shown, source_of
from mce.checks.stale import Account
from mce.evidence.declared.packages import OWN_VERSION
from mce.evidence.declared.titles import title_key
from mce.evidence.declared.versions import Versions
from mce.memory.claims import Claim
from mce.memory.claims.versions import Stated, versions_of
from mce.memory.document import Document
from mce.text.markdown import Block
from mce.workspace import Workspace

_POINT_IN_TIME = re.compile(r"\b(?:since|from|as of|until|before|after|in|to|than|against)[ `*]*$", re.I)
_CONDITION = re.compile(r"^\W*for\b|\b(?:if|when|unless)\b", re.I)
# A section with this many short entries lists the project's stack.
_LONGEST_ENTRY = 120
_STACK = 3
_RUNTIMES = frozenset(map(title_key, "node python java php ruby go rust dart dotnet bun deno".split()))
_FIRST_VERSIONS = ("1.0.0", "0.1.0")


def judge(workspace: Workspace, document: Document) -> Iterator[Judged]:
    source, versions, found = source_of(document), workspace.shared(Versions), []
    for stated in versions_of(document, source):
        if subject := versions.subject(stated):
            key, start = subject
            claim = claim_at("symbol", source, stated.block, start, stated.end)
            found.append((claim, versions.verdict(document, key, stated), key, stated))
    confirmed = {(key, claim.block) for claim, verdict, key, _ in found if verdict.state == "present"}
    entries = {(key, stated.block.headings) for _, _, key, stated in found if _is_entry(stated.block)}
    sections = Counter(headings for _, headings in entries)
    for claim, verdict, key, stated in found:
        if not verdict.is_stale:
            yield Judged(claim, verdict)
        elif (key, claim.block) not in confirmed:  # Beside the right version, another is a comparison.
            is_in_stack = _is_entry(stated.block) and sections[stated.block.headings] >= _STACK
            if may_be_record(document) and not is_in_stack and not verdict.doubt:
                verdict = verdict._replace(doubt="the note may tell of work that was done with that version")
            if _is_still_met(claim, key, stated, verdict.now or "") and not verdict.doubt:
                verdict = verdict._replace(doubt="the line allows later versions too")
            verdict = verdict._replace(doubt=verdict.doubt or _doubt(workspace, document, claim, key, stated))
            message = f"`{shown(workspace, verdict.was)}` has `{verdict.now}`, not {_plain(claim.ref)}"
            yield Judged(claim, verdict, Account(message, "changed", verdict.now))


def _is_still_met(claim: Claim, key: str, stated: Stated, now: str) -> bool:
    """React 19 is still "React 18+". A runtime is the reader's to install, so its limit must be right."""
    is_open = stated.is_floor and not claim.ref[-1].isdigit()
    is_later = now.lstrip("^~=v").partition(".")[0].zfill(9) > stated.version.partition(".")[0].zfill(9)
    return is_open and is_later and key not in _RUNTIMES and not now.startswith(">")


def _is_entry(block: Block) -> bool:
    return block.kind in ("item", "row") and block.end - block.start <= _LONGEST_ENTRY


def _plain(ref: str) -> str:
    return " ".join(re.sub(r"[`*|:(]", " ", ref).split())


def _doubt(workspace: Workspace, document: Document, claim: Claim, key: str, stated: Stated) -> str:
    before, _ = claim.source.around(claim.block, claim.start, claim.end)
    if _POINT_IN_TIME.search(before):
        return "the line may tell of what that version did"
    if _CONDITION.search(before):
        return "the line may only say what holds for that version"
    if document.role != "rules":
        return "a skill, command or subagent may teach that version, whichever the project has"
    if key == OWN_VERSION and stated.version in _FIRST_VERSIONS:
        return "it may be the version of the document"
    if workspace.shared(Versions).is_own(key) and stated.version.count(".") < 2:
        return "it may name a milestone of the project"
    return ""
