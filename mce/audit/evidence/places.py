"""Files and folders: whether they are there, where they went, and what a counted or listed folder holds."""

import re
from collections.abc import Iterator

from mce.audit.evidence.clue import DIFFERS, HELPS, SETTLES, Clue, quoted, shown, some_of
from mce.audit.evidence.concordance import Concordance, is_private, may_set_a_secret
from mce.audit.evidence.scene import Scene
from mce.evidence.code import Code
from mce.evidence.counts import measures_for
from mce.evidence.folders import Folders, entries_in, stem_of
from mce.evidence.lists import compared, of_the_sort
from mce.evidence.paths import Paths
from mce.evidence.verdict import Verdict
from mce.graph.facts import VALUE_KINDS
from mce.graph.reader import is_source
from mce.memory.claims import Claim
from mce.memory.claims.listings import FEWEST, Count, Listing, counts_of, is_counted, listings_of
from mce.memory.document import Document, once_per_document
from mce.text.markup import count

_LINE_NUMBER = re.compile(r"(?::|#L)(\d{1,6})\b")
_LENGTH = re.compile(r"\d[k+]? ?(?:lines|LOC)\b", re.IGNORECASE)
_NO_FILE = re.compile(r"/?path/to/|\.\w{1,3}$")
_NEAR_MISS = 0.3
_FEW_ENTRIES = 12
_LONGEST_BULLET = 40
_FEWEST_WORDS_TO_DESCRIBE = 4
_LARGEST_SHOWN = 4


def of_paths(scene: Scene) -> Iterator[Clue]:
    judged = scene.workspace.shared(_Judged).of(scene)
    roots = {claim.parent for claim, _ in judged if claim.parent and not claim.parent.parent}
    for claim, verdict in judged:
        if not (line := scene.line_of(claim)):
            continue
        if verdict.state == "present" and (found := scene.found(claim)):
            anchor = {"path": shown(scene.workspace, found[0])} if len(found) == 1 else None
            yield Clue(line, ref=claim.ref, is_found=True, anchor=anchor)
            if anchor:
                yield from _inside(scene, line, claim, found[0])
                yield from _outline(scene, line, claim, found[0])
        elif claim in roots and not verdict.is_stale:
            continue  # The top of a tree may be the project's own name.
        elif text := _absence(scene, claim, verdict):
            yield Clue(line, text, DIFFERS if verdict.is_stale else SETTLES, claim.ref)


class _Judged:
    """The path check's verdicts, which are for a whole document, kept for its other statements."""

    def __init__(self, _: object) -> None:
        self._verdicts: dict[Document, list[tuple[Claim, Verdict]]] = {}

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
    is_import_of_typescript = name.endswith(".js") and scene.tree.paths.ending_in(f"{name[:-3]}.ts")
    if _NO_FILE.match(claim.name) or (
        is_import_of_typescript and claim.form == "code" and folder in ("", ".")
    ):
        return ""
    is_placed = folder and ("." in name or claim.form == "tree")
    if is_placed and len(others := scene.tree.paths.ending_in(name)) == 1:
        return f"no `{claim.name}`, but {shown(scene.workspace, others[0])}"
    is_in_a_folder = bool(scene.tree.paths.ending_in(folder)) and ("." in name or claim.name.endswith("/"))
    is_script = claim.form == "code" and is_source(name)
    is_path = verdict.is_stale or claim.form in ("tree", "link") or is_in_a_folder or is_script
    return f"no `{claim.ref}` in the checkout" if is_path and not lookup.is_part else ""


def _outline(scene: Scene, line: int, claim: Claim, path: str) -> Iterator[Clue]:
    """What a file defines, for a line that opens with the file and says what it is for."""
    statement = scene.statement_at[line]
    text, start = scene.document.text, statement.span[0]
    if claim.start - start > _LONGEST_BULLET or re.search(r"\w", text[start : claim.start]):
        return
    rest = text[claim.end : statement.span[1]].partition("\n")[0]
    if is_source(path) and len(rest.split()) >= _FEWEST_WORDS_TO_DESCRIBE:
        defined = scene.workspace.shared(Code).parsed(path).definitions
        own = [
            each for each in defined if not (each.is_local or each.is_prototype or each.kind in VALUE_KINDS)
        ]
        own.sort(key=lambda each: each.line - each.end_line)
        if names := [each.name for each in own if each.name not in rest and not each.name.startswith("__")]:
            yield Clue(
                line,
                f"{path.rpartition('/')[2]} defines {some_of(list(dict.fromkeys(names)), _LARGEST_SHOWN)}",
                HELPS,
            )


