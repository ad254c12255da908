"""`stale-command`: a script, target or task that is cited as present, and no longer defined."""

from collections.abc import Iterator, Sequence

from mce.checks.context import Context
from mce.checks.evidence.verdict import Verdict
from mce.checks.finding import Finding
from mce.checks.stale import Account, findings
from mce.memory.claims import Claim
from mce.memory.claims.commands import calls_of
from mce.memory.document import Document


def check(context: Context, documents: Sequence[Document]) -> Iterator[Finding]:
    judged = []
    for document in documents:
        if calls := calls_of(document):
            from mce.checks.evidence.tasks import Tasks

            verdicts = context.shared(Tasks).judge(document, calls)
            judged += [(document, call.claim, verdict) for call, verdict in zip(calls, verdicts, strict=True)]
    return findings(context, "stale-command", judged, _explain)


def _explain(context: Context, document: Document, claim: Claim, verdict: Verdict) -> Account:
    if verdict.commit is None:
        return Account(f"`{claim.ref}` cannot run: the project does not define `{claim.name}`", "missing")
    manifest = verdict.was.removeprefix(context.project.prefix)
    message = f"`{claim.name}` is no longer defined in `{manifest}`"
    if verdict.now is None:
        return Account(message, "deleted")
    suggestion = verdict.now.join(claim.ref.rsplit(claim.name, 1))
    return Account(f"{message}, and seems to be `{verdict.now}` now", "deleted", suggestion)
