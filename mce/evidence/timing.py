"""When a mention entered its document, held against when its target went. This reads every language."""

from typing import Literal

from mce.errors import GitError
from mce.evidence.ages import Ages
from mce.evidence.authorship import blame_of, committed_line, written_since
from mce.evidence.past import Past
from mce.evidence.tree import Tree
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim
from mce.memory.document import Document
from mce.workspace import Workspace

Timing = Literal["undated", "ahead", "before", "kept", "with", "after", "long after"]
"""
- `undated`: no commit has the mention, or none removed the target.
- `ahead`: it was written before the target came, so it was a plan or means something else.
- `before`: it was written while the target was there.
- `kept`: so it was, and its sentence has been reworded since the target went.
- `with`, `after`: it entered with the commit that removed the target, or later.
- `long after`: the whole document was begun weeks later.
"""


def timing_of(workspace: Workspace, document: Document, claim: Claim, verdict: Verdict) -> Timing:
    """Where a stale claim stands in time."""
    found = committed_line(workspace, document, claim) if verdict.commit else None
    if not (found and verdict.commit):
        return "undated"
    committed, line = found
    sha, time = blame_of(workspace, committed).get(str(line), ["", 0])
    if not sha:
        return "undated"
    if not written_since(workspace, document, claim, verdict):
        is_ahead = time < verdict.commit.time and not _had_target(workspace, sha, claim, verdict)
        return "ahead" if is_ahead else "before"
    past, path = workspace.shared(Past), workspace.shared(Tree).path_of(document)
    written = claim.source.text[claim.start : claim.name_end].encode(errors="replace")
    if written in past.source(f"{verdict.commit.sha}^", path):
        return "kept"
    if written in past.source(verdict.commit.sha, path):
        return "with"
    return "long after" if workspace.shared(Ages).began_after(document, verdict) else "after"


def _had_target(workspace: Workspace, sha: str, claim: Claim, verdict: Verdict) -> bool:
    """Whether a commit had the file, or the name in that file, here or where the file was before."""
    if verdict.state == "changed" or not verdict.was:
        return True
    history, paths = workspace.history, [verdict.was]
    for path in paths:
        paths += {event.path for event in history.events(path)}.difference(paths)
    if claim.kind != "path":
        parts = [part.encode() for part in claim.name.split(".")]
        return any(part in history.source(sha, path) for path in paths for part in parts)
    try:
        return any(history.existed(sha, path) for path in paths)
    except GitError:
        return True
