"""`stale-symbol`: a function, type or constant is cited as present, and is gone.

The agent searches for it in vain, calls it, or writes it anew.

Example: a note says "Call `net_price()`", and a commit has since renamed that to `net_total`. If the body is
the same, the fix rewrites the name. Otherwise it marks it as stale.
"""

from collections.abc import Iterator, Sequence

from mce.checks import stale_details
from mce.checks.finding import Doubt, Edit, Finding, Fix
from mce.checks.stale import Account, findings
from mce.evidence.affected import names_affected
from mce.evidence.code import Code
from mce.evidence.past import Past
from mce.evidence.reexports import with_doubt_if_passed_on
from mce.evidence.successors import likely_successor, successor
from mce.evidence.symbols import Symbols
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim
from mce.memory.document import Document
from mce.workspace import Workspace


def check(workspace: Workspace, documents: Sequence[Document]) -> Iterator[Finding | Doubt]:
    if workspace.verify_symbols:
        documents = names_affected(workspace, documents)
        judged = [
            (document, claim, with_doubt_if_passed_on(workspace.shared(Past), verdict))
            for document, claim, verdict in workspace.shared(Symbols).judge(documents)
        ]
        yield from findings(workspace, "stale-symbol", judged, _explain)
        gone = {(document, claim.start) for document, claim, verdict in judged if verdict.is_stale}
        yield from stale_details.check(workspace, documents, gone)
        workspace.shared(Past).save()


def _explain(workspace: Workspace, document: Document, claim: Claim, verdict: Verdict) -> Account:
    if verdict.commit is None:
        return Account(f"`{claim.name}` is not in the code", "missing")
    owner, _, name = claim.name.rpartition(".")
    shown, was = claim.name.removeprefix("_."), verdict.was.removeprefix(workspace.project.prefix)
    if verdict.now:
        now = verdict.now.removeprefix(workspace.project.prefix)
        return Account(f"`{name}` left `{was}`, and is defined in `{now}`", "moved", f"{now}::{name}")
    code = workspace.shared(Code)
    is_member = verdict.state == "moved"
    is_held = bool(code.holding({name}, labels=False))
    found = None if is_held else successor(workspace, name)
    if not found and (is_member or not is_held):
        likely = likely_successor(workspace, name, verdict.commit.sha, verdict.was)
        found = (likely, False) if likely else None
    if not found:
        rest = "" if is_held else ", and no code has it now"
        return Account(f"`{shown}` was removed from `{was}`{rest}", "deleted")
    new, is_certain = found
    types = {part for part in owner.split(".") if part[:1].isupper()}
    start = claim.name_end - len(name)
    if not is_certain or document.text[start : claim.name_end] != name or code.holding(types) != types:
        return Account(f"`{shown}` is gone from `{was}`, and seems to be `{new}` now", "renamed", new)
    rewrite = Fix(f"rewrite it as `{new}`", (Edit(document.path, start, claim.name_end, new),))
    return Account(f"`{shown}` was renamed to `{new}`", "renamed", new, rewrite)
