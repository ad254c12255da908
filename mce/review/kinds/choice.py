"""The kinds `supersede` and `merge`: of two quotes, one side stays and the other gives way."""

import hashlib
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from msgspec import Meta

from mce.checks.duplicate import merge_fix, obstacle_to_archiving
from mce.checks.finding import Edit, Fix
from mce.errors import MceError
from mce.memory.document import Document
from mce.memory.statements import statements_of
from mce.redact import PLACEHOLDER, redact
from mce.review.carried import merged_body
from mce.review.json_input import Text
from mce.review.kinds.change import (
    Change,
    ChangeRequest,
    NewText,
    cited_side,
    new_words,
    with_line_ends,
)
from mce.review.kinds.reword import Reword, with_its_line
from mce.review.proposal import Evidence
from mce.review.sources import spans_of
from mce.review.withheld import with_values
from mce.text.markup import count
from mce.workspace import Workspace

Keep = Annotated[Text, Meta(description="The side that stays: a cited file, with :LINE if it is cited twice")]


@dataclass(frozen=True, kw_only=True)
class Choice(Change):
    """Its `file` is the side that gives way."""

    keep: str
    """The place of the quote that stays."""
    versions: dict[str, str] | None = None
    """By file, what each note said when it was judged, if one is to be archived."""

    def keeps(self, side: Evidence) -> bool:
        return side.place == self.keep

    def notes(self, workspace: Workspace) -> tuple[Document, Document]:
        """The side that stays and the note that goes, if that is as it was when judged and may go."""
        for ref, version in (self.versions or {}).items():
            if _version(workspace.document(ref)) != version:
                raise MceError(f"{ref} has changed since the verdict")
        kept, lost = workspace.document(self.keep.rpartition(":")[0]), workspace.document(self.file)
        if not lost.store or lost.is_index:
            raise MceError(f"{self.file} is no note, so it cannot be archived; use supersede or reword")
        if why := obstacle_to_archiving(workspace.memory, workspace.memory.links[lost.store], lost):
            raise MceError(f"{lost.path.name} cannot be archived: {why}")
        return kept, lost


@dataclass(frozen=True, kw_only=True)
class Supersede(Choice):
    """With `line`, `old` and `text` it rewords the side that gives way; else it archives that note."""

    kind: str = "supersede"
    line: int | None = None
    old: str | None = None
    text: str | None = None
    remove: Literal["note"] | None = None
    """Set if the note that goes says more than the quote."""

    is_dispute = True

    @property
    def _rewording(self) -> Reword | None:
        if self.old is None:
            return None
        return Reword(file=self.file, line=self.line or 0, old=self.old, text=self.text or "")

    def fix(self, workspace: Workspace) -> Fix:
        if rewording := self._rewording:
            return rewording.fix(workspace)
        kept, lost = self.notes(workspace)
        links = workspace.memory.links[lost.store] if lost.store else None
        assert links
        edits = []
        for source, pointer in links.incoming[lost]:
            if source is lost or not pointer.span:
                continue
            line = source.line_span(source.line_of(pointer.start))
            targets = {note for each, note in links.outgoing(source) if line[0] <= each.start < line[1]}
            if source.is_index and targets == {lost}:
                # The line sums up what no longer holds.
                edits.append(Edit(source.path, *with_its_line(source, *line), ""))
            elif kept.store is lost.store:
                edits.append(Edit(source.path, *pointer.span, links.respell(source, pointer, kept)))
        others = len(statements_of(lost)) - 1
        rest = f", with its {count(others, 'other sentence')}," if others > 0 else ""
        summary = f"archive {lost.path.name}{rest} as superseded by {kept.path.name}"
        return Fix(summary, tuple(dict.fromkeys(edits)), (lost.path,))

    def look_for_change(self, workspace: Workspace) -> bool:
        return self._rewording is not None and self._rewording.is_made(workspace)

    @property
    def takes_title(self) -> bool:
        """Whoever approves from the list sees only the title, which must not hide what is archived."""
        return not self.remove

    def as_request(self) -> dict[str, str]:
        return {"keep": self.keep}


