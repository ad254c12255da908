"""Output for programs: a file for each format, with `render(checked) -> str`."""

from mce.checks.finding import Finding
from mce.redact import redact


def describe(finding: Finding) -> str:
    """All that a reader needs, for a format that has one text for each finding."""
    fix = finding.fix.summary if finding.fix else finding.advice
    details = (f"{label}: {text}" for label, text in (("Proof", finding.proof), ("Fix", fix)) if text)
    return redact("\n".join((finding.message, *details)))
