"""The kind `reword`: other words for a quote, or none."""

import re
from dataclasses import dataclass

from mce.checks.finding import Edit, Fix, splice
from mce.errors import MceError
from mce.memory.document import Document, once_per_document
from mce.memory.passage_edits import parents_of, removal, words_span
from mce.memory.passages import Passage, passages_of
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
from mce.review.proposal import Evidence, stable_id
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
    place: str | None = None
    """Set if the quote is a whole statement: `place_of` that statement."""

    def fix(self, workspace: Workspace) -> Fix:
        document = workspace.document(self.file)
        if self.place is not None:
            return self._fix_statement(workspace, document)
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

    def _fix_statement(self, workspace: Workspace, document: Document) -> Fix:
        if not (passage := self._statement(document)):
            raise MceError(f"the statement is no longer at {self.file}:{self.line}")
        span, name = words_span(document, passage), f"line {passage.line} of {document.path.name}"
        if self.text:
            return Fix(f"reword {name}", _rewording(workspace, document, span, self.text))
        try:
            edits = [Edit(document.path, *each) for each in removal(document, passage)]
        except ValueError as error:
            raise MceError(str(error)) from None
        return Fix(
            f"remove {name}", (*edits, *echoes(workspace.memory, document, Edit(document.path, *span, "")))
        )

    def _statement(self, document: Document) -> Passage | None:
        alike = _by_words(document).get(" ".join(self.old.split()), [])
        if self.place:
            alike = [each for each in alike if self.place in _places(document, each)]
        elif len(alike) > 1:
            alike = [each for each in alike if each.line == self.line]
        return alike[0] if len(alike) == 1 else None

    def own_span(self, workspace: Workspace) -> Span | None:
        document = workspace.document(self.file)
        passage = None if self.place is None else self._statement(document)
        return words_span(document, passage) if passage else None

    @property
    def turn(self) -> int:
        return 0 if self.place is None else -self.line

    def look_for_change(self, workspace: Workspace) -> bool:
        document = workspace.document(self.file)
        if self.place is not None and self._statement(document):
            return False
        if PLACEHOLDER in self.text:
            document = document.with_text(redact(document.text))
        if self.place is not None:
            return not self.text or bool(spans_of(document, self.text))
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


def words_of(document: Document, passage: Passage) -> str:
    """A statement as the ledger quotes it."""
    return redact(document.text[slice(*words_span(document, passage))]).replace("\r\n", "\n").strip()


def place_of(document: Document, passage: Passage) -> str:
    """What tells a statement from others with the same words. Empty if there are none."""
    others = [each for each in _by_words(document)[_flat(document, passage)] if each.span != passage.span]
    if not others:
        return ""
    under, line = _places(document, passage)
    return line if any(under in _places(document, each) for each in others) else under


def _places(document: Document, passage: Passage) -> tuple[str, str]:
    return (
        f"under {stable_id([redact(each).split() for each in parents_of(document, passage)])}",
        f"line {passage.line}",
    )


def _flat(document: Document, passage: Passage) -> str:
    return " ".join(words_of(document, passage).split())


@once_per_document
def _by_words(document: Document) -> dict[str, list[Passage]]:
    found: dict[str, list[Passage]] = {}
    for passage in passages_of(document):
        found.setdefault(_flat(document, passage), []).append(passage)
    return found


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
