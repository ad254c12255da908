"""Findings as a person reads them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from mce.checks.finding import Finding
from mce.dream.causes import by_cause
from mce.project import Project
from mce.text.markup import count, one_line

if TYPE_CHECKING:
    from mce.dream.result import Dream

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
_LONGEST = 300


def echo_findings(
    project: Project, findings: Sequence[Finding], remedy: Callable[[Finding], tuple[str, str]]
) -> None:
    """Print each cause: `file:line`, what is wrong, the proof, and `remedy`'s label and phrase."""
    for cause in by_cause(findings):
        first, places = cause.findings[0], len(cause.findings)
        place = click.style(f"{_place(project, first)}:", bold=True)
        kind = click.style(first.kind, fg=_COLOURS[first.severity], bold=True)
        details = [("proof", first.proof)]
        if (other := first.other) and other.quote:
            where = f"{project.show(other.path)}:{other.line}"
            link = "and" if first.kind == "near-duplicate" else "but"
            details = [("says", first.ref), (link, f"{other.quote} ({where})"), *details]
        lines = [f"{place} {kind} {one_line(cause.message, _LONGEST)}"]
        lines += [_labelled(label, text) for label, text in details if text]
        label, phrase = shared = cause.common(remedy)
        if places > 1:
            lines[0] += f" ({places:,} places)"
            for finding in cause.findings:
                line = f"    {_place(project, finding)} {one_line(cause.detail(finding), _LONGEST)}".rstrip()
                own = remedy(finding)
                lines.append(line + (_labelled(*own) if own != shared and own[1] else ""))
        if phrase:
            lines.append(_labelled(label, phrase))
        click.echo("\n".join(lines) + "\n")


def _place(project: Project, finding: Finding) -> str:
    return f"{one_line(project.show(finding.path))}:{finding.line}"


def _labelled(label: str, text: str) -> str:
    return f"  {click.style(f'{label}:', fg='cyan')} {one_line(text, _LONGEST)}"


def tally(findings: Sequence[Finding]) -> str:
    """Such as "2 errors, 1 warning"."""
    numbers: Counter[str] = Counter(finding.severity for finding in findings)
    nouns = {"error": "error", "warning": "warning", "info": "remark"}
    return ", ".join(count(numbers[level], noun) for level, noun in nouns.items() if numbers[level])


def outcome(dream: "Dream") -> str:
    """What a dream found or, once it has changed notes, what it did and what is left."""
    if not dream.fixed:
        return tally(dream.findings) or "nothing is wrong"
    repaired = [finding for finding in dream.fixed if finding.fix and not finding.fix.is_mark]
    marked = len(dream.fixed) - len(repaired)
    parts = [f"fixed {tally(repaired)}"] if repaired else []
    if marked:
        parts.append(f"marked {count(marked, 'reference')} as stale")
    parts.append(f"{tally(dream.unfixed)} left" if dream.unfixed else "nothing else is wrong")
    return "; ".join(parts)
