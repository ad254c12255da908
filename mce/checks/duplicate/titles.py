"""What a note is about, where its body does not say: its folder, names, description and index line."""

import re
from bisect import bisect_right
from typing import NamedTuple

from mce.memory.document import Document, once_per_document
from mce.memory.entries import entries_of
from mce.memory.links import Links

FILLER = frozenset(
    """a an and are as at be by copy dup duplicate for from how in is it note notes of on or the to use
    with""".split()
)
# Words that give a fact its scope or its sense, so that a title holding one is part of the fact.
SCOPE_WORDS = frozenset(
    """prod production staging stage dev development qa sandbox preview canary local remote ci linux windows
    macos mac ios android frontend backend client server mobile desktop web primary replica inbound outbound
    internal external public private admin guest eu us deprecated""".split()
)

# A file name made only of these tells notes apart, and says nothing of their subject.
_COUNTING = FILLER | set("one two three first second third old older new newer other again original".split())
_TYPES = frozenset({"user", "feedback", "project", "reference", "memory"})
_TERM = re.compile(r"\d+|[^\W\d_]{2,}")
_SERIAL = re.compile(r"[a-uw-z]\d+", re.I)  # Such as n07, but not the version v2.
_PROPER_NAME = re.compile(r"(?<=\w )[A-Z][a-z]+\b|\b[A-Z][a-z]+(?=['’]s\b)|(?<=@)\w+")
_LINK_TARGET = re.compile(r"\]\([^)\n]*\)")
_STEM_LENGTH = 4


class Listing(NamedTuple):
    """How an index presents a note."""

    section: str = ""
    label: str = ""
    hint: str = ""


def listings(links: Links) -> dict[Document, Listing]:
    """Each note's first listing."""
    found: dict[Document, Listing] = {}
    for index in links.indexes:
        entries = entries_of(index)
        starts = [entry.start for entry in entries]
        for pointer, note in links.outgoing(index):
            if not note or note in found:
                continue
            above = entries[bisect_right(starts, pointer.start) - 1].above
            first, last = index.line_span(index.line_of(pointer.start))
            before = index.text[max(first, pointer.start - 200) : pointer.start]
            words = index.text[pointer.start : pointer.end].rpartition("](")[0]
            hint = index.text[pointer.end : min(last, pointer.end + 400)]
            section = " ".join(each.text[:200] for each in above)
            label = before.lstrip("0123456789. \t") + words
            found[note] = Listing(*(_LINK_TARGET.sub(" ", text) for text in (section, label, hint)))
    return found


def subjects_differ(a: Document, b: Document, listed: dict[Document, Listing]) -> bool:
    """Whether two notes say their words of different things, such as two hosts, tickets or people."""
    if a.path.parent != b.path.parent:
        return True
    said = _said(a) | _said(b)
    ours, theirs = listed.get(a, Listing()), listed.get(b, Listing())
    names = [(a.name or _file_name(a), b.name or _file_name(b))]
    sentences = [(a.description, b.description)]
    if a in listed and b in listed:
        names += [(ours.label, theirs.label), (ours.section, theirs.section)]
        sentences.append((ours.hint, theirs.hint))
    is_described = bool(a.description and b.description)
    scopes = [_scopes(note, each) for note, each in ((a, ours), (b, theirs))]
    return (
        not {_stem(word) for word in scopes[0] ^ scopes[1]} <= said
        or any(_one_form(*pair, said) for pair in (*names, *sentences, (_file_name(a), _file_name(b))))
        or any(_only_in_names(*pair, said, is_described=is_described) for pair in names)
        or any(_names_another(x, b, y) and _names_another(y, a, x) for x, y in sentences)
    )


def _stem(word: str) -> str:
    return word if word.isdigit() else word[:_STEM_LENGTH]


def _terms(text: str) -> set[str]:
    return {_stem(word) for word in set(_TERM.findall(text.casefold())) - FILLER - _TYPES}


@once_per_document
def _said(note: Document) -> set[str]:
    return _terms(note.body)


def _file_name(note: Document) -> str:
    """Empty if it only counts the files: `note-2`, or `n07` for a note that has a name of its own."""
    stem = note.path.stem
    words = set(re.findall(r"[^\W\d_]+", stem.casefold()))
    return "" if (words and words <= _COUNTING) or (note.name and _SERIAL.fullmatch(stem)) else stem


def _scopes(note: Document, listing: Listing) -> frozenset[str]:
    return SCOPE_WORDS.intersection(_TERM.findall(f"{note.path.stem} {listing.label}".casefold()))


def _one_form(first: str, second: str, said: set[str]) -> bool:
    """Whether two titles have different numbers, or are one form filled in with words that the body lacks."""
    a, b = _terms(first), _terms(second)
    only_a, only_b = a - b - said, b - a - said
    numbers = all(any(word.isdigit() for word in only) for only in (only_a, only_b))
    return bool(only_a and only_b) and (numbers or len(a & b) >= max(len(a - b), len(b - a)))


def _only_in_names(first: str, second: str, said: set[str], *, is_described: bool) -> bool:
    """Whether each name stands for something that the body never mentions, as `alice` and `bob` do."""
    a, b = (
        {term for term in _terms(name) if len(term) > 2 or not term.isascii()} for name in (first, second)
    )
    # Beside a description, a name of several words is a headline, and two headlines can tell one story.
    is_headline = is_described and max(len(a), len(b)) > 1
    return bool(a - b and b - a) and said.isdisjoint(a | b) and not is_headline


def _names_another(sentence: str, other: Document, its_sentence: str) -> bool:
    """Whether a sentence has a proper name that the other note lacks."""
    known = _said(other) | _terms(f"{other.path.stem} {other.name} {its_sentence}")
    return not _terms(" ".join(_PROPER_NAME.findall(sentence))) <= known
