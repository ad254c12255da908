"""Rules and short notes, sorted by subject onto sheets that a reader takes in at once.

Two texts may conflict and share no word, so no ranking of pairs finds them all. On one sheet, a reader does.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mce.checks.meaning.candidates import Passage, rules_in, whole_note
from mce.checks.meaning.neighbours import Neighbours, Weights
from mce.checks.meaning.reading import read
from mce.checks.shortlist import compared_notes
from mce.memory.load import Memory
from mce.review.proposal import stable_id
from mce.text.markup import one_line
from mce.workspace import Workspace

SUBJECT_CHARS, SHEET_CHARS = 1_500, 8_000

_ENTRY_CHARS = 300
_NEAREST = 6


class Entry(NamedTuple):
    """A rule or a short note."""

    number: int
    """What a reader calls it. The numbers run through all the sheets."""
    passage: Passage
    text: str
    stamp: str
    """It changes with the words and the file."""
    is_rule: bool


Subject = list[Entry]
Sheet = list[Subject]
_Link = tuple[float, int, int]


def sheets(workspace: Workspace, memory: Memory) -> list[Sheet]:
    """Those that hold a note. Rules alone are in front of the agent at once anyway."""
    entries = list(_entries(workspace, memory))
    links = _links(entries)
    sizes = [len(entry.text) for entry in entries]
    subjects = _joined([[at] for at in range(len(entries))], links, sizes, SUBJECT_CHARS)
    subject_of = {at: subject for subject in subjects for at in subject}
    found, number = [], 0
    for members in _packed(_joined(subjects, links, sizes, SHEET_CHARS), sizes):
        if len(members) < 2 or all(entries[at].is_rule for at in members):
            continue
        sheet: Sheet = []
        for position, at in enumerate(members, number + 1):
            if at == subject_of[at][0]:
                sheet.append([])
            sheet[-1].append(entries[at]._replace(number=position))
        number += len(members)
        found.append(sheet)
    return found


def _entries(workspace: Workspace, memory: Memory) -> Iterator[Entry]:
    readings = (read(workspace, note) for note in compared_notes(memory))
    notes = [
        whole_note(r) for r in readings if r.sentences and r.is_short and not (r.is_listing or r.is_record)
    ]
    always = [each for each in memory.instructions if each.role == "rules" and each.loading == "always"]
    rules = [rule for each in always for rule in rules_in(read(workspace, each))] if notes else []
    seen = set()
    for passage in (*rules, *notes):
        document = passage.reading.document
        said = " ".join(each.statement.text for each in passage.sentences).replace("**", "")
        is_rule, text = document.path in memory.instruction_paths, one_line(said, _ENTRY_CHARS)
        if (is_rule, text) not in seen:
            seen.add((is_rule, text))
            yield Entry(0, passage, text, stable_id(workspace.project.show(document.path), said), is_rule)


def _links(entries: Sequence[Entry]) -> list[_Link]:
    """Each entry's nearest, most alike first. Two rules count for less than a note and a rule."""
    texts = [entry.passage.features for entry in entries]
    neighbours = Neighbours(texts, Weights(texts))
    links = [
        (likeness / 2 if entries[at].is_rule and entries[other].is_rule else likeness, at, other)
        for at, text in enumerate(texts)
        for likeness, other in neighbours.nearest(text, _NEAREST, but=at)
    ]
    return sorted(links, reverse=True)


def _joined(groups: list[list[int]], links: list[_Link], sizes: list[int], limit: int) -> list[list[int]]:
    """Join groups along the links, for as long as each stays within `limit` characters."""
    members = {name: list(group) for name, group in enumerate(groups)}
    group_of = {at: name for name, group in members.items() for at in group}
    size: dict[int, int] = defaultdict(int)
    for at, name in group_of.items():
        size[name] += sizes[at]
    for _, first, second in links:
        ours, theirs = sorted((group_of[first], group_of[second]))
        if ours != theirs and size[ours] + size[theirs] <= limit:
            group_of.update(dict.fromkeys(members[theirs], ours))
            members[ours] += members.pop(theirs)
            size[ours] += size[theirs]
    return list(members.values())


def _packed(groups: list[list[int]], sizes: list[int]) -> list[list[int]]:
    """Groups that have no word in common share a sheet too, while there is room."""
    packed: list[list[int]] = []
    room = 0
    for group in groups:
        if (size := sum(sizes[at] for at in group)) > room:
            packed.append([])
            room = SHEET_CHARS
        packed[-1] += group
        room -= size
    return packed
