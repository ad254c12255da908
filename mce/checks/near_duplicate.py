"""`near-duplicate`: two notes of one store say the same thing in nearly the same words.

Each copy costs room when it is recalled, and a correction to one leaves the other wrong.

Example: one note says "Run the smoke tests against the payment sandbox before every release", and another the
same of "the full smoke tests". No measure of likeness is safe to merge by, so there is no fix.

Notes that follow one template, with another name or number filled in, are two facts and no finding.
"""

import re
from collections.abc import Iterable, Iterator

from mce.checks.duplicate.sameness import normalise, titles_agree
from mce.checks.duplicate.titles import SCOPE_WORDS, subjects_differ
from mce.checks.finding import Finding
from mce.checks.meaning.candidates import Candidate
from mce.checks.meaning.reading import Reading, is_link, outline
from mce.memory.document import Document
from mce.text import words as w

LEAST_SHARED = 0.8
"""Of the two bodies' terms."""
LEAST_TERMS = 5
LEAST_TERMS_OF_COPY = 30
"""A shorter text may lean on its heading for what it is about."""

_FACT = re.compile(r"`[^`\n]+`|\d+")
_SCOPES = w.terms_of(SCOPE_WORDS)
_LIGHT = w.terms_of(w.LIGHT_WORDS)
_REFUSING = w.terms_of(w.words_of("skip omit disable optional unnecessary dislike hate"))


def check(candidates: Iterable[Candidate]) -> Iterator[Finding]:
    """One finding for each note that repeats an earlier one."""
    told = set()
    for a, b, likeness in sorted(candidates, key=lambda each: -each.likeness):
        if likeness > 0.4 and a.reading not in told and (proof := _proof(a.reading, b.reading)):
            told.add(a.reading)
            path, line, quote = a.sentences[0].place
            yield Finding(
                "near-duplicate",
                path,
                line,
                quote,
                f"This note nearly repeats `{b.reading.document.path.name}`",
                proof=proof,
                other=b.sentences[0].place,
                advice="keep one, and move to it whatever only the other says",
            )


def _proof(a: Reading, b: Reading) -> str:
    """What makes two notes near-duplicates, or nothing if they may not be."""
    first, second = a.document, b.document
    if first.store is not second.store or first.is_episode or second.is_episode or a.is_record or b.is_record:
        return ""
    if len(a.terms & b.terms) < max(LEAST_TERMS, LEAST_SHARED * len(a.terms | b.terms)):
        return ""
    if normalise(first.body) == normalise(second.body) or _SCOPES & (
        w.terms_of(a.title_words) ^ w.terms_of(b.title_words)
    ):
        return ""  # Equal notes are for `duplicate` to judge.
    if subjects_differ(first, second, {}):
        return ""
    if min(len(a.terms), len(b.terms)) >= LEAST_TERMS_OF_COPY and _is_copy(first, second):
        return "apart from headings and links, all of one note stands word for word in the other"
    shared = _reworded(first, second)
    return f"they share {shared:.0%} of their key words, and all their numbers and code" if shared else ""


def _is_copy(first: Document, second: Document) -> bool:
    (ours, our_headings), (theirs, their_headings) = _parts(first), _parts(second)
    return (ours <= theirs or theirs <= ours) and _SCOPES.isdisjoint(our_headings ^ their_headings)


def _parts(note: Document) -> tuple[set[str], frozenset[str]]:
    """A note's paragraphs, items, rows and code, and the terms of its headings."""
    texts = [(block.kind == "heading", note.text[block.start : block.end]) for block in note.blocks]
    parts = {" ".join(text.split()) for is_heading, text in texts if not is_heading and not is_link(text)}
    return parts, w.terms_of(w.words_of(" ".join(text for is_heading, text in texts if is_heading)))


def _reworded(first: Document, second: Document) -> float:
    """The share of their terms that both have, if the rest changes no fact, and otherwise 0."""
    our_words, their_words = w.words_of(first.body), w.words_of(second.body)
    ours, theirs = w.terms_of(our_words) - _LIGHT, w.terms_of(their_words) - _LIGHT
    shared = len(ours & theirs) / max(len(ours | theirs), 1)
    # One word in place of another may be the whole point: "staging" for "production".
    if shared < LEAST_SHARED or not (ours <= theirs or theirs <= ours):
        return 0
    if (ours ^ theirs) & (_SCOPES | _REFUSING):
        return 0
    left_out = (ours ^ theirs) | _LIGHT
    our_order, their_order = (
        [t for t in outline(words) if t not in left_out] for words in (our_words, their_words)
    )
    if our_order != their_order:
        return 0
    return shared if _facts(first) == _facts(second) and titles_agree(first, second) else 0


def _facts(note: Document) -> list[str]:
    return _FACT.findall(note.body)
