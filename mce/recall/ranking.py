"""How well each note answers a query."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing

from mce.recall.catalog import Catalog
from mce.recall.meaning import by_meaning
from mce.recall.terms import query_terms
from mce.text import semantic

# What a match is worth beside the word itself.
_SYNONYM, _RELATED, _SAME_START = 0.5, 0.35, 0.3
_SEARCH = "SELECT rowid, -bm25(words, 1.5, 1.5, 1) FROM words WHERE words MATCH ?"


def rank(catalog: Catalog, query: str) -> dict[int, float]:
    """A score above 0, and at most 1, for each note that bears on `query`, by the note's id."""
    scores = by_words(catalog, query)
    return by_meaning(catalog, query, scores) if semantic.available() else scores


def by_words(catalog: Catalog, query: str) -> dict[int, float]:
    """The ranking that needs no model: BM25, where a word's relatives stand in for it at a discount."""
    terms = query_terms(query)
    scores: dict[int, float] = {}
    for term, (same, related) in zip(terms, _relatives(terms), strict=True):
        start = f'"{term[: max(5, len(term) - 3)]}"*' if len(term) > 3 else ""
        tries = (
            (1, f'"{term}"'),
            (_SYNONYM, _any_of(same)),
            (_RELATED, _any_of(related)),
            (_SAME_START, start),
        )
        found: dict[int, float] = {}
        for weight, match in tries:
            hits = catalog.db.execute(_SEARCH, (match,)).fetchall() if match else []
            # However rare or many, a word's relatives never count for more than the word at its best.
            ceiling = max(found.values(), default=0) * weight**0.5
            most = max((weight * score for _, score in hits), default=0)
            scale = weight * (ceiling / most if most > ceiling > 0 else 1)
            for key, score in hits:
                found[key] = max(found.get(key, 0), scale * score)
        for key, score in found.items():
            scores[key] = scores.get(key, 0) + score
    best = max(scores.values(), default=1)
    return {key: score / best for key, score in scores.items()}


def _any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term}"' for term in sorted(terms))


def _relatives(terms: list[str]) -> list[tuple[set[str], set[str]]]:
    """For each term, the words that mean the same and those that go with it. FTS5 does the stemming."""
    with open(os.path.join(os.path.dirname(__file__), "topics.txt"), encoding="utf-8") as file:
        topics = [line.partition("|")[::2] for line in file if not line.startswith("#")]
    found = []
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE topics USING fts5(same, related, tokenize = 'porter ascii')")
        db.executemany("INSERT INTO topics VALUES (?, ?)", topics)
        for term in terms:
            same: set[str] = set()
            related: set[str] = set()
            for heads, others in db.execute("SELECT * FROM topics WHERE same MATCH ?", (f'"{term}"',)):
                same.update(heads.split())
                related.update(others.split())
            for heads, _ in db.execute("SELECT * FROM topics WHERE related MATCH ?", (f'"{term}"',)):
                related.update(heads.split())
            found.append((same - {term}, related - same - {term}))
    return found
