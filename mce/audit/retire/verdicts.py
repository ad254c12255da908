"""The verdicts on a note's card, and the proposals that they lead to."""

from dataclasses import replace
from typing import Annotated, NamedTuple

from msgspec import Meta

from mce.audit.retire.rank import Ranked
from mce.checks.finding import Finding, splice
from mce.checks.run import check_document
from mce.errors import MceError
from mce.memory.document import Document
from mce.redact import redact
from mce.review.json_input import Shape, Text
from mce.review.kinds.change import new_words, vetted
from mce.review.kinds.retire import Archive, Retirement, Rewrite, quote_from, version_of
from mce.review.ledger import Ledger
from mce.review.proposal import OPEN, Proposal, now, stable_id
from mce.review.withheld import secret_values
from mce.text.markup import one_line
from mce.workspace import Workspace


class Card(NamedTuple):
    ranked: Ranked
    is_whole: bool
    """Whether the item's text is all of the note."""


class ArchiveVerdict(Shape, frozen=True):
    """The note is finished work, or says nothing that is not said elsewhere."""

    reason: Annotated[Text, Meta(description="Why it can go, for the person who decides")]


class RewriteVerdict(Shape, frozen=True):
    """Cut a note that was shown whole down to its lasting lesson."""

    text: Annotated[Text, Meta(description="The new body; the frontmatter stays")]
    description: Annotated[Text, Meta(description="A new description, for the frontmatter and the index")] = (
        ""
    )
    reason: Text = ""


class KeepVerdict(Shape, frozen=True):
    """The note stays. It is asked about again when there is new evidence against it."""

    reason: Text = ""


def propose(ledger: Ledger, workspace: Workspace, card: Card, fields: Shape, origin: str) -> Proposal:
    """Enter the proposal for `archive` or `rewrite`. If a person has decided on it before, that stands."""
    note = card.ranked.note
    file, version = workspace.project.show(note.path), version_of(note)
    new: Retirement
    if isinstance(fields, RewriteVerdict):
        new = _rewrite(workspace, card, fields)
    else:
        assert isinstance(fields, ArchiveVerdict)
        if not fields.reason.strip():
            raise MceError('"reason" is empty; say why the note can go')
        new = Archive(file=file, version=version, rationale=fields.reason)
    proof = "; ".join(sign.why for sign in card.ranked.signs)
    new = replace(new, evidence=quote_from(workspace.project, note), origin=origin, proof=proof)
    new = vetted(workspace, new, secret_values(fields.text) if isinstance(fields, RewriteVerdict) else ())
    if isinstance(new, Rewrite):
        _require_sound(workspace, note, new)
    new = replace(new, id=stable_id(new.kind, file, version))
    old = ledger.find(new.id)
    if old and old.status in ("approved", "rejected"):
        return old
    if old and old.status not in OPEN:  # It was carried out, and the note has been restored since.
        new = replace(new, id=stable_id(new.id, old.run, now()))
    return ledger.save(new)


def _rewrite(workspace: Workspace, card: Card, fields: RewriteVerdict) -> Rewrite:
    note = card.ranked.note
    file = workspace.project.show(note.path)
    if not card.is_whole:
        raise MceError(
            f"only its card was shown; `mce audit {file}` shows the whole note, with an id to rewrite it by"
        )
    # A reader who was shown the frontmatter may hand it back. Only its description counts.
    given = note.with_text(redact(fields.text).strip() + "\n")
    description = one_line(
        fields.description or (given.description if given.description != note.description else "")
    )
    if not given.body.strip():
        raise MceError('"text" is empty; to remove the note, answer archive')
    if given.body.split() == redact(note.body).split() and not description:
        raise MceError('"text" is what the note says already; answer keep')
    text = new_words(workspace, file, given.body)
    return Rewrite(
        file=file, version=version_of(note), text=text, description=description, rationale=fields.reason
    )


def _require_sound(workspace: Workspace, note: Document, rewrite: Rewrite) -> None:
    """The new text is checked like any note."""
    edits = [edit for edit in rewrite.fix(workspace).edits if edit.path == note.path]
    for found in check_document(workspace, note.with_text(splice(note.text, edits))):
        if isinstance(found, Finding) and found.severity == "error" and found.ref in rewrite.text:
            raise MceError(f"the new words are wrong too: {found.message} ({found.proof})")
