"""The kinds `archive` and `rewrite`, by which a whole note is retired, and `kept`, by which it is not."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from mce.checks.duplicate import reason_to_stay
from mce.checks.finding import Edit, Fix, splice
from mce.errors import MceError
from mce.memory.document import Document, read_document
from mce.memory.frontmatter_edits import scalar
from mce.memory.load import Memory
from mce.memory.summary import gist_of
from mce.project import Project
from mce.redact import redact
from mce.review.kinds.change import Change, with_line_ends
from mce.review.proposal import OPEN, Evidence, Proposal, stable_id
from mce.review.unlinking import with_hint, without_links_to
from mce.review.withheld import with_values
from mce.workspace import Workspace

# A mark, and what makes words a link. We add and remove these without changing what a note says.
_OUR_DOING = re.compile(
    r"(?:# )?\[STALE[^\]\n]*\]|# STALE|(?<=\])\([^()\n]*\)|\[\[[^\[\]|\n]*\||\bmem:|[\[\]\ufeff]"
)
_PLAIN_WORDS = re.compile(r"\w[\w ,'-]{10,120}\w(?=[\s.:]|$)")


def version_of(note: Document) -> str:
    """It changes with what a note says, and not with the frontmatter that hosts keep, or with line ends."""
    said = [note.description, note.body, *(item.value for item in note.front.under("task", "decisions"))]
    return stable_id(_OUR_DOING.sub("", " ".join(said)).split())


def quote_from(project: Project, note: Document) -> tuple[Evidence, ...]:
    """A few plain words of the note, by which the ledger sees that it is still there."""
    shown = redact(note.body)
    found = next(
        (each for each in _PLAIN_WORDS.finditer(note.text, note.front.end) if each[0] in shown), None
    )
    return (Evidence(project.show(note.path), found[0], note.line_of(found.start())),) if found else ()


def why_not_archived(memory: Memory, note: Document) -> str:
    """Empty if the note can be archived."""
    if not note.store or note.is_index:
        return "it is no note"
    links = memory.links[note.store]
    closed = memory.pinned | memory.instruction_paths
    if any(source.is_index and source.path in closed for source, _ in links.incoming[note]):
        return reason_to_stay(memory, links, note) or "the index that links it is pinned or imported"
    return reason_to_stay(memory, links, note)


@dataclass(frozen=True, kw_only=True)
class Retirement(Change):
    version: str
    """What the note said when it was judged."""

    takes_verdict = False
    is_about_wording = False

    def own_span(self, workspace: Workspace) -> tuple[int, int]:
        """The links to the note are mended to fit whatever else is changed first."""
        return 0, len(workspace.document(self.file).text)

    def note(self, workspace: Workspace) -> Document:
        """As planned so far. The file itself must still be what was judged."""
        note = workspace.document(self.file)
        on_disk = read_document(note.path, note.store)
        if not isinstance(on_disk, Document) or version_of(on_disk) != self.version:
            raise MceError(f"{self.file} has changed since the verdict; `mce audit` asks about it again")
        return note


@dataclass(frozen=True, kw_only=True)
class Archive(Retirement):
    kind: str = "archive"

    def fix(self, workspace: Workspace) -> Fix:
        note = self.note(workspace)
        if why := why_not_archived(workspace.memory, note):
            raise MceError(f"{note.path.name} cannot be archived: {why}")
        return Fix(f"archive {note.path.name}", tuple(without_links_to(workspace.memory, note)), (note.path,))


@dataclass(frozen=True, kw_only=True)
class Rewrite(Retirement):
    kind: str = "rewrite"
    text: str
    """The new body."""
    description: str = ""
    """The new description, if the old one is not to stay."""

    def fix(self, workspace: Workspace) -> Fix:
        note = self.note(workspace)
        start = len(note.text) - len(note.body.lstrip("\ufeff\r\n"))
        body = with_line_ends(with_values(self.text, [(note, start, len(note.text))]), note) + note.newline
        if note.front.end and not note.text[:start].endswith(("\n", "\r")):
            body = note.newline + body
        edits = [*self._described(note), Edit(note.path, start, len(note.text), body)]
        after = note.with_text(splice(note.text, edits))
        if [each.keys for each in after.front.fields] != [each.keys for each in note.front.fields]:
            raise MceError(f"the text would change the keys in the frontmatter of {self.file}")
        hint = self.description or gist_of(note.with_text(body))
        edits += with_hint(workspace.memory, note, hint) if hint else []
        return Fix(f"rewrite {note.path.name}", tuple(edits))

    def _described(self, note: Document) -> list[Edit]:
        old = next(
            (
                each
                for each in note.front.fields
                if each.value == note.description != ""
                and each.keys[-1] in ("description", "subject", "summary")
            ),
            None,
        )
        if not (old and self.description):
            return []
        written = note.text[old.start : old.end]
        start, end = old.start, old.start + len(written.rstrip())
        if note.text[start - 1] + note.text[end : end + 1] in ('""', "''"):
            start, end = start - 1, end + 1
        edit = Edit(note.path, start, end, scalar(self.description))
        if note.with_text(splice(note.text, [edit])).description != self.description:
            raise MceError(
                f'the description of {self.file} is too unusual to replace; leave "description" out'
            )
        return [edit]

    @property
    def wording(self) -> str:
        return self.text

    def edited(self, project: Project, fields: Mapping[str, str]) -> Self | None:
        rest = {key: value for key, value in fields.items() if key != "text"}
        if "text" not in fields:
            return super().edited(project, rest)
        if not fields["text"].strip() or self.status not in OPEN:
            raise MceError("only an open rewrite takes new words, and they cannot be empty")
        new = super().edited(project, rest)
        return new and replace(new, text=redact(fields["text"]), origin="person", status="new")


@dataclass(frozen=True, kw_only=True)
class Kept(Proposal):
    """The record that a reader has answered a note's card or a sheet of subjects. It is never open."""

    kind: str = "kept"
    status: str = "rejected"
    seen: tuple[str, ...] = ()
    """A hash of each thing that the reader was shown. Anything else is new, and is asked."""
    led_to: str = ""
    """The id of the proposal that the reader made, if any."""

    on_approval = "Approval changes no file: this only records what a reader has seen."
    is_queued = False
    is_about_wording = False
