"""What the extra `semantic` makes of pairs of sentences: how close they are, and whether they contradict."""

import re
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from mce.checks.meaning.amounts import is_number
from mce.checks.meaning.candidates import demands
from mce.checks.meaning.clauses import clauses_of
from mce.checks.meaning.reading import Reading, Sentence
from mce.text import semantic
from mce.workspace import Workspace

MAX_NOTE_SENTENCES = 8_000
MAX_RULE_SENTENCES = 2_000
MAX_JUDGED = 100
"""Of each sort, note with rule and note with note, how many of the closest pairs the slow model reads."""
MAX_TERMS = 20
"""A longer sentence says several things, and the model misreads it."""
NEAREST = 3
_UNRELATED = 0.25

_FIELD = re.compile(r"\*\*[^*]+(?:\*\*:|:\*\*) *\d")  # "**Score**: 92%" is a line of a form.
_MARKUP = re.compile(r"^\W*how to apply\W+|[`*]", re.I)


class Side(NamedTuple):
    reading: Reading
    sentence: Sentence
    text: str


class Judged(NamedTuple):
    """`a` is a note's sentence. `b` is a rule's or another note's."""

    a: Side
    b: Side
    is_rule: bool
    closeness: float
    contradiction: float
    """The lower of the two directions, since a true contradiction holds both ways."""
    entailment: float
    """Likewise: high if each says all that the other does."""

    @property
    def is_repeat(self) -> bool:
        return not self.is_rule and self.entailment > self.contradiction

    @property
    def worth(self) -> float:
        """What a reader gains by judging it, from 0 to 1. A note that agrees with a rule is no question."""
        if self.is_rule and self.entailment > 0.5:
            return 0
        verdict = max(self.contradiction, self.entailment * self.is_repeat)
        # Out of its context, a long note's sentence is often misread.
        is_whole = self.a.reading.is_short and (self.is_rule or self.b.reading.is_short)
        return self.closeness * (1 + 2 * verdict * is_whole) / 3

    @property
    def difference(self) -> str:
        if max(self.contradiction, self.entailment) < 0.5:
            return "a model finds them close in meaning"
        return f"a model finds that they may {'say the same' if self.is_repeat else 'disagree'}"


def judge(workspace: Workspace, notes: Sequence[Reading], rules: Sequence[Reading]) -> list[Judged]:
    """Nothing, unless this pass may use models and they are there. Worked out once for a pass."""
    if not (workspace.use_models and notes and semantic.available(semantic.QUICK, semantic.ENTAILMENT)):
        return []
    known, key = workspace.shared(_known), (*notes, None, *rules)
    if key not in known:
        known[key] = list(_judge(workspace, notes, rules))
    return known[key]


def _known(_: Workspace) -> dict[object, list[Judged]]:
    return {}


def _judge(workspace: Workspace, notes: Sequence[Reading], rules: Sequence[Reading]) -> Iterator[Judged]:
    cache = workspace.project.state_dir
    said = _sides([note for note in notes if not (note.is_listing or note.is_record)], MAX_NOTE_SENTENCES)
    held = _sides(rules, MAX_RULE_SENTENCES)
    for others, is_rule in (held, True), (said, False):
        pairs = nlargest(MAX_JUDGED, _close(workspace, said, others), key=lambda pair: pair[0])
        forth = semantic.entail([(b.text, a.text) for _, a, b in pairs], cache=cache).tolist()
        for (closeness, a, b), one in zip(pairs, forth, strict=True):
            other = one
            if one[semantic.NEUTRAL] < 0.5:
                other = semantic.entail([(a.text, b.text)], cache=cache)[0].tolist()
            both = [min(each) for each in zip(one, other, strict=True)]
            yield Judged(a, b, is_rule, closeness, both[semantic.CONTRADICTS], both[semantic.ENTAILS])


def _sides(readings: Sequence[Reading], most: int) -> list[Side]:
    """Sentences that claim something today: every document's first, then every second, and so on."""
    in_turn = filter(None, chain.from_iterable(zip_longest(*map(_claims, readings))))
    return list(islice(in_turn, most))


def _claims(reading: Reading) -> Iterator[Side]:
    """Of a long note, only what it demands: the model finds reports of two days' work contradictory."""
    whole = reading.is_short or reading.document.store is None
    for sentence in reading.sentences if whole else (each.sentences[0] for each in demands(reading)):
        words = sum(not is_number(term) for term in sentence.terms)
        if (
            1 < words <= MAX_TERMS
            and not _FIELD.match(sentence.statement.text)
            and clauses_of(sentence.statement)
        ):
            yield Side(reading, sentence, _MARKUP.sub("", sentence.statement.text))


def _close(workspace: Workspace, said: list[Side], others: list[Side]) -> Iterator[tuple[float, Side, Side]]:
    """Each sentence with its nearest in other documents. Two wordings make only one pair."""
    if not said or not others:
        return
    ours, theirs = (
        semantic.embed([side.text for side in sides], cache=workspace.project.state_dir)
        for sides in (said, others)
    )
    seen = set()
    for number, nearest in enumerate(semantic.nearest(ours, theirs, 4 * NEAREST)):
        a = said[number]
        apart = (
            each for each in nearest if each[0] > _UNRELATED and others[each[1]].reading is not a.reading
        )
        for closeness, other in islice(apart, NEAREST):
            b = others[other]
            if len(key := frozenset((a.text, b.text))) == 2 and key not in seen:
                seen.add(key)
                yield closeness, a, b
