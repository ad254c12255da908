"""Whether a person's turn corrects, states a preference, decides, or says that a problem recurs.

A linear model reads each passage of the turn beside the assistant's line before. The strongest passage wins.
"""

from collections.abc import Iterable, Sequence
from math import exp, log
from typing import TYPE_CHECKING, NamedTuple

from mce.learn.classify import weights
from mce.learn.classify.features import Setting, features, passages, tail_of, unquoted, words_of
from mce.learn.classify.languages import foreign_kind
from mce.learn.pastes import split_pastes
from mce.text import semantic

if TYPE_CHECKING:
    from mce.text.semantic.inference import Floats

KINDS = ("correction", "preference", "decision", "pain")
THRESHOLD = 0.6
_CUE_ODDS = 4.0
_ENGLISH = frozenset("is it of or to".split())
_WORTH_A_VECTOR = 0.03


class Verdict(NamedTuple):
    kind: str
    sentence: str
    """The telling passage, exactly as the turn has it."""
    confidence: float


class _Passage(NamedTuple):
    text: str
    features: set[str]
    cue: str | None
    """None for English. Otherwise the kind that an outright cue gives, or nothing."""
    handicap: tuple[float, ...]


def classify(text: str, previous: str = "") -> Verdict | None:
    """The signal in a turn, if any, with no model. `previous` is what the assistant had just said."""
    return by_words(split_pastes(text)[1], previous)


def by_words(own_words: str, previous: str) -> Verdict | None:
    table = weights.load(weights.WORDS)
    return _strongest(_weigh(each, table) for each in _read(own_words, previous))


def by_meaning(own_words: str, previous: str) -> tuple[Verdict | None, int]:
    """The same with the extra `semantic`, and how many passages its model read."""
    words, table = weights.load(weights.WORDS), weights.load(weights.MEANING)
    read = [(each, _weigh(each, words)) for each in _read(own_words, previous)]
    foreign = [verdict for each, verdict in read if each.cue]
    likely = [each for each, verdict in read if each.cue is None and verdict.confidence > _WORTH_A_VECTOR]
    if not likely:
        return _strongest(foreign), 0
    vectors = vectors_of([each.text for each in likely], previous)
    shifts = (vectors @ weights.vector_rows(weights.MEANING)).tolist()
    weighed = [_weigh(each, table, shift) for each, shift in zip(likely, shifts, strict=True)]
    return _strongest([*foreign, *weighed]), len(likely) + 1


def vectors_of(texts: Sequence[str], previous: str) -> "Floats":
    """Each text's vector, and as one more dimension how close it stays to the assistant's line."""
    vectors = semantic.embed([tail_of(previous), *map(unquoted, texts)])
    import numpy as np

    return np.column_stack([vectors[1:], vectors[1:] @ vectors[0]])


def _read(own_words: str, previous: str) -> list[_Passage]:
    setting, texts = Setting(previous), passages(own_words)
    # Each further sentence is a further chance of a false alarm, and an opening turn has little to correct.
    length = 0.8 * log(len(texts) or 1)
    handicap = (-length - setting.opening, -length, -length, -length)
    known = weights.load(weights.WORDS)
    read = []
    for text in texts:
        plain = unquoted(text)
        words = words_of(plain)
        read.append(_Passage(text, features(words, setting), _cue(plain, words, known), handicap))
    return read


def _cue(text: str, words: list[str], known: weights.Weights) -> str | None:
    """Other languages borrow English terms, and a terse English answer may be all names."""
    spoken = [word for word in words if word not in "|?#"]
    familiar = sum(len(word) > 2 and word in known for word in spoken)
    is_ascii = "".join(spoken).isascii()
    if familiar * 2 > len(spoken):
        return None
    if kind := foreign_kind(text):
        return kind
    if is_ascii:
        return None if len(spoken) < 4 or familiar * 6 >= len(spoken) or _ENGLISH.intersection(spoken) else ""
    return None if familiar > 1 and familiar * 3 >= len(spoken) else ""


def _weigh(passage: _Passage, table: weights.Weights, shift: Sequence[float] = (0, 0, 0, 0)) -> Verdict:
    if passage.cue is not None:
        return Verdict(passage.cue, passage.text, _CUE_ODDS / (1 + _CUE_ODDS) if passage.cue else 0)
    rows = filter(None, map(table.get, passage.features))
    columns = zip(table[weights.BIAS], passage.handicap, shift, *rows, strict=True)
    odds = [exp(min(sum(column), 30)) for column in columns]
    return Verdict(KINDS[odds.index(max(odds))], passage.text, 1 - 1 / (1 + sum(odds)))


def _strongest(verdicts: Iterable[Verdict]) -> Verdict | None:
    best = max(verdicts, key=lambda each: each.confidence, default=None)
    return best if best and best.confidence >= THRESHOLD else None
