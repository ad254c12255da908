"""Telling a note that was renamed, and perhaps edited, from one that is lost."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path

from mce.memory.document import Document

# The share of a note's word pairs that its successor must hold.
_KEPT = 0.6
# A pair that more notes hold is boilerplate, and comparing by it would take quadratic time.
_COMMON = 20
_CANDIDATES = 5


def pair_renames(gone: Mapping[Path, bytes], arrived: Iterable[tuple[Path, bytes]]) -> dict[Path, Path]:
    """The successor of each note that has one. A new note succeeds at most one, the most alike."""
    new = {path: pairs_of(words_of(path, data)) for path, data in arrived}
    holders: dict[int, list[Path]] = defaultdict(list)
    for path, pairs in new.items():
        for pair in pairs:
            holders[pair].append(path)
    scored = []
    for path, data in gone.items() if new else ():
        pairs = pairs_of(words_of(path, data))
        votes = Counter(each for pair in pairs if len(holders[pair]) <= _COMMON for each in holders[pair])
        for heir, _ in votes.most_common(_CANDIDATES):
            if (kept := len(pairs & new[heir]) / len(pairs)) >= _KEPT:
                scored.append((-kept, path, heir))
    heirs: dict[Path, Path] = {}
    for _, path, heir in sorted(scored):
        if path not in heirs and heir in new:
            del new[heir]
            heirs[path] = heir
    return heirs


def words_of(path: Path, data: bytes) -> list[str]:
    """Frontmatter keys are alike in all notes, so only its values count."""
    note = Document(path, data.decode(errors="replace"), 0)
    values = [item.value for item in note.front.fields if item.keys[-1] not in ("name", "type")]
    # Scripts without spaces are compared by character.
    return re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]|\w+", " ".join([*values, note.body]).casefold())


def pairs_of(words: list[str]) -> set[int]:
    return set(map(hash, pairwise(["", *words])))
