"""`stale-path`: a note cites a file or folder that has moved or is gone.

The agent opens the path, fails, and spends its turn on a search, or creates the file again in the old place.

Example: a note says "Cards are charged in `src/pay.py`", and a commit has since moved that file to
`src/billing/charge.py`. If the move is certain, the fix rewrites the path. Otherwise it marks it as stale.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote

from mce.checks.finding import Doubt, Edit, Finding, Fix
from mce.checks.stale import Account, findings
from mce.evidence.affected import paths_affected
from mce.evidence.meanings import is_module
from mce.evidence.paths import Judged, Paths
from mce.evidence.tree import Tree
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim
from mce.memory.document import Document
from mce.workspace import Workspace

# A name of other characters could end a word, a table cell or a YAML value, or mean something to a shell.
_PLAIN = re.compile(r"[\w./][\w./@+-]*")
_PLAIN_IN_CODE = re.compile(r"[\w./@+\[\]()-]+")
_PADDING = re.compile(r" {2,}+(?=\S)")


def check(workspace: Workspace, documents: Sequence[Document]) -> Iterator[Finding | Doubt]:
    judged = workspace.shared(Paths).judge(paths_affected(workspace, documents))
    return findings(workspace, "stale-path", [_unmarkable(*each) for each in judged], _explain)


def _unmarkable(document: Document, claim: Claim, verdict: Verdict) -> Judged:
    """A module's dotted name is a symbol too, whose check would take our mark off again."""
    return document, replace(claim, spot=None) if is_module(claim, verdict) else claim, verdict


def _explain(workspace: Workspace, document: Document, claim: Claim, verdict: Verdict) -> Account:
    prefix = workspace.project.prefix
    was = verdict.was.removeprefix(prefix)
    if claim.form == "glob" or ("*" in claim.name and verdict.was in workspace.shared(Paths).gone.spelling):
        return _unmatched(claim, verdict, prefix)
    if verdict.state == "changed":
        folder = workspace.shared(Tree).folder_of(document)
        new = posixpath.relpath(f"/{verdict.was}", f"/{folder}")
        return Account(f"`{claim.name}` no longer leads to `{was}`, as this document moved", "moved", new)
    if verdict.state == "missing":
        return Account(f"`{was}` does not exist", "missing")
    if verdict.state == "deleted":
        return Account(f"`{was}` was deleted", "deleted")
    if verdict.now is None:
        return Account(f"`{was}` is gone, and its files were moved", "moved")
    now = verdict.now.removeprefix(prefix)
    can_rewrite = verdict.is_certain and not verdict.is_part
    return Account(
        f"`{was}` {'moved' if verdict.is_certain else 'is gone, and seems to have moved'} to `{now}`",
        "moved",
        now,
        _rewrite(workspace, document, claim, verdict.was, verdict.now) if can_rewrite else None,
    )


def _unmatched(claim: Claim, verdict: Verdict, prefix: str) -> Account:
    message = f"`{claim.name}` {'no longer matches any' if verdict.commit else 'matches no'} file"
    if verdict.now:
        now = verdict.now.removeprefix(prefix)
        return Account(f"{message}; the last went to `{now}`", "moved", now)
    return Account(message, verdict.state)


def _rewrite(workspace: Workspace, document: Document, claim: Claim, was: str, now: str) -> Fix | None:
    """Replace the path alone, in the style that it was written in."""
    written = document.text[claim.start : claim.name_end]
    new = _respell(workspace, document, claim, was, now)
    if new is None:
        return None
    if claim.form == "link":
        new = quote(new, safe="/@+") if "%" in written or not _PLAIN.fullmatch(new) else new
    elif not (_PLAIN_IN_CODE if claim.form == "code" else _PLAIN).fullmatch(
        new.removeprefix(posixpath.dirname(posixpath.commonprefix([new, claim.name])))
    ):
        return None
    if "\\" in written and "/" not in written:
        new = new.replace("/", "\\\\" if "\\\\" in written else "\\")
    edits = [Edit(document.path, claim.start, claim.name_end, new)]
    if claim.form == "tree":
        edits += _realigned(document, claim, len(new) - len(written))
    if claim.form == "link" and claim.outer is not None and _PLAIN.fullmatch(now):
        label = document.text[claim.outer : claim.start]  # It may repeat the path, as in `[a.py](a.py)`.
        for old, fresh in ((written, new), (was, now), (posixpath.basename(was), posixpath.basename(now))):
            is_path_like = "." in old or "/" in old
            if is_path_like and (found := re.search(rf"(?<![\w./-]){re.escape(old)}(?![\w/-])", label)):
                start, end = claim.outer + found.start(), claim.outer + found.end()
                edits.insert(0, Edit(document.path, start, end, fresh))
                break
    return Fix(f"rewrite it as `{new}`", tuple(edits))


def _realigned(document: Document, claim: Claim, growth: int) -> list[Edit]:
    """Keep the remark on an entry of a listing in its column, as far as there is room."""
    padding = _PADDING.match(document.text, claim.end)
    if not padding:
        return []
    spaces = " " * max(len(padding[0]) - growth, 2)
    return [] if spaces == padding[0] else [Edit(document.path, *padding.span(), spaces)]


def _respell(workspace: Workspace, document: Document, claim: Claim, was: str, now: str) -> str | None:
    """The new place, relative to whatever the old one was relative to."""
    tree = workspace.shared(Tree)
    name, slash = claim.name.rstrip("/"), "/" if claim.name.endswith("/") else ""
    if claim.parent:
        parent = was.removesuffix(name[len(claim.parent.name.rstrip("/")) + 1 :])
        return now.removeprefix(parent) + slash if now.startswith(parent) else None
    if name.endswith(f"/{was}") and not name.startswith("../"):
        return name.removesuffix(was) + now + slash
    dot = "./" if name.startswith("./") else ""
    folder = tree.folder_of(document)
    from_note = folder is not None and posixpath.normpath(posixpath.join(folder, name)) == was
    if from_note and (
        claim.form == "link" or dot or name.startswith("../") or document.text[claim.start - 1] == "@"
    ):
        path = posixpath.relpath(f"/{now}", f"/{folder}")
        return ("" if path.startswith("../") else dot) + path + slash
    base = was.removesuffix(name.removeprefix("./"))
    short = now.removeprefix(base)
    if now.startswith(base) and (
        tree.paths.ending_in(short) == [now] or base in ("", workspace.project.prefix)
    ):
        return dot + short + slash
    return now.removeprefix(workspace.project.prefix) + slash
