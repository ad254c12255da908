"""Text as search terms. Notes and queries go through the same steps, and no term holds FTS syntax."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: words there are not set apart by spaces alone.
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0xD7FF), (0x20000, 0x3FFFF))
_WORD = re.compile(r"[A-Za-z0-9_]+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be been before being but by can could d did do
    does doing don each for from get had has have he her here his how i if in into is it its just ll m may me
    more most must my need needs no not now of on one only or our out over please re s she should so some such
    t than that the their them then there these they this those to too under up us ve very want was we were
    what when where which while who why will with would you your""".split()
)


def terms_of(text: str) -> list[str]:
    """Words in lower case. `parseURL` and `parse_url` both give `parse`, `url` and `parseurl`."""
    others: list[str] = []
    if not text.isascii():
        text, others = _part_scripts(text)
    return [*chain.from_iterable(map(_parts, _WORD.findall(text))), *others]


@lru_cache(maxsize=1 << 16)
def _parts(word: str) -> list[str]:
    parts = [part.lower() for part in _PART.findall(word)]
    return [*parts, "".join(parts)] if len(parts) > 1 else parts


def query_terms(text: str) -> list[str]:
    """The distinct terms that say what a query is about: all of them, if it has only common words."""
    terms = list(dict.fromkeys(terms_of(text)))
    # A pair of characters says more than its halves.
    paired = {half for term in terms if len(term) == 2 and _is_unspaced(term[0]) for half in term}
    return [term for term in terms if term not in STOP_WORDS and term not in paired] or terms


def _is_unspaced(character: str) -> bool:
    return any(low <= ord(character) <= high for low, high in _UNSPACED)


def _part_scripts(text: str) -> tuple[str, list[str]]:
    """The text's ASCII, accents removed, and the terms in other scripts."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    text = unicodedata.normalize("NFC", bare).replace("ß", "ss")
    foreign = [each for each in set(text) if not each.isascii()]
    text = text.translate({ord(each): " " for each in foreign if unicodedata.category(each)[0] not in "LMN"})
    terms: list[str] = []
    if unspaced := "".join(sorted(filter(_is_unspaced, foreign))):
        for run in re.findall(f"[{unspaced}]+", text):
            terms += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
        text = re.sub(f"[{unspaced}]+", " ", text)
    words = re.findall(r"[^\x00-/:-@\[-`{-\x7f]+|_", text)
    terms += [word.casefold() for word in words if not word.isascii()]
    return re.sub(r"(?<![A-Za-z0-9])[A-Za-z0-9]*+[^\x00-\x7f][^\x00-/:-@\[-`{-\x7f]*", " ", text), terms
