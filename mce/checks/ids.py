"""A finding's id, which survives edits to other lines."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from mce.checks.finding import Finding
from mce.memory.document import Document
from mce.memory.load import Memory
from mce.workspace import Workspace

_LONGEST_KEY = 10_000


def identify(workspace: Workspace, memory: Memory, findings: Iterable[Finding]) -> list[Finding]:
    """Give each finding an id made from its own line's text, which edits to other lines don't change."""
    seen: Counter[str] = Counter()
    line_key, named = cache(_line_key), []
    for finding in findings:
        document = memory.documents.get(finding.path)
        # An id made from a password's line would let anyone who sees it test guesses.
        whole_file = finding.ref == finding.path.name or finding.kind == "secret"
        line = line_key(document, finding.line) if document and not whole_file else ""
        other = (
            f"{workspace.project.show(finding.other.path)}\0{finding.other.quote}" if finding.other else ""
        )
        key = "\0".join((finding.kind, workspace.project.show(finding.path), finding.ref, line, other))
        seen[key] += 1
        digest = hashlib.sha256(f"{key}\0{seen[key]}".encode(errors="surrogatepass"))
        named.append(replace(finding, id=digest.hexdigest()[:12]))
    return named


def _line_key(document: Document, line: int) -> str:
    """The line's text, or its hash if it is long enough to hold very many findings."""
    text = document.text[slice(*document.line_span(line))].strip()
    return text if len(text) <= _LONGEST_KEY else hashlib.sha256(text.encode(errors="replace")).hexdigest()
