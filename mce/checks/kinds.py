"""The kinds of finding. A new check is a module in this package and a row in `KINDS`.

Severities, the order of a report, ignores, SARIF's rules and the JSON Schemas' list of kinds follow from it.
A check is imported only when it runs, so this table is cheap to load.
"""

from importlib import import_module
from typing import Any, Literal, NamedTuple, get_args

Severity = Literal["error", "warning", "info"]
LEVELS: tuple[Severity, ...] = get_args(Severity)
"""The gravest first."""

Subject = Literal["documents", "memory"]


class Kind(NamedTuple):
    severity: Severity
    summary: str
    module: str = ""
    """The module whose `check` finds it. Empty for a kind that a later step of the pass finds."""
    takes: Subject = "memory"
    """`check(workspace, documents)` holds each against the code; `check(workspace, memory)` sees all."""
    turn: int = 0
    """Where two fixes collide, the one with the lower turn goes first."""


# In order of importance.
KINDS: dict[str, Kind] = {
    "stale-path": Kind("error", "A cited file or folder is gone", "stale_path", "documents"),
    "stale-symbol": Kind("error", "A cited function or class is gone", "stale_symbol", "documents"),
    "stale-command": Kind("error", "A cited script, task or tool is gone", "stale_command", "documents"),
    "stale-value": Kind("error", "A stated value differs from the code's", "stale_value", "documents"),
    "stale-link": Kind("error", "A cited heading, note or skill is gone", "stale_link", "documents"),
    "dangling-link": Kind("error", "A link in an index leads to no note", "dangling_link"),
    "lost-note": Kind("warning", "A note has vanished or lost most of its text"),
    "secret": Kind("warning", "A note holds a credential", "secret"),
    "conflict": Kind("warning", 'A note widens a rule that says "only"'),
    "over-budget": Kind("warning", "There is more text than the host loads", "over_budget", turn=1),
    "broken-import": Kind("warning", "The host does not load an import", "broken_import", "documents"),
    "stranded-store": Kind("warning", "A worktree or a rename left notes behind", "stranded_store"),
    "unreadable": Kind("warning", "A file cannot be read as it stands", "unreadable"),
    "duplicate": Kind("warning", "Two notes or lines are the same", "duplicate", turn=-1),
    "stale-status": Kind("warning", "A status is out of date", "stale_status", "documents"),
    "near-duplicate": Kind("warning", "Two notes are nearly the same"),
    "orphan": Kind("warning", "The index does not reach a note", "orphan"),
    "unused-ignore": Kind("warning", "An ignore silences nothing"),
    "drifted": Kind(
        "info", "The code that a verified line is anchored to has changed", "drifted", "documents"
    ),
}
SEVERITIES = {name: kind.severity for name, kind in KINDS.items()}


def checks_of(subject: Subject) -> list[Any]:
    """The `check` functions that take `subject`."""
    modules = (kind.module for kind in KINDS.values() if kind.module and kind.takes == subject)
    return [import_module(f"mce.checks.{module}").check for module in modules]
