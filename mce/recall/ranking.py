"""How well each note answers a query."""

from mce.recall.catalog import Catalog
from mce.recall.terms import query_terms


def rank(catalog: Catalog, query: str) -> dict[int, float]:
    """A score above 0, and at most 1, for each note that bears on `query`, by the note's id."""
    return by_words(catalog, query)


def by_words(catalog: Catalog, query: str) -> dict[int, float]:
    """The ranking that needs no model."""
    match = " OR ".join(f'"{term}"' for term in query_terms(query))
    sql = "SELECT rowid, -bm25(words, 2, 2, 1) FROM words WHERE words MATCH ?"
    scores = dict(catalog.db.execute(sql, (match,))) if match else {}
    best = max(scores.values(), default=1)
    return {key: score / best for key, score in scores.items()}
