"""Findings by cause, for people: one moved folder is one entry with its places, not forty."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from mce.checks.finding import Finding


class Cause(NamedTuple):
    """Findings of one kind that have one proof."""

    findings: list[Finding]
    message: str
    """What is wrong in all of the places."""

    def detail(self, finding: Finding) -> str:
        """What `message` does not say of one place."""
        if finding.message == self.message:
            return ""
        return f"`{finding.ref}`" if _move(finding) else finding.message

    def common(self, remedy: Callable[[Finding], tuple[str, str]]) -> tuple[str, str]:
        """The label and phrase that `remedy` gives for every place. Empty if they differ."""
        first, *others = set(map(remedy, self.findings))
        return ("", "") if others else first


def by_cause(findings: Iterable[Finding]) -> list[Cause]:
    """The causes, in the order of their first findings."""
    groups: dict[Hashable, list[Finding]] = {}
    for number, finding in enumerate(findings):
        groups.setdefault(_cause_of(finding) or number, []).append(finding)
    return [Cause(group, _message(group)) for group in groups.values()]


def _cause_of(finding: Finding) -> Hashable:
    """None if it stands alone. Without a commit, only the same stale reference is the same cause."""
    if not finding.kind.startswith("stale-") or finding.other:
        return None
    event = (finding.commit, _move(finding)) if finding.commit else finding.message
    return finding.kind, finding.severity, finding.proof, event


def _move(finding: Finding) -> tuple[str, str] | None:
    """What moved, and where to: the old and the new path, less the end that they share."""
    if not (finding.kind == "stale-path" and finding.was and finding.suggestion):
        return None
    old, new = finding.was.split("/"), finding.suggestion.split("/")
    while len(old) > 1 and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old), "/".join(new)


def _message(findings: list[Finding]) -> str:
    first = findings[0]
    if all(each.message == first.message for each in findings):
        return first.message
    if move := _move(first):
        old, new = move
        return f"Files moved from `{old}/` to " + (f"`{new}/`" if new else "the project's root")
    return "One change made these wrong"
