"""Why a line is doubted, in words: the signs that weighed most, each with its commit."""

import re
from contextlib import suppress
from functools import cache

from mce.checks.doubts.churn import Spot
from mce.checks.doubts.features import PERISHABLE, TELLING, Row
from mce.checks.doubts.lines import Line
from mce.checks.doubts.model import weights
from mce.checks.doubts.signs import Sign
from mce.checks.doubts.timeline import Timeline
from mce.errors import GitError
from mce.evidence.words import lines_with
from mce.git import Objects
from mce.history.commit import Commit
from mce.text.markup import count

_MOST_REASONS = 3
_LIGHTEST_SIGN = 0.05
_FEWEST_COMMITS = 5
"""A line with no sign is not doubted until the code has moved on by this many."""
_MOST_VERSIONS = 12
_MOST_BYTES = 40_000_000
"""After so much has been read of old versions, a reason names a range of commits."""
# These help to choose among unread lines. Most commits give some line one, so they reopen none that was read.
_FAINT = ("word-rarer", "name-rarer", "prose-edit", "body", "named-folder", "subject", "undoing-subject")
_STRONG = 0.5
_VAGUE = ("word-rarer", "name-rarer", "prose-edit", "version-unknown", "subject", "undoing-subject")
_PRODUCT = re.compile(r"`[A-Z][a-z]++\.js`")


class Reasons:
    def __init__(self, timeline: Timeline, objects: Objects) -> None:
        self._timeline, self._objects = timeline, objects
        self._bytes_left = _MOST_BYTES
        self._culprit = cache(self._find_culprit)

    def of(self, row: Row) -> tuple[list[str], Commit | None, tuple[str, ...], tuple[str, ...]]:
        """The reasons, if any, the commit of the first that has one, and `Doubt.telling` and `vague`."""
        signs = [sign for sign in row.signs.values() if _weight(sign) >= _LIGHTEST_SIGN]
        chosen: list[Sign] = []
        for sign in sorted(signs, key=_weight, reverse=True):
            if not any(_repeats(sign, each) for each in chosen):
                chosen.append(sign)
        told = [self._dated(sign) for sign in chosen[:_MOST_REASONS]]
        reasons = [reason for reason, _ in told] or _circumstances(row)
        dated = [(sign, commit) for sign, (_, commit) in zip(chosen, told, strict=False) if commit]
        telling = (c.sha for sign, c in dated if sign.name not in _FAINT and sign.strength >= _STRONG)
        sharp = {why for sign, why in zip(chosen, reasons, strict=False) if not _is_vague(sign, row.line)}
        vague = tuple(why for why in reasons if why not in sharp)
        return reasons, dated[0][1] if dated else None, tuple(telling), vague

    def _dated(self, sign: Sign) -> tuple[str, Commit | None]:
        commits, commit = self._timeline.commits, sign.commit
        with suppress(GitError):  # A partial clone lacks some versions.
            if sign.spot and (age := self._culprit(sign.spot, sign.word)) is not None:
                commit = commits[age]
        if commit:
            return f"{sign.reason} in {commit.stamp}", commit
        if sign.spot:
            oldest, newest = commits[sign.spot.oldest], commits[sign.spot.newest]
            return f"{sign.reason} in {oldest.sha[:7]}..{newest.sha[:7]}", None
        return sign.reason, None

    def _find_culprit(self, spot: Spot, word: bytes) -> int | None:
        """The age of the commit that took the word out, or else of the last to change a line with it."""
        ages = [age for age in self._timeline.edits.get(spot.path, ()) if spot.newest <= age < spot.oldest]
        if len(ages) == 1:
            return ages[0]
        if not (word and ages) or self._bytes_left < 0:
            return None
        changed, after = None, self._lines(spot.newest, spot.path, word)
        for age in ages[:_MOST_VERSIONS]:
            before = self._lines(age + 1, spot.path, word)
            if len(before) > len(after):
                return age
            if changed is None and set(before) - set(after):
                changed = age
            after = before
        return changed if len(ages) <= _MOST_VERSIONS else None

    def _lines(self, age: int, path: str, word: bytes) -> list[bytes]:
        source = self._objects.read(f"{self._timeline.commits[age].sha}:{path}") or b""
        self._bytes_left -= len(source)
        return list(lines_with(source.lower(), word))


def _weight(sign: Sign) -> float:
    known = weights()
    return sign.strength * (known.get(sign.name, 0) + (known["trouble"] if sign.name in TELLING else 0))


def _is_vague(sign: Sign, line: Line) -> bool:
    """Whether it is about an ordinary word, which comes and goes with any comment."""
    if sign.name in _VAGUE:
        return True
    if sign.name == "file-unknown":
        return bool(_PRODUCT.search(sign.reason))
    written = line.words.get(sign.word)
    if not written or sign.name.startswith("manifest"):
        return False
    if sign.name == "code-edit":
        return written.replace("-", "").isalpha() and written.islower()
    if sign.word in line.names and re.search(rf"(?<!\w-){re.escape(written)}(?!-\w)", line.text):
        return False
    is_title = written[0].isupper() and re.search(rf"(?:[\w,+] |[(/])\**{re.escape(written)}", line.text)
    return written.isalpha() and not (is_title or written.isupper())


def _repeats(sign: Sign, other: Sign) -> bool:
    """Whether it tells of the same word or the same change."""
    is_same_change = sign.spot is not None and sign.spot == other.spot
    return is_same_change or (bool(sign.word) and sign.word.decode() in other.reason.lower())


def _circumstances(row: Row) -> list[str]:
    """For a line with no sign of its own."""
    reasons = []
    if row.neighbour:
        reasons.append(f"the code has changed under line {row.neighbour}, beside it")
    stated = [words for name, (_, words) in PERISHABLE.items() if name in row.features]
    stated += ["a path"] if row.line.paths else ["a name from the code"] if row.line.names else []
    if stated and row.age >= _FEWEST_COMMITS:
        reasons.append(f"it gives {stated[0]}, and has not been touched for {count(row.age, 'commit')}")
    return reasons
