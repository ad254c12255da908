"""Where evidence comes from, and finding a quote there. A new source is one entry in `SOURCES`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from mce.errors import MceError
from mce.memory.document import Document, read_document
from mce.memory.statements import statements_of
from mce.redact import redact
from mce.review.messages import MESSAGE, find_message
from mce.review.proposal import Evidence
from mce.text.markup import one_line
from mce.workspace import Workspace

Span = tuple[int, int]

MAX_EVIDENCE = 50


def spans_of(document: Document, quote: str) -> list[Span]:
    """Where `quote` stands, however its lines are wrapped. A whole sentence is also known when redacted."""
    if not (words := quote.split()):
        return []
    pattern = r"\s[\s>]*".join(map(re.escape, words))
    edges = r"(?<!\w)" * words[0][0].isalnum(), r"(?!\w)" * words[-1][-1].isalnum()
    found = [match.span() for match in re.finditer(pattern.join(edges), document.text)] or [
        match.span() for match in re.finditer(pattern, document.text) if not quote.isascii()
    ]
    flat = " ".join(words)
    return found or [(each.start, each.end) for each in statements_of(document) if redact(each.text) == flat]


def _cite_file(workspace: Workspace, evidence: Evidence) -> Evidence:
    document = workspace.document(evidence.ref)
    shown = workspace.project.show(document.path)
    if not (lines := [document.line_of(start) for start, _ in spans_of(document, evidence.quote)]):
        raise MceError(f'the quote "{one_line(evidence.quote, 80)}" is not in {shown}')
    line = evidence.line if evidence.line in lines else lines[0]
    # A secret may be known as one only by the words before it, which a quote can leave out.
    if not spans_of(document.with_text(redact(document.text)), redact(evidence.quote)):
        whole = {redact(each.text) for each in statements_of(document)}
        if " ".join(redact(evidence.quote).split()) not in whole:
            raise MceError(f"a quote from {shown}:{line} holds part of a secret; quote the whole sentence")
    return Evidence(shown, evidence.quote, line)


def _in_file(workspace: Workspace, evidence: Evidence) -> bool:
    path = workspace.path(evidence.ref)
    document = workspace.memory.documents.get(path) or read_document(path)
    if not isinstance(document, Document):
        return False
    # A quote of several sentences is kept redacted, too.
    quote, text = evidence.quote, document.text
    # Most stand as they were quoted, and making a pattern for each is slow.
    before, found, after = text.partition(quote) if quote.strip() else ("", "", "")
    if found and not re.search(r"\w", before[-1:] + after[:1]):
        return True
    return bool(spans_of(document, quote) or spans_of(document.with_text(redact(document.text)), quote))


def _cite_message(workspace: Workspace, evidence: Evidence) -> Evidence:
    message = find_message(workspace.cache.get(MESSAGE), evidence.ref)
    return Evidence(message.ref, message.check(evidence.quote), 0, MESSAGE)


class Source(NamedTuple):
    cite: Callable[[Workspace, Evidence], Evidence]
    """The evidence as we keep it. Raises `MceError` if the source is unknown or lacks the quote."""
    stands: Callable[[Workspace, Evidence], bool]
    """Whether it still holds. A record of the past always does."""


SOURCES = {"file": Source(_cite_file, _in_file), MESSAGE: Source(_cite_message, lambda *_: True)}


def missing(workspace: Workspace, evidence: tuple[Evidence, ...]) -> Evidence | None:
    """The first piece that no longer holds."""
    known = (each for each in evidence if each.source in SOURCES)
    return next((each for each in known if not SOURCES[each.source].stands(workspace, each)), None)
