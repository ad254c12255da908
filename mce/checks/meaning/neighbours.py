"""The texts most like a text, by TF-IDF, with a fixed amount of work for each."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

MAX_LOOKUPS = 150
"""How many entries of the index one search reads, rarest terms first."""
MAX_TERMS = 60
"""A text is filed under no more than this many of its rarest terms."""


class Weights:
    """How much a shared term tells: the rarer, the more."""

    def __init__(self, texts: Sequence[frozenset[str]]) -> None:
        self.counts = Counter(chain.from_iterable(texts))
        total = len(texts) + 1
        self._squares = {term: math.log(1 + total / count) ** 2 for term, count in self.counts.items()}

    def mass(self, terms: Iterable[str]) -> float:
        return math.fsum(map(self._squares.__getitem__, terms))  # Exact, so a set's order does not matter.

    def cosine(self, ours: frozenset[str], theirs: frozenset[str]) -> float:
        shared = self.mass(ours & theirs)
        return shared / math.sqrt(self.mass(ours) * self.mass(theirs)) if shared else 0


class Neighbours:
    def __init__(self, texts: Sequence[frozenset[str]], weights: Weights) -> None:
        self._texts, self._weights = texts, weights
        self._sizes = [math.sqrt(weights.mass(text)) for text in texts]
        self._postings: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(texts):
            for term in self._rarest(text) if len(text) > MAX_TERMS else text:
                self._postings[term].append(number)

    def _rarest(self, terms: Iterable[str]) -> list[str]:
        counts = self._weights.counts
        return sorted(sorted(term for term in terms if counts[term] > 1), key=counts.__getitem__)[:MAX_TERMS]

    def nearest(self, terms: frozenset[str], count: int, but: int = -1) -> list[tuple[float, int]]:
        """The cosine and the number of the nearest texts, other than number `but`."""
        postings, met, room = self._postings, [], MAX_LOOKUPS
        for term in self._rarest(postings.keys() & terms):
            numbers = postings[term]
            if len(numbers) > room:
                break
            met += numbers
            room -= len(numbers)
        shared = Counter(met)
        shared.pop(but, None)
        mass, texts, sizes = self._weights.mass, self._texts, self._sizes
        size = math.sqrt(mass(terms))
        likely = sorted(shared, key=shared.__getitem__, reverse=True)[: count * 2 + 4]
        return sorted([(mass(terms & texts[n]) / size / sizes[n], n) for n in likely], reverse=True)[:count]
