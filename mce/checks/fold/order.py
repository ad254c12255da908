"""Which entries leave the index first, and for which topic."""

import re
from bisect import bisect_right
from collections import Counter
from enum import IntEnum
from typing import NamedTuple

from mce.memory.document import Document
from mce.memory.entries import Entry, entries_of
from mce.memory.links import Links, is_topic_index
from mce.memory.load import Memory
from mce.text.markup import one_line

MAX_TOPICS = 10
SMALLEST_TOPIC = 5
OTHER = "Other"

_TYPES = ("user", "feedback", "project", "reference")
_RULE_WORDS = re.compile(
    r"\b(always|never|must|do not|don['’]t|avoid|prefers?|immer|niemals|toujours|jamais|siempre|sempre|nunca"
    r"|всегда|никогда)\b|必须|禁止|不要|必ず|반드시|금지",
    re.I,
)
_RULE_HEADING = re.compile(
    r"\b(rules?|preferences?|feedback|corrections?|conventions?|user|critical)\b", re.I
)
_DEFINITION = re.compile(r"^ {0,3}(\[[^\]\n]+\]):[ \t]*\S+[ \t]*(?:[\"'(].*)?\r?$", re.M)
_LABEL = re.compile(r"\[[^\[\]\n]+\]")


class Rank(IntEnum):
    """The lowest leaves first."""

    FACT = 0
    WORDED_AS_RULE = 1
    RULE = 2
    TOPIC_LINK = 3


class Candidate(NamedTuple):
    entry: Entry
    rank: Rank
    topic: str
    notes: list[Document]


def linked_notes(links: Links, index: Document) -> dict[Entry, list[Document]]:
    entries = entries_of(index)
    starts = [entry.start for entry in entries]
    linked: dict[Entry, list[Document]] = {entry: [] for entry in entries}
    for pointer, note in links.outgoing(index):
        if note and note is not index:
            linked[entries[bisect_right(starts, pointer.start) - 1]].append(note)
    return linked


def leaving_order(memory: Memory, links: Links, index: Document) -> list[Candidate]:
    """Facts before rules, large topics before small ones, and within a topic the newest lines last."""
    # A `[label]` link works only in the file that defines it.
    labels = {label.lower() for label in _DEFINITION.findall(index.text)}
    title = title_entry(index)
    names: dict[Entry | None, str] = {}
    found = []
    for entry, notes in linked_notes(links, index).items():
        if entry.is_parent or entry is title or any(note.path in memory.pinned for note in notes):
            continue
        if "mce-ignore-file" in entry.text or not labels.isdisjoint(_LABEL.findall(entry.text.lower())):
            continue
        above = [each for each in entry.above if each is not title and not each.is_remark]
        section = next((each for each in above if each.is_heading), None)
        if section not in names:
            names[section] = _name(section)
        kinds = [kind for note in notes if (kind := _type(note))]
        rank = _rank(entry, above, notes, kinds)
        topic = names[section] or (kinds[0].title() if kinds else OTHER)
        found.append(Candidate(entry, rank, topic if rank == Rank.FACT else "Rules and preferences", notes))
    sizes = Counter(each.topic for each in found)
    topics = {topic for topic, size in sizes.most_common(MAX_TOPICS) if size >= SMALLEST_TOPIC}
    found = [
        each if each.topic in topics and each.rank != Rank.TOPIC_LINK else each._replace(topic=OTHER)
        for each in found
    ]
    return sorted(found, key=lambda each: (each.rank, -sizes[each.topic], each.topic, each.entry.start))


def is_rule(parent: Entry) -> bool:
    """Whether a remark gives an order, and so stays in view even when a copy leaves with its entries."""
    return parent.is_remark and bool(_RULE_WORDS.search(parent.text))


def title_entry(index: Document) -> Entry | None:
    """The heading that names the whole index."""
    entries = entries_of(index)
    return entries[0] if entries and entries[0].level == 1 else None


def _name(heading: Entry | None) -> str:
    words = re.sub(r"<!--.*?-->|\]\([^)]*\)", " ", heading.text[:2000], flags=re.S) if heading else ""
    return " ".join(re.findall(r"[^\W_]+", one_line(words)))[:40].strip()


def _type(note: Document) -> str:
    prefix = re.split(r"[-_ ]", note.path.stem.lower())[0]
    return next((each for each in (note.type, prefix) if each in _TYPES), "")


def _rank(entry: Entry, above: list[Entry], notes: list[Document], kinds: list[str]) -> Rank:
    if any(map(is_topic_index, notes)):
        return Rank.TOPIC_LINK
    if "user" in kinds or "feedback" in kinds:
        return Rank.RULE
    # A note's own type says more than the heading that its line was appended under.
    if not kinds and any(_RULE_HEADING.search(each.text) or _RULE_WORDS.search(each.text) for each in above):
        return Rank.RULE
    return Rank.WORDED_AS_RULE if _RULE_WORDS.search(entry.text) else Rank.FACT
