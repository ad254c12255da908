"""`stale-value` for folders: a count or list matched a folder's entries, and no longer does.

The agent takes the list for the whole, and looks for what is gone or overlooks what is new.

Example: a note says "`packages/` has 38 packages", and a commit has since added one. Nothing is rewritten.
"""

from collections.abc import Iterator, Sequence

from mce.checks.finding import Doubt, Finding
from mce.checks.stale import Account, findings
from mce.evidence.counts import judge_count
from mce.evidence.lists import mismatches
from mce.evidence.paths import Paths
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim
from mce.memory.claims.listings import counts_of, listings_of
from mce.memory.document import Document
from mce.workspace import Workspace

_NAMES_SHOWN = 5
_CHANCE_IF_NEAR = 0.4

Explained = tuple[Claim, Verdict, Account]


def check(workspace: Workspace, documents: Sequence[Document]) -> Iterator[Finding | Doubt]:
    judged, accounts = [], {}
    for document in documents:
        for claim, verdict, account in (*_counts(workspace, document), *_lists(workspace, document)):
            if verdict.commit:
                judged.append((document, claim, verdict))
                accounts[claim] = account
            elif workspace.wants_doubts:
                line, why = (
                    document.line_of(claim.start),
                    f"{account.message}, but no commit shows that it was right",
                )
                yield Doubt(document.path, line, line, _CHANCE_IF_NEAR, (why,), claim.ref, kind="stale-value")
    yield from findings(workspace, "stale-value", judged, lambda _, __, claim, ___: accounts[claim])


def _counts(workspace: Workspace, document: Document) -> Iterator[Explained]:
    for count in counts_of(document):
        verdict, now = judge_count(workspace, document, count)
        if verdict.is_stale:
            folder = verdict.was.removeprefix(workspace.project.prefix)
            message = f"`{folder}/` has {now}, not {count.number}"
            yield count.claim, verdict, Account(message, "changed", now.partition(" ")[0])


def _lists(workspace: Workspace, document: Document) -> Iterator[Explained]:
    found = [each for listing in listings_of(document) for each in mismatches(workspace, document, listing)]
    paths = workspace.shared(Paths).judge([document]) if found else []
    # What is written as a path is for `stale-path` to judge.
    covered = {claim.start for _, claim, verdict in paths if verdict.state != "unknown"}
    reported = {(document.line_of(claim.start), verdict.was) for _, claim, verdict in paths}
    for claim, verdict, unlisted in found:
        path = verdict.was.removeprefix(workspace.project.prefix)
        if unlisted:
            names = ", ".join(f"`{name}`" for name in unlisted[:_NAMES_SHOWN])
            more = f" and {len(unlisted) - _NAMES_SHOWN} more" if len(unlisted) > _NAMES_SHOWN else ""
            yield (
                claim,
                verdict,
                Account(f"The list was all of `{path}/`, and now lacks {names}{more}", "added"),
            )
        elif claim.start not in covered and (document.line_of(claim.start), verdict.was) not in reported:
            covered.add(claim.start)
            yield claim, verdict, Account(f"`{claim.ref}` is listed, but `{path}` is gone", "removed")
