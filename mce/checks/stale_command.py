"""`stale-command`: a note cites a script, target or task that the project no longer defines.

The agent runs the command as written, and must then guess what replaced it.

Example: a note says "Fill the database with `make seed`", and a commit took `seed` out of the `Makefile`. The
fix marks the command as stale.
"""

from collections.abc import Iterator, Sequence

from mce.checks import declared
from mce.checks.finding import Doubt, Finding
from mce.checks.stale import Account, findings
from mce.evidence.tasks import Tasks
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim
from mce.memory.claims.commands import calls_of
from mce.memory.document import Document
from mce.workspace import Workspace


def check(workspace: Workspace, documents: Sequence[Document]) -> Iterator[Finding | Doubt]:
    judged = []
    for document in documents:
        if calls := calls_of(document):
            verdicts = workspace.shared(Tasks).judge(document, calls)
            judged += [(document, call.claim, verdict) for call, verdict in zip(calls, verdicts, strict=True)]
    yield from findings(workspace, "stale-command", judged, _explain)
    yield from declared.check(workspace, documents, "stale-command")


def _explain(workspace: Workspace, document: Document, claim: Claim, verdict: Verdict) -> Account:
    if verdict.commit is None:
        return Account(f"`{claim.ref}` cannot run: the project does not define `{claim.name}`", "missing")
    manifest = verdict.was.removeprefix(workspace.project.prefix)
    message = f"`{claim.name}` is no longer defined in `{manifest}`"
    if verdict.now is None:
        return Account(message, "deleted")
    if " " in verdict.now:  # A whole command, of another tool.
        return Account(f"{message}, and seems to be `{verdict.now}` now", "deleted", verdict.now)
    before, found, after = claim.ref.rpartition(claim.name)
    suggestion = before + verdict.now + after if found else claim.ref
    return Account(f"{message}, and seems to be `{verdict.now}` now", "deleted", suggestion)
