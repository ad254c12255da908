"""Findings as a person reads them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from mce.checks.finding import Finding
from mce.project import Project
from mce.text.markup import count, one_line

if TYPE_CHECKING:
    from mce.dream.result import Dream

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
_LONGEST = 300


def echo_findings(
    project: Project, findings: Sequence[Finding], remedy: Callable[[Finding], tuple[str, str]]
) -> None:
    """Print `file:line`, what is wrong, the proof, and `remedy`'s label and phrase."""
    for finding in findings:
        place = click.style(f"{one_line(project.show(finding.path))}:{finding.line}:", bold=True)
        kind = click.style(finding.kind, fg=_COLOURS[finding.severity], bold=True)
        details = [("proof", finding.proof)]
        if (other := finding.other) and other.quote:
            where = f"{project.show(other.path)}:{other.line}"
            link = "and" if finding.kind == "near-duplicate" else "but"
            details = [("says", finding.ref), (link, f"{other.quote} ({where})"), *details]
        lines = [f"{place} {kind} {one_line(finding.message, _LONGEST)}"]
        lines += [
            f"  {click.style(f'{label}:', fg='cyan')} {one_line(text, _LONGEST)}"
            for label, text in (*details, remedy(finding))
            if text
        ]
        click.echo("\n".join(lines) + "\n")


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