def _inside(scene: Scene, line: int, claim: Claim, path: str) -> Iterator[Clue]:
    """The line of a file that is cited by its number, and the file's length where that is given."""
    number = _LINE_NUMBER.match(scene.document.text, claim.name_end, claim.end)
    has_length = _LENGTH.search(scene.text_of(line))
    if not (number or has_length) or is_private(path):
        return
    code = scene.workspace.shared(Code).read(path).splitlines()
    if number and 0 < int(number[1]) <= len(code):
        text = code[int(number[1]) - 1].decode(errors="replace")
        if not may_set_a_secret(text):
            yield Clue(line, f"line {number[1]} of {quoted(scene.workspace, path, text)}", SETTLES)
    elif code and (number or len(scene.cited(line)[0]) == 1):
        yield Clue(line, f"{shown(scene.workspace, path)} has {count(len(code), 'line')}", SETTLES)


@once_per_document
def _counts(document: Document) -> list[Count]:
    return list(counts_of(document))


@once_per_document
def _listings(document: Document) -> list[Listing]:
    return list(listings_of(document))


def of_counts(scene: Scene) -> Iterator[Clue]:
    folders = scene.workspace.shared(Folders)
    for stated in _counts(scene.document):
        if not (line := scene.line_of(stated.claim)):
            continue
        measures = measures_for(scene.tree, scene.document, stated)
        now = [(each, each.of(folders.now(each.folder))) for each in measures]
        if right := next((each for each, number in now if number == stated.number), None):
            folder = shown(scene.workspace, right.folder)
            text = f"{folder}/ has {stated.number} {right.noun}"
            yield Clue(line, text, SETTLES, stated.phrase, True, {"listing": folder})
        elif now := [(each, number) for each, number in now if number]:
            nearest, number = min(now, key=lambda each: abs(each[1] - stated.number))
            folder, entries = shown(scene.workspace, nearest.folder), entries_in(folders.now(nearest.folder))
            is_near = abs(number - stated.number) <= stated.number * _NEAR_MISS
            yield Clue(
                line, f"has {number} {nearest.noun}", DIFFERS if is_near else HELPS, place=f"{folder}/"
            )
            if is_near and len(entries) <= _FEW_ENTRIES:
                yield Clue(line, f"({some_of(sorted(entries))})", SETTLES, place=f"{folder}/")


def of_lists(scene: Scene) -> Iterator[Clue]:
    """Only the difference between a list and its folder."""
    for listing in _listings(scene.document):
        line = next(filter(None, map(scene.line_of, listing.entries)), 0)
        if not (line and (comparison := compared(scene.workspace, scene.document, listing))):
            continue
        path, absent, unlisted = comparison
        folder = shown(scene.workspace, path)
        for claim in filter(scene.line_of, absent):
            is_elsewhere = scene.found(claim) or scene.workspace.shared(Concordance).holders(claim.name)
            if not is_elsewhere:
                yield Clue(scene.line_of(claim), f"{folder}/ has no `{claim.ref}`", DIFFERS, claim.ref)
        if listing.is_open:
            continue
        if unlisted:
            worth = SETTLES if len(unlisted) < len(listing.entries) else HELPS
            yield Clue(line, f"{folder}/ also has {some_of(unlisted)}", worth)
        elif not absent:
            # A new file does not make an entry of a table or a tree wrong.
            is_one_claim = is_counted(listing) or scene.line_of(listing.entries[-1]) == line
            anchor = {"listing": folder} if is_one_claim else None
            yield Clue(line, f"{folder}/ has no others of the kind", HELPS, anchor=anchor)


def of_members(scene: Scene) -> Iterator[Clue]:
    """For a line that names a folder and several of its entries, in any form: the entries that it lacks."""
    folders = scene.workspace.shared(Folders)
    listed = {
        scene.line_of(each.entries[0]) for each in _listings(scene.document) if _is_compared(scene, each)
    }
    for number, line in scene.lines.items():
        if line.kind in ("fence", "entry") or number in listed:
            continue
        named = {stem_of(path.rstrip("/").rpartition("/")[2]) for path in line.paths}
        for folder in sorted(scene.cited(number)[0]):
            entries = {stem_of(name): name for name in sorted(entries_in(folders.now(folder)))}
            if len(members := named & entries.keys()) < FEWEST:
                continue
            others = sorted(entries[stem] for stem in of_the_sort(entries, members) - members)
            if 0 < len(others) <= 2 * len(members):  # Else the line only gives examples.
                yield Clue(number, f"{shown(scene.workspace, folder)}/ also has {some_of(others)}", DIFFERS)


def _is_compared(scene: Scene, listing: Listing) -> bool:
    is_asked = listing.entries and scene.line_of(listing.entries[0])
    return bool(is_asked and compared(scene.workspace, scene.document, listing))
