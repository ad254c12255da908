"""Splitting text into words, and reducing words to terms: the stems that carry a sentence's subject.

There are two ways to split. `words_of` reads a sentence, and keeps `src/cart.py` or `force-push` whole.
`search_words` is for finding texts, and takes names and paths apart so that any part of one matches.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


MODALS = vocabulary("must should shall may can will need needs")
AUXILIARIES = MODALS | vocabulary("is are be being do does has have")
NEGATIONS = vocabulary(
    "no not never don't doesn't mustn't shouldn't can't cannot won't isn't aren't avoid stop"
    " forbidden prohibited banned disallowed"
)
CONDITIONS = vocabulary("on upon when whenever if for after during while")
PLACES = vocabulary("in inside within under from to into at against through via")
PREPOSITIONS = CONDITIONS | PLACES | vocabulary("with by using before of as over per")
EXCEPTIONS = vocabulary("unless without except until outside")
CHANGES = vocabulary("now raised lowered bumped increased decreased reduced changed switched moved")
PERMISSIONS = vocabulary("allowed permitted fine ok okay acceptable")
LIGHT_WORDS = vocabulary("run write add put create make want prefer stay live belong project codebase")
"""Words that two wordings of one demand need not share."""

_FILLERS = vocabulary(
    "a an the we you i it its it's they them their our your my this that these those there there's please"
    " always ever just also too well now then still any all every each both and or but only instead longer"
    " anymore again directly yourself here so up been was were which even additionally new"
    " use uses used keep keeps kept set sets make sure go goes"
)
_NO_TERMS = AUXILIARIES | NEGATIONS | PREPOSITIONS | EXCEPTIONS | CHANGES | PERMISSIONS | _FILLERS
# Fewer words are left out of a search, where "use", "stop" or "new" may be part of a name.
_NOT_SEARCHED = vocabulary(
    """a about after again all also am an and any are as at be been before being but by can could d did do
    does doing don each for from get had has have he her here his how i if in into is it its just ll m may me
    more most must my need needs no not now of on one only or our out over please re s she should so some such
    t than that the their them then there these they this those to too under up us ve very want was we were
    what when where which while who why will with would you your"""
)
# Abbreviations and irregular forms, which a stemmer does not know.
_FULL_FORMS = {
    "db": "database",
    "repo": "repository",
    "repos": "repository",
    "config": "configuration",
    "chars": "characters",
    "prs": "pr",
    "written": "write",
    "built": "build",
    "sent": "send",
}

_WORD = re.compile(r"\w+(?:[./'+-]\w+)*%?")
_TIME_OUT = re.compile(r"\btim(?:e[sd]?|ing) out\b")
_ASCII_NAME = re.compile(r"[A-Za-z0-9_]+")
_LOWER = r"[^\W\d_A-Z]"
_NAME_PART = re.compile(rf"[A-Z]{{2,}}s(?!{_LOWER})|[A-Z]+(?!{_LOWER})|[A-Z]?{_LOWER}+|\d+")
_NO_ASCII_PUNCTUATION = r"[^\x00-/:-@\[-`{-\x7f]"
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: words there are not set apart by spaces alone.
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0xD7FF), (0x20000, 0x3FFFF))


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """The English stem of a word in lower case: "retries" and "retry" have the same."""
    if not (word.isascii() and word.isalpha()):
        return word
    import snowballstemmer

    # A stemmer has state, so threads can't share one. A new one costs next to nothing.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def words_of(text: str) -> list[str]:
    """A sentence's words, in lower case and without markup."""
    text = text.lower().replace("’", "'").replace("pull request", "pr")
    return _WORD.findall(_TIME_OUT.sub("timeout", text) if " out" in text else text)


@lru_cache(maxsize=1 << 17)
def term(word: str) -> str:
    """A word's stem, or nothing if the word says nothing of the subject."""
    word = word.strip("_").removesuffix("'s")
    if word in _NO_TERMS:
        return ""
    if word.endswith("s") and word[:-1].isdigit() and len(word) == 4:
        return word[:-1]  # "503s" is the plural of a status code, while "30s" is a time.
    return stem(_FULL_FORMS.get(word, word))


def terms_of(words: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(term, words)))


def position(words: Sequence[str], wanted: frozenset[str], start: int = 0) -> int:
    """Where the first of the `wanted` words stands, or the length if none does."""
    if wanted.isdisjoint(words):
        return len(words)
    return next((position for position in range(start, len(words)) if words[position] in wanted), len(words))


def name_parts(name: str) -> list[str]:
    """`parseHTTPHeader_v2` gives parse, http, header, v, 2."""
    return [part.casefold() for part in _NAME_PART.findall(name)]


def search_words(text: str) -> list[str]:
    """Words in lower case, without accents. None holds punctuation, so none is search syntax.

    `parseURL` and `parse_url` both give `parse`, `url` and `parseurl`. A script without spaces gives each
    character and each two neighbours.
    """
    others: list[str] = []
    if not text.isascii():
        text, others = _separate_scripts(text)
    return [*chain.from_iterable(map(_parts_and_whole, _ASCII_NAME.findall(text))), *others]


def key_words(text: str) -> list[str]:
    """The distinct search words that say what a text is about."""
    words = list(dict.fromkeys(search_words(text)))
    # A pair of characters says more than its halves.
    halves = {half for word in words if len(word) == 2 and _is_unspaced(word[0]) for half in word}
    return [word for word in words if word not in _NOT_SEARCHED and word not in halves]


def query_words(query: str) -> list[str]:
    """A query's key words, or all of its words if it has only common ones."""
    return key_words(query) or list(dict.fromkeys(search_words(query)))


@lru_cache(maxsize=1 << 16)
def _parts_and_whole(name: str) -> list[str]:
    parts = name_parts(name)
    return [*parts, "".join(parts)] if len(parts) > 1 else parts


def _is_unspaced(character: str) -> bool:
    return any(low <= ord(character) <= high for low, high in _UNSPACED)


def _separate_scripts(text: str) -> tuple[str, list[str]]:
    """The text's ASCII, accents removed, and the words in other scripts."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    text = unicodedata.normalize("NFC", bare).replace("ß", "ss")
    foreign = [each for each in set(text) if not each.isascii()]
    text = text.translate({ord(each): " " for each in foreign if unicodedata.category(each)[0] not in "LMN"})
    found: list[str] = []
    if unspaced := "".join(sorted(filter(_is_unspaced, foreign))):
        for run in re.findall(f"[{unspaced}]+", text):
            found += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
        text = re.sub(f"[{unspaced}]+", " ", text)
    found += [word.casefold() for word in re.findall(f"{_NO_ASCII_PUNCTUATION}+", text) if not word.isascii()]
    foreign_word = rf"(?<![A-Za-z0-9])[A-Za-z0-9]*+[^\x00-\x7f]{_NO_ASCII_PUNCTUATION}*"
    return re.sub(foreign_word, " ", text), found
