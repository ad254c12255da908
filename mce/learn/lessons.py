"""What a subagent's past offers a reader: recurring failures, corrections and new log entries."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from mce.learn.failures import Outcome, cause_of, cluster
from mce.memory.subagents import Entry

MAX_FAILURES = 8
MAX_CORRECTIONS = 10
MAX_ENTRIES = 30
RECURRING = 2

_FAILED = re.compile(
    r"\b(?:\w*error|\w*exception|fail(?:ed|ure|s)|crashed|timed out|denied|not found)\b", re.I
)
_NONE = re.compile(r"\b(?:no|0|zero|without|none) (?:\w+ )?(?:error|exception|fail)\w*", re.I)
# A log tells of a correction in the third person.
_CORRECTED = re.compile(
    r"\b(?:correction|feedback):|\b(?:was|got|been) (?:corrected|told)\b"
    r"|\b(?:user|reviewer|lead|owner|operator) "
    r"(?:corrected|rejected|pushed back|told me|asked me (?:not|to stop))",
    re.I,
)


@dataclass
class Lessons:
    """Each list is bounded, and holds only what is new. What does not fit comes with a later pass."""

    failures: list[list[Entry]] = field(default_factory=list)
    corrections: list[Entry] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    waiting: int = 0

    @property
    def shown(self) -> list[Entry]:
        return [*(entry for group in self.failures for entry in group), *self.corrections, *self.entries]


def extract(log: Sequence[Entry], steps: Sequence[Entry], seen: Collection[str]) -> Lessons:
    """`steps` are the transcripts' failed calls, each with its tool as the heading, and corrections."""
    failed = {e.id: e for e in log if _FAILED.search(_NONE.sub("", e.text))}
    outcomes = [Outcome("log", False, _undated(cause_of(e.text)), e.id) for e in failed.values()]
    outcomes += [Outcome(e.heading, False, e.text.rpartition("\n")[2], e.id) for e in steps if e.heading]
    failed |= {e.id: e for e in steps}
    groups = [[failed[each.ref] for each in found.failures] for found in cluster(outcomes)]
    groups = [g for g in groups if len(g) >= RECURRING and any(e.id not in seen for e in g)]
    told = [*(e for e in log if _CORRECTED.search(e.text)), *(e for e in steps if not e.heading)]
    told = [e for e in told if e.id not in seen]
    lessons = Lessons(groups[:MAX_FAILURES], told[-MAX_CORRECTIONS:])
    taken = {e.id for e in lessons.shown}
    lessons.entries = [e for e in log if e.id not in seen and e.id not in taken][-MAX_ENTRIES:]
    new = {e.id for group in (log, told, *groups) for e in group if e.id not in seen}
    lessons.waiting = len(new - {e.id for e in lessons.shown})
    return lessons


def _undated(message: str) -> str:
    return re.sub(r"^[\W\dTZ]*\d[\W\dZ]*", "", message)
