"""`stale-link`: a heading, note, skill, slash command or subagent that is cited by its name is gone.

The agent is sent to a procedure that it cannot find, and makes one up.

Example: `CLAUDE.md` says "Always release with `/ship-it`", and a commit deleted
`.claude/commands/ship-it.md`. There is no fix. After a rename, the new name is suggested.
"""

import posixpath
from collections.abc import Iterator, Sequence

from mce.checks.finding import Doubt, Finding
from mce.checks.stale import Account, findings
from mce.evidence.by_name import ByName, names_of
from mce.evidence.headings import Headings
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim
from mce.memory.claims.links import Link, links_of
from mce.memory.document import Document
from mce.workspace import Workspace


def check(workspace: Workspace, documents: Sequence[Document]) -> Iterator[Finding | Doubt]:
    links = {link.claim: link for document in documents for link in links_of(document)}
    judged = [
        (document, link.claim, judge(workspace, document, link))
        for document in documents
        for link in links_of(document)
    ]

    def explain(workspace: Workspace, document: Document, claim: Claim, verdict: Verdict) -> Account:
        link = links[claim]
        was = verdict.was.removeprefix(workspace.project.prefix)
        if link.sort == "heading":
            return _lost_heading(link, was, workspace.shared(Headings).successor(verdict.was, link.name))
        return _lost_file(link, was, verdict.now)

    return findings(workspace, "stale-link", judged, explain)


def judge(workspace: Workspace, document: Document, link: Link) -> Verdict:
    if link.sort == "heading":
        return workspace.shared(Headings).judge(document, link.claim.name, link.name)
    if link.sort == "note":
        return workspace.shared(ByName).note(document, link.name)
    if link.claim.ref.startswith("/"):
        return workspace.shared(ByName).slashed(link.name)
    return workspace.shared(ByName).tool(link.sort, link.name)


def _lost_heading(link: Link, file: str, now: str | None) -> Account:
    message = f"`{file}` has no heading `#{link.name}`"
    if now is None:
        return Account(message, "removed")
    suggestion = f"{link.claim.ref.partition('#')[0]}#{now}"
    return Account(f"{message}, which seems to be `#{now}` now", "renamed", suggestion)


def _lost_file(link: Link, was: str, now: str | None) -> Account:
    ref = link.claim.ref
    message = f"`{ref}` names `{was}`, which is gone"
    name = now and _new_name(link, was, now)
    if not name:
        return Account(message, "moved" if now else "deleted")
    before, _, after = ref.rpartition(link.name)
    suggestion = before + name + after
    return Account(f"{message}, and seems to be `{suggestion}` now", "renamed", suggestion)


def _new_name(link: Link, was: str, now: str) -> str | None:
    if link.sort != "note":
        return next((name for _, name in names_of(now)), None)
    base = "".join(f"{folder}/" for folder in was.split("/")[: -len(link.name.split("/"))])
    name = now.removeprefix(base) if now.startswith(base) else posixpath.basename(now)
    return name if link.name.endswith(".md") else name.removesuffix(".md")
