"""What a plan is made of. It stands apart, so that the journal and the ledger need not import the checks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mce.checks.finding import Finding


@dataclass(frozen=True)
class Change:
    """One file's whole content, before and after. None is no file."""

    path: Path
    store: Path
    before: bytes | None
    after: bytes | None
    findings: tuple[Finding, ...] = ()
    mode: int | None = None
    mtime_ns: int | None = None
    """Like `mode`, what the file is given. By default it keeps its own."""
    moot: tuple[Finding, ...] = ()
    """Findings that go away with the change, though it is not their fix."""

    @property
    def action(self) -> Literal["edit", "archive", "create"]:
        if self.before is None:
            return "create"
        return "archive" if self.after is None else "edit"
