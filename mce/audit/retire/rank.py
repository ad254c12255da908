"""The order of notes, likeliest garbage first. It says what a reader sees first, and decides nothing."""

import math
from dataclasses import dataclass
from typing import Any

from mce.audit.retire.shape import Sign, signs_in
from mce.audit.retire.surroundings import Surroundings
from mce.memory.document import Document
from mce.memory.links import is_topic_index
from mce.project import Project
from mce.review.kinds.retire import why_not_archived
from mce.workspace import Workspace

WEIGHTS = {
    "empty": 3.0,
    "work": 1.2,
    "twin": 0.7,
    "repeated": 0.5,
    "ruled": 0.4,
    "status": 0.4,
    "merged": 0.3,
    "ticked": 0.3,
    "dated": 0.3,
    "dead": 0.3,
    "unlinked": 0.3,
    "line numbers": 0.3,
    "log": 0.1,
    "preference": -0.6,
    "guide": -0.7,
    "length": -0.6,
}
"""What each sign adds to the log-odds, at full strength. A note's age is no sign."""
_BASE = -1.5


@dataclass(frozen=True)
class Ranked:
    note: Document
    score: float
    """From 0 to 1. It is 0 for a note that can never be archived."""
    signs: tuple[Sign, ...] = ()
    """Those that a reader is told, strongest first."""
    stays: str = ""
    """Why it cannot be archived, if it cannot."""

    def as_json(self, project: Project) -> dict[str, Any]:
        why = [f"it is never archived: {self.stays}"] if self.stays else [sign.why for sign in self.signs]
        return {"file": project.show(self.note.path), "score": round(self.score, 4), "why": why}


def ranked(workspace: Workspace) -> list[Ranked]:
    """All of the project's notes."""
    memory = workspace.memory
    indexes = {note for note in memory.own_notes if note.is_index or is_topic_index(note)}
    notes = [note for note in memory.own_notes if note not in indexes]
    surroundings = Surroundings(workspace, notes)
    found = [Ranked(index, 0, stays="it is an index") for index in indexes]
    for note in notes:
        signs = sorted([*signs_in(note), *surroundings.signs_of(note)], key=lambda sign: -_weight(sign))
        stays = why_not_archived(memory, note)
        score = 0 if stays else 1 / (1 + math.exp(-_BASE - sum(map(_weight, signs))))
        found.append(Ranked(note, score, tuple(sign for sign in signs if sign.why), stays))
    return sorted(found, key=lambda each: (-each.score, -len(each.note.text), each.note.path))


def _weight(sign: Sign) -> float:
    return WEIGHTS[sign.name] * sign.strength
