"""What these checks share: making a claim, and dating it against the change."""

from typing import NamedTuple

from mce import git
from mce.checks.stale import Account
from mce.evidence.authorship import written_in
from mce.evidence.past import Past
from mce.evidence.tree import Tree
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim, claims_of
from mce.memory.claims.claim import Form, Kind
from mce.memory.claims.wording import Source
from mce.memory.document import Document
from mce.text.markdown import Block
from mce.workspace import Workspace

# A note this short states one fact.
_ONE_FACT = 1500


class Judged(NamedTuple):
    claim: Claim
    verdict: Verdict
    account: Account = Account("", "")
    """The words for it, if it is stale."""


def source_of(document: Document) -> Source:
    claims = claims_of(document)
    return claims[0].source if claims else Source(document)


def claim_at(kind: Kind, source: Source, block: Block, start: int, end: int) -> Claim:
    form: Form = "fence" if block.kind == "fence" else "code"
    return Claim(kind, source.text[start:end], start, end, end, form, source, block, None)


def may_be_record(document: Document) -> bool:
    """Long notes tell of past work, with the versions and settings of its time."""
    return document.store is not None and len(document.text) > _ONE_FACT


def line_at(document: Document, at: int) -> str:
    return document.text[slice(*document.line_span(document.line_of(at)))].strip()


def shown(workspace: Workspace, path: str) -> str:
    return path.removeprefix(workspace.project.prefix)


def _is_newer(workspace: Workspace, document: Document, claim: Claim, verdict: Verdict, text: str) -> bool:
    """Whether git shows that the document got `text` only with the change, or after it."""
    path = workspace.shared(Tree).path_of(document)
    if not (path and verdict.commit):
        return False
    past, parent = workspace.shared(Past), f"{verdict.commit.sha}^"
    if text.encode(errors="replace") in past.source(parent, path):
        return False
    sha = written_in(workspace, document, claim.start)
    question = f"follows {sha} {verdict.commit.sha}"
    command = ("merge-base", "--is-ancestor", verdict.commit.sha, sha)
    return bool(sha and past.lasting.get(question, lambda: git.ask(past.top, *command) is not None))


def dated(workspace: Workspace, document: Document, claim: Claim, verdict: Verdict, text: str) -> Verdict:
    """A change proves wrong only the text that was there before it."""
    if verdict.doubt or not _is_newer(workspace, document, claim, verdict, text):
        return verdict
    return verdict._replace(doubt="the line was written after that change")
