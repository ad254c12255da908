"""The ways in which two clauses can be at odds beyond reasonable doubt."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from mce.checks.meaning import amounts, banned, contrast, flipped, swapped, widened
from mce.checks.meaning import words as w
from mce.checks.meaning.clauses import Clause, Difference, clauses_of, is_forbidden
from mce.checks.meaning.pairs import Subject, SubjectIndex
from mce.checks.meaning.reading import Sentence
from mce.checks.meaning.tools import TOOLS
from mce.memory.statements import Statement


class Detector(Protocol):
    def subjects(self, rule: Clause) -> Iterator[Subject]:
        """What a sentence must mention to be at odds with `rule` in this way."""

    def compare(self, rule: Clause, note: Clause) -> Difference | None: ...


DETECTORS: tuple[Detector, ...] = (widened, flipped, amounts, swapped, contrast, banned)
_REFUSALS = w.NEGATIONS | {"instead", "rather"}
_RULING = _REFUSALS | w.MODALS | TOOLS | w.vocabulary("only exclusively solely always use prefer")
MAX_PLAIN_TERMS = 8
"""A longer sentence with no number and no word of command only describes the code."""


def _may_rule(sentence: Sentence) -> bool:
    text = sentence.statement.text
    if len(sentence.terms) <= MAX_PLAIN_TERMS and not text.startswith("`"):
        return True
    words = w.words_of(text)
    return (
        not _RULING.isdisjoint(words)
        or any(map(amounts.is_number, words))
        or is_forbidden(sentence.statement)
    )


class Positions:
    """What some sentences hold, indexed so that another meets only those on its own subject."""

    def __init__(self, sentences: Iterable[Sentence], tools: Iterable[str]) -> None:
        clauses = [clause for each in filter(_may_rule, sentences) for clause in clauses_of(each.statement)]
        self._tools = {tool for clause in clauses if not clause.negative for tool in swapped.named(clause)}
        self._tools.update(tools)
        self._index = SubjectIndex(
            (subject, (detector, clause))
            for clause in clauses
            for detector in DETECTORS
            for subject in detector.subjects(clause)
        )

    def against(self, sentence: Sentence) -> Iterator[tuple[Statement, Difference]]:
        """Each held statement that `sentence` is at odds with, and how."""
        matches = self._index.matching(sentence.terms)
        if matches:  # Most sentences on a rule's subject lack any word that could disagree with it.
            words = frozenset(w.words_of(sentence.statement.text))
            may_refuse = not _REFUSALS.isdisjoint(words) or bool(contrast.REFUSING & sentence.terms)
            may_refuse = may_refuse or is_forbidden(sentence.statement)
            has_number = any(map(amounts.is_number, words))
            matches = [
                (detector, held)
                for detector, held in matches
                if (
                    has_number
                    if detector is amounts
                    else detector is not flipped or held.negative or may_refuse
                )
            ]
        for clause in clauses_of(sentence.statement) if matches else ():
            for detector, held in matches:
                # A tool that another rule also calls for has its own place in the project.
                if detector is swapped and self._tools.issuperset(swapped.named(clause)):
                    continue
                if difference := detector.compare(held, clause):
                    yield held.statement, difference
