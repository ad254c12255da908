"""Words, and the terms among them: the stems that carry a sentence's subject."""

import re
from functools import lru_cache

from mce.checks.duplicate.sameness import SCOPE_WORDS

# A path, a dotted name and a hyphenated word are each one word.
_WORD = re.compile(r"\w+(?:[./'+-]\w+)*%?")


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
FILLERS = vocabulary(
    "a an the we you i it its it's they them their our your my this that these those there there's please"
    " always ever just also too well now then still any all every each both and or but only instead longer"
    " anymore again directly yourself here so up been was were which even additionally new"
)
ADDING = vocabulary("also too additionally well")
_EMPTY = vocabulary("use uses used keep keeps kept set sets make sure go goes")
_STOP = AUXILIARIES | NEGATIONS | PREPOSITIONS | EXCEPTIONS | CHANGES | PERMISSIONS | FILLERS | _EMPTY


def words_of(text: str) -> list[str]:
    """In lower case, without markup."""
    text = text.lower().replace("’", "'")
    for phrase, word in _PHRASES:
        if phrase in text:
            text = text.replace(phrase, word)
    return _WORD.findall(_TIME_OUT.sub("timeout", text) if " out" in text else text)


_PHRASES = (("pull request", "pr"), ("github actions", "github-actions"), ("gitlab ci", "gitlab-ci"))
_SAME = {
    "indentation": "indent",
    "db": "database",
    "repo": "repository",
    "configuration": "config",
    "deployment": "deploy",
    "written": "write",
    "built": "build",
    "sent": "send",
    "prs": "pr",
    "chars": "characters",
}
_TIME_OUT = re.compile(r"\btim(?:e[sd]?|ing) out\b")


@lru_cache(maxsize=1 << 17)
def term(word: str) -> str:
    """A word's stem, or nothing if the word says nothing of the subject."""
    word = word.strip("_").removesuffix("'s")
    word = _SAME.get(word, word)
    if word in _STOP:
        return ""
    if not word.isalpha():
        return word[:-1] if re.fullmatch(r"\d{3}s", word) else word
    for ending, replacement in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 2 + (ending in ("ing", "ed")):
            word = word.removesuffix(ending) + replacement
            break
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def terms_of(words: list[str]) -> frozenset[str]:
    return frozenset(filter(None, map(term, words)))


LIGHT = terms_of(words_of("run write add put create make want prefer stay live belong project codebase"))
"""Words that two wordings of one demand need not share."""
SCOPES = terms_of(words_of(" ".join(SCOPE_WORDS)))


def is_report(words: list[str]) -> bool:
    """Whether the words open like a log's entry: "Added a test", "Measured on Linux"."""
    return (
        bool(words) and words[0].endswith("ed") and not words[0].endswith("eed") and words[0] not in CHANGES
    )


def position(words: list[str], wanted: frozenset[str], start: int = 0) -> int:
    """Where the first of the `wanted` words stands, or the length if none does."""
    if wanted.isdisjoint(words):
        return len(words)
    return next((index for index in range(start, len(words)) if words[index] in wanted), len(words))
