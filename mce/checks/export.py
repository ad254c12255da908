"""Findings as the JSON that programs read. Keys may be added, never renamed."""

from typing import Any

from mce.checks.finding import Doubt, Finding, Place
from mce.project import Project
from mce.redact import redact


def place_json(project: Project, place: Place) -> dict[str, Any]:
    return {"file": project.show(place.path), "line": place.line, "quote": redact(place.quote)}


def finding_json(project: Project, finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.id,
        "kind": finding.kind,
        "severity": finding.severity,
        "file": project.show(finding.path),
        "line": finding.line,
        "ref": redact(finding.ref),
        "message": redact(finding.message),
        "proof": redact(finding.proof),
        "suggestion": finding.suggestion and redact(finding.suggestion),
        "commit": finding.commit,
        "other": finding.other and place_json(project, finding.other),
        "fix": finding.fix and redact(finding.fix.summary),
        **({"entries": [redact(entry) for entry in finding.entries]} if finding.entries else {}),
    }


def doubt_json(project: Project, doubt: Doubt) -> dict[str, Any]:
    return {
        "file": project.show(doubt.path),
        "line": doubt.line,
        "end": doubt.end,
        "score": round(doubt.score, 3),
        "why": [redact(reason) for reason in doubt.why],
        "ref": redact(doubt.ref) or None,
        "commit": doubt.commit,
    }
