"""Files and folders: whether they are there, where they went, and what a counted or listed folder holds."""

import re
from collections.abc import Iterator

from mce.audit.evidence.clue import DIFFERS, HELPS, SETTLES, Clue, quoted, shown, some_of
from mce.audit.evidence.concordance import is_private
from mce.audit.evidence.scene import Scene
from mce.evidence.code import Code
from mce.evidence.counts import measures_for
from mce.evidence.folders import Folders, entries_in
from mce.evidence.lists import compared
from mce.evidence.paths import Paths
from mce.evidence.verdict import Verdict
from mce.memory.claims import Claim
from mce.memory.claims.listings import counts_of, listings_of
from mce.text.markup import count

_LINE_NUMBER = re.compile(r"(?::|#L)(\d{1,6})\b")
_LENGTH = re.compile(r"\d[k+]? ?(?:lines|LOC)\b", re.IGNORECASE)
_MOST_MEASURES = 2


def of_paths(scene: Scene) -> Iterator[Clue]:
    for claim, verdict in scene.workspace.shared(_Judged).of(scene):
        if not (line := scene.line_of(claim)):
            continue
        if verdict.state == "present" and (found := scene.found(claim)):
            anchor = {"path": shown(scene.workspace, found[0])} if len(found) == 1 else None
            yield Clue(line, ref=claim.ref, is_found=True, anchor=anchor)
            if anchor:
                yield from _inside(scene, line, claim, found[0])
        elif text := _absence(scene, claim, verdict):
            yield Clue(line, text, DIFFERS if verdict.is_stale else SETTLES, claim.ref)


class _Judged:
    """The path check's verdicts, which are for a whole document, kept for its other statements."""

    def __init__(self, _: object) -> None:
        self._verdicts: dict[object, list[tuple[Claim, Verdict]]] = {}

    def of(self, scene: Scene) -> list[tuple[Claim, Verdict]]:
        if scene.document not in self._verdicts:
            judged = scene.workspace.shared(Paths).judge([scene.document])
            self._verdicts[scene.document] = [(claim, verdict) for _, claim, verdict in judged]
        return self._verdicts[scene.document]


def _absence(scene: Scene, claim: Claim, verdict: Verdict) -> str:
    """Empty for what may be no path at all, such as "and/or"."""
    if verdict.commit:
        fate = f"moved to {shown(scene.workspace, verdict.now)}" if verdict.now else "was deleted"
        return f"`{claim.ref}` {fate} in {verdict.commit.sha[:7]}"
    if verdict.state == "elsewhere":
        return f"`{claim.ref}` is only on another branch, or its removal is not committed"
    lookup = scene.tree.lookup(claim, scene.document)
    if verdict.state in ("outside", "present") or not lookup.places or scene.found(claim):
        return ""
    if any(map(scene.tree.hides, lookup.places)):
        return ""
    folder, _, name = claim.name.rstrip("/").rpartition("/")
    if "." in name and folder and len(others := scene.tree.paths.ending_in(name)) == 1:
        return f"no `{claim.ref}`, but {shown(scene.workspace, others[0])}"
    is_path = verdict.is_stale or claim.form in ("tree", "link") or scene.tree.paths.ending_in(folder)
    return f"no `{claim.ref}` in the checkout" if is_path and not lookup.is_part else ""


def _inside(scene: Scene, line: int, claim: Claim, path: str) -> Iterator[Clue]:
    """The line of a file that is cited by its number, and the file's length where that is given."""
    number = _LINE_NUMBER.match(scene.document.text, claim.name_end, claim.end)
    has_length = _LENGTH.search(scene.text_of(line))
    if not (number or has_length) or is_private(path):
        return
    code = scene.workspace.shared(Code).read(path).splitlines()
    if number and 0 < int(number[1]) <= len(code):
        text = code[int(number[1]) - 1].decode(errors="replace")
        yield Clue(line, f"line {number[1]} of {quoted(scene.workspace, path, text)}", SETTLES)
    elif code:
        yield Clue(line, f"{shown(scene.workspace, path)} has {count(len(code), 'line')}", SETTLES)


def of_counts(scene: Scene) -> Iterator[Clue]:
    folders = scene.workspace.shared(Folders)
    for stated in counts_of(scene.document):
        if not (line := scene.line_of(stated.claim)):
            continue
        measures = measures_for(scene.tree, scene.document, stated)
        now = [(each, each.of(folders.now(each.folder))) for each in measures]
        if right := next((each for each, number in now if number == stated.number), None):
            folder = shown(scene.workspace, right.folder)
            text = f"{folder}/ has {stated.number} {right.noun}"
            yield Clue(line, text, SETTLES, stated.phrase, True, {"listing": folder})
        elif now := [(each, number) for each, number in now if number]:
            now.sort(key=lambda each: abs(each[1] - stated.number))
            folder = now[0][0].folder
            numbers = {number: each.noun for each, number in now[::-1] if each.folder == folder}
            nearest = sorted(numbers, key=lambda number: abs(number - stated.number))[:_MOST_MEASURES]
            told = ", ".join(f"{number} {numbers[number]}" for number in nearest)
            yield Clue(line, f"{shown(scene.workspace, folder)}/ has {told}", DIFFERS)
            entries = some_of(sorted(entries_in(folders.now(folder))))
            yield Clue(line, f"{shown(scene.workspace, folder)}/ holds {entries}", HELPS)


def of_lists(scene: Scene) -> Iterator[Clue]:
    """Only the difference between a list and its folder."""
    for listing in listings_of(scene.document):
        line = next(filter(None, map(scene.line_of, listing.entries)), 0)
        if not (line and (comparison := compared(scene.workspace, scene.document, listing))):
            continue
        path, absent, unlisted = comparison
        folder = shown(scene.workspace, path)
        for claim in filter(scene.line_of, absent):
            if not scene.found(claim):
                yield Clue(scene.line_of(claim), f"{folder}/ has no `{claim.ref}`", DIFFERS, claim.ref)
        if listing.is_open:
            continue
        if unlisted:
            worth = SETTLES if len(unlisted) < len(listing.entries) else HELPS
            yield Clue(line, f"{folder}/ also has {some_of(unlisted)}", worth)
        elif not absent:
            yield Clue(line, f"{folder}/ has no others of the kind", HELPS, anchor={"listing": folder})
