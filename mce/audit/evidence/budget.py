"""Choosing the clues that settle most for their length, and saying nothing twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mce.audit.evidence.clue import DIFFERS, Clue, is_faint, reason_to_print
from mce.checks.finding import Doubt, Finding
from mce.text.markup import one_line

_USUAL_LENGTH = 120
_DOUBT_WEIGHT = 2.0
_LEAST_WORTH = 0.14
"""A clue that is worth less is left out, even if there is room."""


def chosen(
    clues: list[Clue], doubts: Sequence[Doubt | Finding], budget: float, shown: set[str]
) -> list[tuple[int, str]]:
    """The texts to print, each with its line, in the order of the lines. `shown` gains them."""
    parts: dict[tuple[int, str], list[str]] = {}
    first_on: dict[str, int] = {}
    for clue in _ranked(_news(clues, doubts), {each.line for each in doubts if not is_faint(each)}):
        place, text = one_line(clue.place), one_line(clue.text)
        whole = f"{place} {text}".strip()
        key, cost = (clue.line, place or text), len(text) if (clue.line, place) in parts else len(whole)
        if whole not in shown and cost <= budget:
            shown.add(whole)
            first_on[whole] = clue.line
            parts.setdefault(key, [place or text]).extend([text] if place else [])
            budget -= cost
        elif clue.worth >= DIFFERS and first_on.get(whole, clue.line) != clue.line:
            pointer = f"see line {first_on[whole]}"  # Or the reader would take this line for sound.
            parts[clue.line, pointer] = [pointer]
    order = {(clue.line, one_line(clue.text)): at for at, clue in enumerate(clues) if clue.place}
    return [
        (line, " ".join([head, *sorted(rest, key=lambda text: order[line, text])]))
        for (line, _), (head, *rest) in sorted(parts.items(), key=lambda each: each[0][0])
    ]


def _news(clues: list[Clue], doubts: Sequence[Doubt | Finding]) -> Iterator[Clue]:
    """That a reference is gone is said once for a line, and not if its finding or doubt says so."""
    told: dict[int, str] = defaultdict(str)
    for each in doubts:
        told[each.line] += reason_to_print(each) if isinstance(each, Doubt) else each.message
        told[each.line] += f"`{each.ref}`"
    said = set()
    for clue in clues:
        if clue.text and (clue.is_found or not clue.ref):
            yield clue
        elif clue.text and (clue.line, clue.ref) not in said and f"`{clue.ref}`" not in told[clue.line]:
            said.add((clue.line, clue.ref))
            yield clue


def _ranked(clues: Iterator[Clue], doubted: set[int]) -> list[Clue]:
    """Each further clue on a line is worth less, unless it contradicts the line."""
    earlier: Counter[int] = Counter()
    ranked = []
    for clue in sorted(clues, key=lambda each: -each.worth):
        worth = clue.worth * (_DOUBT_WEIGHT if clue.line in doubted else 1)
        if clue.worth < DIFFERS:
            worth /= 1 + earlier[clue.line] / 2
        earlier[clue.line] += 1
        if worth >= _LEAST_WORTH:
            ranked.append((worth / (_USUAL_LENGTH + len(clue.place) + len(clue.text)), clue))
    return [clue for _, clue in sorted(ranked, key=lambda each: -each[0])]
