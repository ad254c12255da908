"""Each document's sentences and their terms, worked out once for all who compare them."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from mce.checks.finding import Place
from mce.checks.meaning import words as w
from mce.checks.meaning.topics import TOPICS
from mce.memory.document import Document
from mce.memory.links import is_topic_index
from mce.memory.statements import Statement, statements_of
from mce.workspace import Workspace

SHORT_NOTE = 60
"""Distinct terms: about a paragraph."""

_DATED = re.compile(r"20\d\d-?[01]\d-?[0-3]\d|(?<![a-z])(?:session|pr|issue|sprint|round)[-_]?\d", re.I)
_LINK = re.compile(r"\[[^\]]*\](?:\([^)]*\)|\])\W*")
_PART = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}")
_IDEOGRAPHS = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")


class Sentence(NamedTuple):
    statement: Statement
    terms: frozenset[str]

    @property
    def place(self) -> Place:
        return Place(self.statement.document.path, self.statement.line, self.statement.text)


class Reading:
    """One document's prose. A row means nothing without its header, and a ticked item decides nothing."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.sentences = [
            Sentence(each, w.terms_of(w.words_of(each.text)))
            for each in statements_of(
                document, skip=lambda block: block.kind == "row" or block.task is not None
            )
            if not is_link(each.text)
        ]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(sentence.terms for sentence in self.sentences))

    @cached_property
    def title(self) -> frozenset[str]:
        """The terms of its name or opening heading, and of its description."""
        document = self.document
        heading = next(
            (document.text[b.start : b.end] for b in document.blocks[:1] if b.kind == "heading"), ""
        )
        name = re.sub(r"[-_]", " ", document.name or heading)
        return w.terms_of(w.words_of(f"{name} {document.description}"[:1000]))

    @property
    def is_short(self) -> bool:
        """Whether it has room for only one subject."""
        return len(self.terms) <= SHORT_NOTE

    @property
    def is_listing(self) -> bool:
        return self.document.is_index or is_topic_index(self.document)

    @cached_property
    def is_record(self) -> bool:
        """Whether it tells of one day or one piece of work, so that another may well say otherwise."""
        return bool(_DATED.search(self.document.path.name)) and not self.document.is_episode


def is_link(text: str) -> bool:
    """Whether the text only points at something, as an item under "Related" does."""
    return text.startswith("[") and bool(_LINK.fullmatch(text))


def read(workspace: Workspace, document: Document) -> Reading:
    readings = workspace.shared(_readings)
    if document not in readings:
        readings[document] = Reading(document)
    return readings[document]


def _readings(_: Workspace) -> dict[Document, Reading]:
    return {}


@lru_cache(maxsize=1 << 12)  # The texts that are most alike are compared again and again.
def features(terms: frozenset[str]) -> frozenset[str]:
    """What to find a text's neighbours by: its terms, the parts of its paths and names, and their topics."""
    return frozenset().union(*map(_features, terms))


@lru_cache(maxsize=1 << 17)
def _features(term: str) -> frozenset[str]:
    found = {term}
    if term.isascii() and term.isalpha():
        return frozenset((term, *TOPICS.get(term, ())))
    if not term.isascii() and (
        runs := _IDEOGRAPHS.findall(term)
    ):  # Scripts without spaces, two signs at a time.
        found = {run[at : at + 2] for run in runs for at in range(len(run) - 1)}
        found |= w.terms_of(_PART.findall(term))
    elif not term.isalpha():
        found |= w.terms_of(_PART.findall(term))
    return frozenset(found.union(*(TOPICS.get(each, ()) for each in found)))