class SupersedeRequest(ChangeRequest, frozen=True, kw_only=True):
    """One side holds. The other loses the quoted sentence or, as `remove` says, its whole note."""

    keep: Keep
    remove: Literal["sentence", "note"] = "sentence"

    def change(self, workspace: Workspace, evidence: tuple[Evidence, ...]) -> Supersede:
        """A rule takes the winner's words. A note loses the sentence, and is archived if it says no more."""
        kept, lost = _both_sides(workspace, evidence, self.keep)
        loser = workspace.document(lost.ref)
        is_rule = loser.path in workspace.memory.instruction_paths
        text = self.text
        if text is None:
            text = kept.quote if is_rule else ""
        if all(PLACEHOLDER in each for each in (kept.quote, lost.quote, text)):
            raise MceError("both sentences hold a secret, and none is copied between files; edit it by hand")
        if kept.ref == lost.ref:
            text = self.text or ""
        new, words = Supersede(keep=kept.place, file=lost.ref), new_words(workspace, lost.ref, text)
        if is_rule or loser.is_index or kept.ref == lost.ref:
            if self.remove == "note":
                raise MceError(f'{lost.ref} cannot be archived, so leave "remove" out')
            return replace(new, line=lost.line, old=lost.quote, text=words)
        spans, sentences = spans_of(loser, lost.quote), statements_of(loser)
        quoted = [s for s in sentences if any(start < s.end and s.start < end for start, end in spans)]
        says_more = len(quoted) < len(sentences) or any(b.kind in ("fence", "html") for b in loser.blocks)
        if self.remove == "sentence" and (says_more or text):
            # Taking out part of a sentence would leave the rest to say something else.
            here = [s for s in quoted if s.line <= lost.line <= loser.line_of(s.end)] or quoted
            line, old = (here[0].line, redact(here[0].text)) if len(here) == 1 else (lost.line, lost.quote)
            if len(old) < len(lost.quote) or not spans_of(loser, old):
                line, old = lost.line, lost.quote
            return replace(new, line=line, old=old, text=words)
        return replace(new, versions={lost.ref: _version(loser)}, remove="note" if says_more else None)


@dataclass(frozen=True, kw_only=True)
class Merge(Choice):
    kind: str = "merge"
    text: str

    def fix(self, workspace: Workspace) -> Fix:
        """The text becomes the survivor's body. What else either note said is kept below it."""
        kept, lost = self.notes(workspace)
        if not kept.store or kept.store is not lost.store or kept is lost or kept.is_index:
            raise MceError("only two notes of one store can be merged; use supersede or reword")
        quotes = [each.quote for each in self.evidence]
        quoted = [
            (note, *span) for note in (kept, lost) for quote in quotes for span in spans_of(note, quote)
        ]
        text = with_values(self.text, quoted)
        body = with_line_ends(merged_body(kept, lost, text, quotes), kept) + kept.newline
        fix = merge_fix(workspace.memory.links[kept.store], kept, [lost])
        if not fix:
            raise MceError(f"the frontmatter of {kept.path.name} is too unusual to extend")
        start = len(kept.text) - len(kept.body.lstrip("\ufeff\r\n"))
        edits = [each for each in fix.edits if each.path != kept.path or _in_front(each, kept, start)]
        if kept.front.end and not kept.text[:start].endswith("\n"):
            body = kept.newline + body
        edits.append(Edit(kept.path, start, len(kept.text), body))
        return Fix(f"merge {lost.path.name} into {kept.path.name}, and archive it", tuple(edits), fix.archive)

    @property
    def wording(self) -> str:
        return self.text

    def as_request(self) -> dict[str, str]:
        return {"keep": self.keep, "text": self.text}


class MergeRequest(ChangeRequest, frozen=True, kw_only=True):
    """Make two notes one, with `text` as its body. The first stays, unless `keep` names the other."""

    text: NewText
    keep: Keep | None = None

    def change(self, workspace: Workspace, evidence: tuple[Evidence, ...]) -> Merge:
        if not self.text.strip():
            raise MceError('"text" is empty')
        kept, lost = _both_sides(workspace, evidence, evidence[0].place if self.keep is None else self.keep)
        versions = {each.ref: _version(workspace.document(each.ref)) for each in (kept, lost)}
        text = new_words(workspace, kept.ref, self.text)
        return Merge(keep=kept.place, file=lost.ref, text=text, versions=versions)


def _both_sides(workspace: Workspace, evidence: tuple[Evidence, ...], keep: str) -> tuple[Evidence, Evidence]:
    """The side that stays, and the other."""
    if len(evidence) != 2 or evidence[0] == evidence[1]:
        raise MceError("it needs exactly two quotes as evidence, one from each side")
    first, second = evidence
    return (first, second) if cited_side(workspace, evidence, "keep", keep) == first else (second, first)


def _version(document: Document) -> str:
    """Hosts rewrite frontmatter and editors line ends, neither of which changes what a note says."""
    said = [document.body, *(item.value for item in document.front.under("decisions"))]
    return hashlib.sha256(" ".join(" ".join(said).split()).encode()).hexdigest()[:12]


def _in_front(edit: Edit, note: Document, body: int) -> bool:
    return edit.end <= body and edit.start < len(note.text)
