"""One doubt for each place, however many checks had one."""

from collections.abc import Iterable
from dataclasses import replace

from mce.checks.finding import Doubt


def merged(doubts: Iterable[Doubt]) -> list[Doubt]:
    """The best first. Those that start on one line become one, with the best score and every reason."""
    by_line: dict[tuple[str, int], Doubt] = {}
    for doubt in sorted(doubts, key=lambda each: (-each.score, str(each.path), each.line)):
        place = str(doubt.path), doubt.line
        best = by_line.get(place, doubt)
        why = tuple(dict.fromkeys((*best.why, *doubt.why)))
        by_line[place] = replace(best, end=max(best.end, doubt.end), why=why)
    return list(by_line.values())
