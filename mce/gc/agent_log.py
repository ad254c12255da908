"""Appending a reflection to a subagent's log, as a change that `mce undo` can take back."""

from collections.abc import Sequence
from datetime import date

from mce.checks.finding import Finding
from mce.errors import MceError
from mce.gc.change import Change
from mce.memory.document import Unreadable, read_document
from mce.memory.subagents import REFLECTION_END, REFLECTION_HEADING, Agent


def log_change(agent: Agent, lines: Sequence[str], causes: Sequence[Finding]) -> Change:
    """Today's log with `lines` as a reflection at its end. Raises `MceError` if it cannot be read."""
    path = agent.log_folder / f"{date.today()}.md"
    before, newline = None, "\n"
    if path.exists() or path.is_symlink():
        log = Unreadable(path, "it is a symbolic link") if path.is_symlink() else read_document(path)
        if isinstance(log, Unreadable):
            raise MceError(f"the reflection was not added to {path}: {log.cause}")
        before, newline = log.text, log.newline
    gap = ""
    if before:  # End its last line, and leave a blank one.
        gap = newline if before.endswith(("\n", "\r")) else newline * 2
    block = newline.join([REFLECTION_HEADING, "", *(f"- {line}" for line in lines), "", REFLECTION_END, ""])
    after = f"{before or ''}{gap}{block}".encode()
    return Change(path, agent.log_folder, None if before is None else before.encode(), after, tuple(causes))
