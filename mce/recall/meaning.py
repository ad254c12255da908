"""Ranking with the extra `semantic`: a quick model reads every note, and a careful one reads the leaders."""

from heapq import nlargest

from mce.recall.catalog import Catalog, Note
from mce.text import semantic

MAX_PASSAGES = 20_000
MAX_NEW = 1_000
"""Passages that one call reads for the first time. Later calls go on from there."""
LEADERS = 30
_PASSAGE, _PER_NOTE = 450, 8
_WORDS = 0.1
"""What the best match of words adds to a cosine."""
_UNRELATED = 0.1


def by_meaning(catalog: Catalog, query: str, by_words: dict[int, float]) -> dict[int, float]:
    cache = catalog.project.state_dir
    notes = sorted(catalog.notes(), key=lambda note: -by_words.get(note.id, 0))
    passages = [
        (note.id, _passage(note, start))
        for start in range(0, _PASSAGE * _PER_NOTE, _PASSAGE)
        for note in notes
        if start == 0 or start + _PASSAGE // 4 < len(note.text)
    ][:MAX_PASSAGES]
    if not passages:
        return by_words
    vectors = semantic.embed([text for _, text in passages], cache=cache, most_new=MAX_NEW)
    best: dict[int, tuple[float, str]] = {}
    for (key, text), cosine in zip(passages, (vectors @ semantic.embed([query])[0]).tolist(), strict=True):
        best[key] = max(best.get(key, (-1, "")), (cosine, text))
    cosines = {key: cosine for key, (cosine, _) in best.items()}
    if semantic.available(semantic.CAREFUL):
        leaders = nlargest(LEADERS, best, key=lambda key: cosines[key] + _WORDS * by_words.get(key, 0))
        vectors = semantic.embed([best[key][1] for key in leaders], semantic.CAREFUL, cache=cache)
        closer = (vectors @ semantic.embed([query], semantic.CAREFUL)[0]).tolist()
        # The others count as the least of these, so that none gains by going unread.
        second, least = dict(zip(leaders, closer, strict=True)), min(closer)
        cosines = {key: (cosine + 2 * second.get(key, least)) / 3 for key, cosine in cosines.items()}
    scores = {
        key: max(cosines.get(key, 0), 0) + _WORDS * by_words.get(key, 0)
        for key in {*by_words, *(key for key, cosine in cosines.items() if cosine > _UNRELATED)}
    }
    top = max(scores.values(), default=1)
    return {key: score / top for key, score in scores.items()}


def _passage(note: Note, start: int) -> str:
    """The first has the note's description, and each has its title."""
    parts = (note.title[:100], "" if start else note.description[:200], note.text[start : start + _PASSAGE])
    return ". ".join(filter(None, parts))
