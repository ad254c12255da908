"""Lines that a manifest or a settings file has outdated. They are `stale-value` or `stale-command`.

Each module's `judge` gives the claims of one document with what the code says of them, confirmed or not.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from mce.checks.declared import dependencies, managers, scripts, settings, versions
from mce.checks.declared.judged import Judged, dated
from mce.checks.finding import Doubt, Finding
from mce.checks.stale import findings
from mce.evidence.past import Past
from mce.memory.document import Document
from mce.workspace import Workspace

Judge = Callable[[Workspace, Document], Iterable[Judged]]

JUDGES: dict[str, tuple[Judge, ...]] = {
    "stale-value": (versions.judge, dependencies.judge, settings.judge),
    "stale-command": (managers.judge, scripts.judge),
}


def check(workspace: Workspace, documents: Sequence[Document], kind: str) -> Iterator[Finding | Doubt]:
    judged, accounts = [], {}
    for document in documents:
        for claim, verdict, account in (
            each for judge in JUDGES[kind] for each in judge(workspace, document)
        ):
            judged.append((document, claim, dated(workspace, document, claim, verdict, claim.ref)))
            accounts[claim] = account
    yield from findings(workspace, kind, judged, lambda _, __, claim, ___: accounts[claim])
    workspace.shared(Past).save()
