"""Remarks are many and ask for nothing, so a person gets their number and the errors stay in view."""

from collections.abc import Sequence

from mce.checks.finding import Finding
from mce.text.markup import count


def fold(findings: Sequence[Finding], command: str) -> tuple[list[Finding], str]:
    """The findings to list, and a line for the rest. One with a fix is listed, as it explains a change."""
    listed = [finding for finding in findings if finding.severity != "info" or finding.fix]
    folded = len(findings) - len(listed)
    line = (
        f"Not listed: {count(folded, 'remark')} on cited code that has changed since; see `{command} --json`."
    )
    return listed, line if folded else ""
