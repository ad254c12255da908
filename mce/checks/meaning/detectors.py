"""The ways in which two clauses can be at odds beyond reasonable doubt."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from mce.checks.meaning import amounts, flipped, swapped, widened
from mce.checks.meaning import words as w
from mce.checks.meaning.clauses import Clause, Difference, clauses_of
from mce.checks.meaning.pairs import Subject, SubjectIndex
from mce.memory.statements import Statement


class Detector(Protocol):
    def subjects(self, rule: Clause) -> Iterator[Subject]:
        """What a sentence must mention to be at odds with `rule` in this way."""

    def compare(self, rule: Clause, note: Clause) -> Difference | None: ...


DETECTORS: tuple[Detector, ...] = (widened, flipped, amounts, swapped)


class Positions:
    """What some statements hold, indexed so that another meets only those on its own subject."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        clauses = [clause for statement in statements for clause in clauses_of(statement)]
        self._tools = {tool for clause in clauses if not clause.negative for tool in swapped.named(clause)}
        self._index = SubjectIndex(
            (subject, (detector, clause))
            for clause in clauses
            if _is_sentence(clause.statement)
            for detector in DETECTORS
            for subject in detector.subjects(clause)
        )

    def against(self, statement: Statement) -> Iterator[tuple[Statement, Difference]]:
        """Each held statement that `statement` is at odds with, and how."""
        matches = self._index.matching(w.terms_of(w.words_of(statement.text)))
        if not matches or not _is_sentence(statement):
            return
        for clause in clauses_of(statement):
            for detector, held in matches:
                # A tool that another rule also calls for has its own place in the project.
                if detector is swapped and self._tools.issuperset(swapped.named(clause)):
                    continue
                if difference := detector.compare(held, clause):
                    yield held.statement, difference


def _is_sentence(statement: Statement) -> bool:
    """A table's row means nothing certain without its header, and a checklist's item decides nothing."""
    block = statement.block
    return block is None or (block.kind != "row" and block.task is None)
