"""The topic indexes that take in what leaves `MEMORY.md`. They stand beside it, so no link needs a change."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, zip_longest
from pathlib import Path

from mce.checks.finding import Edit
from mce.checks.fold.order import Candidate
from mce.memory.document import Document
from mce.memory.entries import Entry, entries_of
from mce.memory.links import FOLDED_FROM, is_topic_index, link_target
from mce.memory.load import Memory
from mce.redact import redact

_FILE_IGNORE = re.compile(r"^<!--\s*mce-ignore-file.{0,1000}?-->", re.I | re.M)
_BLANK_END = re.compile(r"\n[ \t]*\r?\n\Z")
_EMPTY_WORDS = frozenset({"project", "reference", "feedback", "user", "note", "notes", "with", "from"})


def gap(before: str, newline: str, *, tight: bool) -> str:
    """What must follow `before` so that the next entry starts a line and, unless `tight`, a block."""
    if not before.endswith("\n"):
        return newline * (1 if tight else 2)
    return "" if tight or _BLANK_END.search(before[-200:]) else newline


@dataclass
class Topic:
    name: str
    path: Path
    old: Document | None
    size: int
    """In bytes, with what it has taken."""
    taken: list[Candidate] = field(default_factory=list)

    def link(self, index: Document) -> str:
        """Its line in the index. It has no count, so that a later fold can leave it as it is."""
        about = _about(" ".join(note.path.stem for each in self.taken for note in each.notes))
        what = f"more entries ({about})" if about else "more entries"
        hint = f"{what}; read it before related work"
        return f"- [{self.name}]({link_target(index.path, self.path)}) — {hint}{index.newline}"

    def edit(self, index: Document) -> Edit:
        """Append the entries, each with the headings, labels and remarks that it had."""
        old, newline = self.old, (self.old or index).newline
        pieces = [old.text if old else self._head(index)]
        held = entries_of(old) if old else []
        last = held[-1] if held else None
        # A fold that stopped before it reached the index has left its entries here already.
        known = set(map(_with_headings, held))
        new = (each.entry for each in self.taken if _with_headings(each.entry) not in known)
        entries = sorted(new, key=lambda each: each.start)
        for entry, following in zip_longest(entries, entries[1:]):
            was = (*last.above, *([last] if last.level else [])) if last else ()
            shared = _in_common(was, entry.above)
            if was[shared:] and not (*entry.above, entry)[shared].ends(was[shared]):
                # The entry would fall under what stands before it, so its own heading is said again.
                headings = [at for at, each in enumerate(entry.above[:shared]) if each.is_heading]
                shared = headings[-1] if headings else 0
                if not headings:
                    pieces += [gap(pieces[-1], newline, tight=False), f"# {self.name}{newline}"]
            closing = (
                [entry.below] if entry.below and not (following and following.below is entry.below) else []
            )
            for each in (*entry.above[shared:], entry, *closing):
                pieces += [gap(pieces[-1], newline, tight=_adjoin(last, each)), each.text]
                last = each
        start = len(old.text) if old else 0
        return Edit(self.path, start, start, "".join([*pieces, gap(pieces[-1], newline, tight=True)])[start:])

    def _head(self, index: Document) -> str:
        lines = [
            "---",
            f"name: {self.path.stem}",
            f'description: "{self.name}: entries that did not fit in {index.path.name}"',
            "metadata:",
            f"  {FOLDED_FROM}: {index.path.name}",
            "---",
            *_FILE_IGNORE.findall(index.text),
        ]
        return "".join(line + index.newline for line in lines)


@lru_cache(maxsize=1024)  # A fold tries many sizes, and most topics stay as they were.
def _about(stems: str) -> str:
    words = Counter(re.findall(r"[^\W\d_]{4,20}", redact(stems).lower()))
    return ", ".join([word for word, _ in words.most_common(16) if word not in _EMPTY_WORDS][:8])


def _with_headings(entry: Entry) -> tuple[str, ...]:
    return tuple(each.text.strip() for each in (*entry.above, entry))


def _in_common(ours: tuple[Entry, ...], theirs: tuple[Entry, ...]) -> int:
    """How many headings two entries share, from the outermost."""
    for shared, (a, b) in enumerate(zip(ours, theirs, strict=False)):
        if a.text.strip() != b.text.strip():
            return shared
    return min(len(ours), len(theirs))


def _adjoin(last: Entry | None, entry: Entry) -> bool:
    """Whether `entry` can follow `last` with no blank line: as before, or in one list or table."""
    if last is None:
        return False
    alike = last.family is not None and entry.family is not None and last.text[0] == entry.text[0]
    same_family = entry.family is not None and last.family == entry.family
    return last.end == entry.start or (not entry.level and (alike or same_family))


def distribute(memory: Memory, index: Document, leaving: list[Candidate], max_bytes: int) -> list[Topic]:
    """Give each entry to its topic's index, and start another when that is full."""
    places: dict[str, Iterator[Topic]] = {}
    current: dict[str, Topic] = {}
    topics: dict[Path, Topic] = {}
    for each in leaving:
        slug = each.topic.lower().replace(" ", "-")
        if slug not in current or current[slug].size >= max_bytes:
            free = places.setdefault(slug, _places(memory, index, each.topic, slug))
            topic = next(place for place in free if place.size < max_bytes and place.path not in topics)
            current[slug] = topics[topic.path] = topic
        current[slug].taken.append(each)
        current[slug].size += len(each.entry.text.encode())
    return list(topics.values())


def _places(memory: Memory, index: Document, name: str, slug: str) -> Iterator[Topic]:
    closed = memory.pinned | memory.aside | memory.instruction_paths
    for number in count(1):
        suffix = "" if number == 1 else f"-{number}"
        path = index.path.with_name(f"index-{slug}{suffix}.md")
        label = name + suffix.replace("-", " ")
        if old := memory.documents.get(path):
            # What is appended to an unclosed fence or comment would vanish into it.
            open_ended = old.blocks and old.blocks[-1].kind in ("fence", "html")
            if is_topic_index(old) and path not in closed and not open_ended:
                yield Topic(label, path, old, len(old.text.encode()))
        elif not os.path.lexists(path):
            yield Topic(label, path, None, 0)
