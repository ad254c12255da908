"""One doubt for each place, however many checks had one."""

from collections.abc import Iterable
from dataclasses import replace

from mce.checks.finding import Doubt


def merged(doubts: Iterable[Doubt]) -> list[Doubt]:
    """The best first. Those that start on one line become one, with the best score.

    A check's doubt leads, as it knows more than the ranking does.
    """
    by_line: dict[tuple[str, int], Doubt] = {}
    for doubt in sorted(doubts, key=lambda each: (not each.kind, -each.score)):
        place = str(doubt.path), doubt.line
        by_line[place] = _joined(by_line[place], doubt) if place in by_line else doubt
    return sorted(by_line.values(), key=lambda each: (-each.score, str(each.path), each.line))


def _joined(first: Doubt, other: Doubt) -> Doubt:
    """The ranking's reasons are left out where they tell again of the check's reference or commit."""
    told = [first.ref.strip("/"), (first.commit or "")[:7]] if first.kind and not other.kind else []
    more = [reason for reason in other.why if not any(each and each in reason for each in told)]
    why = tuple(dict.fromkeys((*first.why, *more)))
    end, score = max(first.end, other.end), max(first.score, other.score)
    telling, vague = (*first.telling, *other.causes), (*first.vague, *other.vague)
    return replace(first, end=end, score=score, why=why, telling=telling, vague=vague)
