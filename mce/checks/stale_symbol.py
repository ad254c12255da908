"""`stale-symbol`: a function, type or constant that is cited as present, and gone."""

from collections.abc import Iterator, Sequence

from mce.checks.context import Context
from mce.checks.evidence.symbols import Symbols
from mce.checks.evidence.verdict import Verdict
from mce.checks.finding import Finding
from mce.checks.stale import Account, findings
from mce.memory.claims import Claim
from mce.memory.document import Document


def check(context: Context, documents: Sequence[Document]) -> Iterator[Finding]:
    if context.verify_symbols:
        yield from findings(context, "stale-symbol", context.shared(Symbols).judge(documents), _explain)


def _explain(context: Context, document: Document, claim: Claim, verdict: Verdict) -> Account:
    if verdict.commit is None:
        return Account(f"`{claim.name}` is not in the code", "missing")
    return Account(f"`{claim.name}` was removed from `{verdict.was}`, and no code has it now", "deleted")
