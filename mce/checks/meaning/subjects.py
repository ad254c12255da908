"""Finding what a sentence may be about without comparing all pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

MAX_POSTINGS = 200
"""A term that leads to more subjects than this tells none of them apart, and is not followed."""


class Subject(NamedTuple):
    """What a sentence must mention to be worth comparing: at least `needed` of `terms`."""

    terms: frozenset[str]
    needed: int


class BySubject(Generic[T]):
    """An inverted index. A subject is filed under its rarest terms, enough that any match has one."""

    def __init__(self, entries: Iterable[tuple[Subject, T]]) -> None:
        items: dict[Subject, list[T]] = defaultdict(list)
        for subject, item in entries:
            items[subject].append(item)
        self._entries = list(items.items())
        frequency = Counter(term for subject in items for term in subject.terms)
        postings: dict[str, list[int]] = defaultdict(list)
        for number, (terms, needed) in enumerate(items):
            for term in sorted(terms, key=lambda each: (frequency[each], each))[: len(terms) - needed + 1]:
                postings[term].append(number)
        self._postings = {term: numbers for term, numbers in postings.items() if len(numbers) <= MAX_POSTINGS}

    def matching(self, terms: frozenset[str]) -> list[T]:
        """The items whose subject these terms mention, in a stable order."""
        entries, postings = self._entries, self._postings
        numbers = {
            number
            for term in terms
            for number in postings.get(term, ())
            if len(entries[number][0].terms & terms) >= entries[number][0].needed
        }
        return [item for number in sorted(numbers) for item in entries[number][1]]
