"""A line as the numbers that the model weighs: its signs, those around it, and the sort of line it is."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from mce.checks.doubts.lines import Line
from mce.checks.doubts.signs import COUNT, LIST, Evidence, Sign, signs_of

# What a line states that tends to go out of date, with the words for it in a reason.
PERISHABLE = {
    "count": (COUNT, "a count"),
    "version": (re.compile(r"(?<![\w.])v?\d++\.\d[\w.]*+|\bv\d++\b"), "a version or a figure"),
    "status": (
        re.compile(
            r"\b(?:currently|not yet|for now|todo|planned|pending|in progress|upcoming|future|will be|wip"
            r"|stubs?|placeholder|temporar\w++|next steps?|phase \d|remaining|latest)\b|\[ \]|[🚧⏳🔄]",
            re.IGNORECASE,
        ),
        "a status",
    ),
    "number": (re.compile(r"(?<![\w.-])\d{2,}+"), "a number"),
    "list": (LIST, "a list"),
}
_OPEN_WORK = re.compile(r"\b(?:status|known|roadmap|next|current|issues|limitations|progress)\b", re.I)
_RULE = re.compile(r"\b(?:never|always|must|should|do not|don't|avoid|prefer)\b", re.IGNORECASE)
_COMMAND = re.compile(r"(?:^\s*+|`)(?:npm|pnpm|yarn|bun|npx|make|just|uv|python3?|go|cargo|docker|\./\S++) ")
_CALL = re.compile(r"\w\(")
TELLING = ("path-gone", "path-gone-before", "name-vanished", "word-vanished", "name-rarer", "code-edit")
"""The strongest of these signs is a line's `trouble`, which also counts against the lines around it."""
_NEAR = 2


class Row(NamedTuple):
    line: Line
    age: int
    signs: dict[str, Sign]
    features: dict[str, float]
    neighbour: int
    """The nearby line with the strongest sign, or 0."""


def rows_of(lines: Sequence[Line], ages: Sequence[int], evidence: Evidence) -> Iterator[Row]:
    """For the lines of one document, each with the number of commits since it was written."""
    signs = [signs_of(line, age, evidence) for line, age in zip(lines, ages, strict=True)]
    trouble = [max((each[name].strength for name in TELLING if name in each), default=0) for each in signs]
    sections = defaultdict(list)
    for line, amount in zip(lines, trouble, strict=True):
        sections[line.section].append(amount)
    in_section = {section: fmean(amounts) for section, amounts in sections.items()}
    places = {line.number: at for at, line in enumerate(lines)}
    by_age, usual_age = sorted(ages), fmean(map(math.log1p, ages or [0]))
    for at, (line, age) in enumerate(zip(lines, ages, strict=True)):
        around = range(max(at - _NEAR, 0), min(at + _NEAR + 1, len(lines)))
        near = [each for each in around if each != at and lines[each].section == line.section]
        worst = max((each for each in near if trouble[each]), key=trouble.__getitem__, default=None)
        features = {name: sign.strength for name, sign in signs[at].items()} | _sort_of_line(line, evidence)
        for role, number in (("heading", line.section), ("lead", line.lead)):
            if (above := places.get(number, at)) != at:
                features |= _context(role, lines[above], trouble[above])
        features |= {
            "neighbour": 0 if worst is None else trouble[worst],
            "passage": max((trouble[each] for each in near if lines[each].start == line.start), default=0),
            "section": in_section[line.section],
            "trouble": trouble[at],
            "signs": math.log1p(len(signs[at])),
            "age": (math.log1p(age) - usual_age) / 5,
            "age-in-document": bisect_left(by_age, age) / len(ages),
            "edited-before": bool(near) and all(ages[each] > age for each in near),
            "position": at / len(lines),
        }
        yield Row(line, age, signs[at], features, 0 if worst is None else lines[worst].number)


def _context(role: str, above: Line, trouble: float) -> dict[str, float]:
    """What a line takes over from its heading, or from the words that introduce it."""
    return {
        f"{role}-trouble": trouble,
        f"{role}-status": bool(PERISHABLE["status"][0].search(above.text) or _OPEN_WORK.search(above.text)),
        f"{role}-count": bool(COUNT.search(above.text)),
        f"{role}-path": bool(above.paths),
    }


def _sort_of_line(line: Line, evidence: Evidence) -> dict[str, float]:
    known = [word for word in line.words if evidence.churn.holders[word] and not word.isdigit()]
    return {
        **{name: 1 for name, (pattern, _) in PERISHABLE.items() if pattern.search(line.text)},
        f"in-{line.kind}": 1,
        "length": math.log1p(len(line.words)) / 3,
        "names": math.log1p(len(line.names)) / 2,
        "has-name": bool(line.names),
        "has-path": bool(line.paths),
        "rare-word": max(map(evidence.rarity, known), default=0),
        "rule": bool(_RULE.search(line.text)),
        "command": bool(_COMMAND.search(line.text)),
        "call": bool(_CALL.search(line.text)),
        "in-the-code": len(known) / len(line.words),
        "lead-in": line.text.rstrip("* \t").endswith(":"),
    }
