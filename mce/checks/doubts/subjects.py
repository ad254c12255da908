"""The commits whose subjects speak of the same things as a line."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from mce.checks.doubts.timeline import Timeline
from mce.history import log
from mce.history.commit import Commit
from mce.text.words import key_words

_MOST_COMMITS = 3000
_MOST_WITH_A_WORD = 60
_FULL_LIKENESS = 3
"""So many words that no other subject has."""


def recent_commits(top: Path, head: str | None) -> list[Commit]:
    """Those of merged branches too, as a merge's own subject says little. Raises `GitError`."""
    entries = log.read(top, "--no-merges", f"-{_MOST_COMMITS}", head, "--") if head else []
    return [entry.commit for entry in entries]


class Subjects:
    def __init__(self, commits: Iterable[Commit], timeline: Timeline) -> None:
        self._commits = list(commits)
        self._ages = [timeline.age_of(commit.sha, commit.time) for commit in self._commits]
        self._with: dict[str, list[int]] = defaultdict(list)
        for at, commit in enumerate(self._commits):
            for word in set(key_words(commit.subject)):
                self._with[word].append(at)

    def likest(self, text: str, age: int) -> tuple[Commit, float] | None:
        """Among the commits since, the one that shares the rarest words, and a likeness from 0 to 1."""
        likeness: dict[int, float] = defaultdict(float)
        shared: Counter[int] = Counter()
        for word in sorted(set(key_words(text))):
            places = self._with.get(word, ())
            if 0 < len(places) <= _MOST_WITH_A_WORD:
                rarity = 1 - math.log(len(places)) / math.log(len(self._commits) + 1)
                for at in places:
                    if self._ages[at] < age:
                        likeness[at] += rarity
                        shared[at] += 1
        best = max((at for at in likeness if shared[at] > 1), key=likeness.__getitem__, default=None)
        return None if best is None else (self._commits[best], min(likeness[best] / _FULL_LIKENESS, 1))
