"""The kind `reword`: other words for a quote, or none."""

import re
from dataclasses import dataclass

from mce.checks.finding import Edit, Fix, splice
from mce.errors import MceError
from mce.memory.document import Document
from mce.redact import PLACEHOLDER, redact
from mce.review.echoes import echoes
from mce.review.kinds.change import (
    Change,
    ChangeRequest,
    FileName,
    NewText,
    cited_side,
    new_words,
    with_line_ends,
)
from mce.review.proposal import Evidence
from mce.review.sources import Span, spans_of
from mce.review.withheld import with_values
from mce.workspace import Workspace

_BARE_LINE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?")


@dataclass(frozen=True, kw_only=True)
class Reword(Change):
    kind: str = "reword"
    line: int
    old: str
    text: str
    """Empty to remove the quote."""

    def fix(self, workspace: Workspace) -> Fix:
        document = workspace.document(self.file)
        spans = everywhere = spans_of(document, self.old)
        if len(spans) > 1:
            spans = [span for span in spans if document.line_of(span[0]) == self.line]
        if len(spans) != 1:
            raise MceError(f"the quote does not stand exactly once at {self.file}:{self.line}")
        summary = f"{'reword' if self.text else 'remove'} a sentence of {document.path.name}"
        cited, in_body = spans[0], [span for span in everywhere if span[0] >= document.front.end]
        if cited not in in_body and len(in_body) == 1:
            # A quote is first found in the description, which may only repeat the body's sentence.
            edits = _rewording(workspace, document, in_body[0], self.text)
            if any(each.path == document.path and each.start <= cited[0] < each.end for each in edits):
                return Fix(summary, edits)
        return Fix(summary, _rewording(workspace, document, cited, self.text))

    def look_for_change(self, workspace: Workspace) -> bool:
        document = workspace.document(self.file)
        if PLACEHOLDER in self.text:
            document = document.with_text(redact(document.text))
        new, old = spans_of(document, self.text), spans_of(document, self.old)
        left = [span for span in old if not any(start <= span[0] and span[1] <= end for start, end in new)]
        return bool(new or not self.text) and not left

    @property
    def wording(self) -> str:
        return self.text

    def as_request(self) -> dict[str, str]:
        return {"file": f"{self.file}:{self.line}", "text": self.text}


class RewordRequest(ChangeRequest, frozen=True, kw_only=True):
    """Put `text` in place of a quote. An empty `text` removes the quote."""

    text: NewText
    file: FileName | None = None

    def change(self, workspace: Workspace, evidence: tuple[Evidence, ...]) -> Reword:
        side = cited_side(workspace, evidence, "file", self.file)
        if self.text.split() == side.quote.split():
            aside = ", secrets aside; change a secret by hand" if PLACEHOLDER in side.quote else ""
            raise MceError(f'"text" is what the file says already{aside}')
        text = new_words(workspace, side.ref, self.text)
        return Reword(file=side.ref, line=side.line, old=side.quote, text=text)


def _rewording(workspace: Workspace, document: Document, span: Span, words: str) -> tuple[Edit, ...]:
    """The edit that puts `words` in place of `span`, then those that mend the sentence's repeats."""
    start, end = span
    text = with_line_ends(with_values(words, [(document, start, end)]), document)
    repeats = echoes(workspace.memory, document, Edit(document.path, start, end, text))
    if not text:
        if end < document.front.end and document.text[start - 1] + document.text[end] in ('""', "''"):
            marked = with_its_line(document, start - 1, end + 1)
            if document.text[marked[0] - 1] == "\n":  # An item of a list goes with its quotation marks.
                start, end = start - 1, end + 1
        start, end = with_its_line(document, start, end)
    edit = Edit(document.path, start, end, text)
    if start < document.front.end and text:
        old, new = document.front, document.with_text(splice(document.text, [edit])).front
        if new.problem != old.problem or [f.keys for f in new.fields] != [f.keys for f in old.fields]:
            raise MceError(f"the text would break the frontmatter of {workspace.project.show(document.path)}")
    return (edit, *repeats)


def with_its_line(document: Document, start: int, end: int) -> tuple[int, int]:
    """Leave no empty bullet or double space behind."""
    text = document.text
    first = max(document.line_span(document.line_of(start))[0], 1 if text.startswith("\ufeff") else 0)
    last = document.line_span(document.line_of(end))[1]
    if text[end:last].strip():
        return start, last - len(text[end:last].lstrip())
    if _BARE_LINE.fullmatch(text, first, start):
        line_end = "\r\n" if text.startswith("\r\n", last) else "\n"
        return first, min(len(text), last + len(line_end))
    return len(text[:start].rstrip(" \t")), end
