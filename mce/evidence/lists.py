"""Whether a list names the entries of a folder, or did so when it was written."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mce.checkout import is_test
from mce.evidence.counts import HOUSEKEEPING
from mce.evidence.folders import Files, Folders, entries_in, stem_of
from mce.evidence.verdict import Verdict
from mce.history.commit import Commit
from mce.memory.claims import Claim
from mce.memory.claims.listings import FEWEST, Listing, is_counted
from mce.memory.document import Document, once_per_document
from mce.workspace import Workspace

_MOST_HOLDERS = 200


class Mismatch(NamedTuple):
    """An entry that is gone, or with `unlisted`, the list's first entry and what the list lacks."""

    claim: Claim
    verdict: Verdict
    unlisted: tuple[str, ...] = ()


class Comparison(NamedTuple):
    folder: str
    absent: list[Claim]
    """The list's entries that the folder lacks."""
    unlisted: list[str]
    """The folder's entries of the same sort that the document names nowhere."""


def compared(workspace: Workspace, document: Document, listing: Listing) -> Comparison | None:
    """A list against the folder that it matches as that is now, whatever the history."""
    folders, listed = workspace.shared(Folders), _listed(listing)
    if not (folder := _folder_listed(folders, set(listed))):
        return None
    now = _by_stem(folders.now(folder))
    unlisted = sorted(now[stem] for stem in of_the_sort(now, set(listed)) - _stems_in(document))
    return Comparison(folder, [claim for stem, claim in listed.items() if stem not in now], unlisted)


def _listed(listing: Listing) -> dict[str, Claim]:
    return {stem_of(posixpath.basename(each.name.rstrip("/"))): each for each in listing.entries}


def mismatches(workspace: Workspace, document: Document, listing: Listing) -> Iterator[Mismatch]:
    """How a list differs from the folder that it matched."""
    folders, listed = workspace.shared(Folders), _listed(listing)
    if not (folder := _folder_listed(folders, set(listed))):
        return
    now = _by_stem(folders.now(folder))
    absent = [stem for stem in listed if stem not in now]
    first = listing.entries[0]
    is_whole = not absent and is_counted(listing)
    may_lack = (is_whole or workspace.wants_doubts) and not listing.is_open
    unlisted = sorted(of_the_sort(now, set(listed)) - _stems_in(document)) if may_lack else []
    if not (absent or unlisted):
        return
    before = folders.when_written(document, first.start, folder)
    then = _by_stem(before) if before is not None else None
    was_complete = then is not None and of_the_sort(then, set(listed)) <= set(listed)
    for stem in absent:
        own = folders.when_written(document, listed[stem].start, folder)
        if (own is None or stem in _by_stem(own)) and (commit := _last_change(folders, folder, stem)):
            was = _by_stem(own).get(stem, "") if own else listed[stem].name
            is_sure = was_complete and len(absent) * 2 < len(listed) and stem not in folders.holding
            doubt = "" if is_sure else "the list may be of something else"
            yield Mismatch(
                listed[stem], Verdict("deleted", commit, f"{folder}/{was.rstrip('/')}", doubt=doubt)
            )
    if unlisted and was_complete and (commit := _last_change(folders, folder, unlisted[0])):
        verdict = Verdict(
            "changed", commit, folder, doubt="" if is_whole else "it may not be meant to be complete"
        )
        yield Mismatch(first, verdict, tuple(now[stem] for stem in unlisted))


def _folder_listed(folders: Folders, stems: set[str]) -> str:
    """The one folder that has most of the names."""
    holders = (folders.holding.get(stem, set()) for stem in stems)
    votes = Counter(folder for each in holders if len(each) <= _MOST_HOLDERS for folder in each).most_common(
        2
    )
    if not votes or (len(votes) > 1 and votes[0][1] == votes[1][1]):
        return ""
    folder, count = votes[0]
    return folder if count >= FEWEST and count * 2 > len(stems) else ""


@lru_cache(maxsize=256)
def _by_stem(files: Files) -> dict[str, str]:
    """Of `cart.ts` and `cart.test.ts`, the shorter stands for both."""
    return {stem_of(name): name for name in sorted(entries_in(files), key=lambda each: (-len(each), each))}


def of_the_sort(entries: dict[str, str], listed: set[str]) -> set[str]:
    """The entries that such a list would have: with the same extensions, and any start that all share."""
    names = [entries[stem] for stem in listed if stem in entries]
    sorts, start = set(map(_sort, names)), os.path.commonprefix(names)  # noqa: RUF071
    has_tests = any(map(is_test, names))
    return {
        stem
        for stem, name in entries.items()
        if _sort(name) in sorts and name.startswith(start) and stem not in HOUSEKEEPING
        if has_tests or not is_test(name)
    }


def _sort(name: str) -> str:
    return "/" if name.endswith("/") else posixpath.splitext(name)[1]


@once_per_document
def _stems_in(document: Document) -> set[str]:
    return set(map(stem_of, re.findall(r"[\w-]+", document.text)))


def _last_change(folders: Folders, folder: str, stem: str) -> Commit | None:
    """The commit that added or removed an entry. None if it is only uncommitted work that did."""
    is_there = stem in _by_stem(folders.now(folder))
    if is_there != (stem in _by_stem(folders.committed(folder))):
        return None
    return next(
        (commit for commit, files in folders.earlier(folder) if (stem in _by_stem(files)) != is_there), None
    )
