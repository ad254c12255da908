"""Where evidence comes from, and finding a quote there. A new source is one entry in `SOURCES`."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mce.errors import MceError
from mce.files import write_atomically
from mce.memory.document import Document, read_document
from mce.memory.load import Memory, load_memory
from mce.memory.reflected import with_personas
from mce.memory.statements import statements_of
from mce.project import Project
from mce.redact import redact
from mce.review.messages import MESSAGE, find_message
from mce.review.proposal import Evidence
from mce.settings import load_settings
from mce.text.markup import one_line

Span = tuple[int, int]

MAX_EVIDENCE = 50

_GIVEN_RULES = "given-rules"


@dataclass(frozen=True)
class Scene:
    """What proposals are held against."""

    project: Project
    memory: Memory
    cache: dict[str, Any] = field(default_factory=dict, compare=False)
    """What a source of evidence has read, so that it reads once for all quotes."""

    def path(self, ref: str) -> Path:
        return Path(os.path.normpath(self.project.root / os.path.expanduser(ref)))

    def document(self, ref: str) -> Document:
        """A known note or instruction file. No other file is ever cited or changed."""
        documents = self.memory.documents
        path = self.path(ref)
        if found := documents.get(path) or ("\0" not in ref and documents.get(Path(os.path.realpath(path)))):
            return found
        named = [note for note in self.memory.notes if note.path.as_posix().endswith(f"/{ref}")]
        if len(named) == 1:
            return named[0]
        cause = "could mean several notes" if named else "is no note or instruction file of this project"
        raise MceError(f"{one_line(ref, 300)} {cause}")


def load_scene(project: Project) -> Scene:
    """With the instruction files that the last dream was given, since its report cites them."""
    try:
        names = (project.output_dir / _GIVEN_RULES).read_bytes().split(b"\0")
    except OSError:
        names = []
    given = tuple(Path(os.fsdecode(name)) for name in names if name)
    return Scene(project, with_personas(project, load_memory(project, load_settings(project), given)))


def remember_rule_files(project: Project, files: tuple[Path, ...]) -> None:
    path = project.output_dir / _GIVEN_RULES
    if files:
        write_atomically(path, b"\0".join(os.fsencode(os.path.realpath(file)) for file in files))
    else:
        path.unlink(missing_ok=True)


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


def _cite_file(scene: Scene, evidence: Evidence) -> Evidence:
    document = scene.document(evidence.ref)
    shown = scene.project.show(document.path)
    if not (lines := [document.line_of(start) for start, _ in spans_of(document, evidence.quote)]):
        raise MceError(f'the quote "{one_line(evidence.quote, 80)}" is not in {shown}')
    line = evidence.line if evidence.line in lines else lines[0]
    # A secret may be known as one only by the words before it, which a quote can leave out.
    if not spans_of(document.with_text(redact(document.text)), redact(evidence.quote)):
        whole = {redact(each.text) for each in statements_of(document)}
        if " ".join(redact(evidence.quote).split()) not in whole:
            raise MceError(f"a quote from {shown}:{line} holds part of a secret; quote the whole sentence")
    return Evidence(shown, evidence.quote, line)


def _in_file(scene: Scene, evidence: Evidence) -> bool:
    path = scene.path(evidence.ref)
    document = scene.memory.documents.get(path) or read_document(path)
    if not isinstance(document, Document):
        return False
    # A quote of several sentences is kept redacted, too.
    quote, text = evidence.quote, document.text
    # Most stand as they were quoted, and making a pattern for each is slow.
    before, found, after = text.partition(quote) if quote.strip() else ("", "", "")
    if found and not re.search(r"\w", before[-1:] + after[:1]):
        return True
    return bool(spans_of(document, quote) or spans_of(document.with_text(redact(document.text)), quote))


def _cite_message(scene: Scene, evidence: Evidence) -> Evidence:
    message = find_message(scene.cache.get(MESSAGE), evidence.ref)
    return Evidence(message.ref, message.check(evidence.quote), 0, MESSAGE)


class Source(NamedTuple):
    cite: Callable[[Scene, Evidence], Evidence]
    """The evidence as we keep it. Raises `MceError` if the source is unknown or lacks the quote."""
    stands: Callable[[Scene, Evidence], bool]
    """Whether it still holds. A record of the past always does."""


SOURCES = {"file": Source(_cite_file, _in_file), MESSAGE: Source(_cite_message, lambda *_: True)}


def missing(scene: Scene, evidence: tuple[Evidence, ...]) -> Evidence | None:
    """The first piece that no longer holds."""
    known = (each for each in evidence if each.source in SOURCES)
    return next((each for each in known if not SOURCES[each.source].stands(scene, each)), None)
