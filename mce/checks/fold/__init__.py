"""Folding an index back inside the load window, by moving whole lines to topic indexes that it links."""

from bisect import bisect_left
from itertools import groupby

from mce.checks.finding import Edit, Fix, splice
from mce.checks.fold.order import OTHER, Candidate, Rank, is_rule, leaving_order, linked_notes, title_entry
from mce.checks.fold.topics import Topic, distribute, gap
from mce.memory.document import MAX_BYTES, Document
from mce.memory.entries import Entry, entries_of
from mce.memory.links import Links, is_topic_index
from mce.memory.load import Memory
from mce.memory.window import measure
from mce.text.markup import count

ROOMY = 0.7
"""How full a fold leaves the window. Claude Code asks its model for the same: 140 lines."""
TIGHT = 0.85
"""How full it stays if rules have to leave too."""
TOPIC_BYTES = 50_000
"""About what an agent reads in one go."""


def fold_fix(memory: Memory, links: Links, index: Document, max_files: int | None = None) -> Fix | None:
    """The fold, or None if what may not move fills the window by itself."""
    order = leaving_order(memory, links, index)
    fix = _Fold(memory, links, index, order, TOPIC_BYTES).fix()
    if fix and max_files is not None and len(fix.paths) > max_files:
        # A fold that needs more files than any run may change would be put off for ever.
        together = [each._replace(topic=OTHER) for each in order]
        return _Fold(memory, links, index, together, MAX_BYTES // 2).fix()
    return fix


class _Fold:
    def __init__(
        self, memory: Memory, links: Links, index: Document, order: list[Candidate], topic_bytes: int
    ) -> None:
        self.memory, self.index, self.order, self.topic_bytes = memory, index, order, topic_bytes
        self.entries = entries_of(index)
        self.rules = [entry for entry in self.entries if entry.is_parent and is_rule(entry)]
        self.topic_links = {
            entry: paths
            for entry, notes in linked_notes(links, index).items()
            if (paths := [note.path for note in notes if is_topic_index(note)])
        }

    def fix(self) -> Fix | None:
        facts = sum(each.rank == Rank.FACT for each in self.order)
        number = self._fewest(0, facts, ROOMY)
        if self._fullness(number) > 1:
            number = self._fewest(facts, len(self.order), TIGHT)
        if self._fullness(number) > 1:
            return None
        topics, edits = self._edits(number)
        names = ", ".join(f"`{topic.path.name}`" for topic in topics[:3])
        more = f" and {len(topics) - 3} more" if len(topics) > 3 else ""
        rules = f" ({number - facts:,} of them rules, as not all fit)" if number > facts else ""
        summary = f"move {count(number, 'entry', 'entries')}{rules} to {names}{more}, linked from the index"
        return Fix(summary, (*(topic.edit(self.index) for topic in topics), *edits))

    def _fewest(self, least: int, most: int, fullness: float) -> int:
        """The fewest entries that must leave for the index to be no fuller than this, or else `most`."""
        return bisect_left(range(most), True, least, key=lambda number: self._fullness(number) <= fullness)

    def _fullness(self, number: int) -> float:
        return measure(splice(self.index.text, self._edits(number)[1])).fullness

    def _edits(self, number: int) -> tuple[list[Topic], list[Edit]]:
        """The topics, and the edits to the index, if the first `number` entries of the order leave."""
        index, leaving = self.index, self.order[:number]
        topics = distribute(self.memory, index, leaving, self.topic_bytes)
        gone = {each.entry for each in leaving}
        staying = [entry for entry in self.entries if not entry.is_parent and entry not in gone]
        needed = {title_entry(index), *self.rules}
        needed.update(each for entry in (*staying, *self.rules) for each in entry.context)
        gone.update(each for candidate in leaving for each in candidate.entry.context if each not in needed)
        linked = {path for entry, paths in self.topic_links.items() if entry not in gone for path in paths}
        lines = "".join(topic.link(index) for topic in topics if topic.path not in linked)
        return topics, [*self._insertion(lines, gone), *self._removals(gone)]

    def _insertion(self, lines: str, gone: set[Entry]) -> list[Edit]:
        """The links go at the top, where no later growth can push them out of view."""
        if not lines:
            return []
        title = title_entry(self.index)
        at = title.end if title else self.entries[0].start
        following = next((entry for entry in self.entries if entry is not title and entry not in gone), None)
        apart = following and following not in self.topic_links
        return [Edit(self.index.path, at, at, lines + (self.index.newline if apart else ""))]

    def _removals(self, gone: set[Entry]) -> list[Edit]:
        runs = [list(run) for _, run in groupby(self.entries, gone.__contains__)]
        edits = []
        for at, run in enumerate(runs):
            if run[0] in gone:
                filler = ""
                if 0 < at < len(runs) - 1:
                    before, after = runs[at - 1][-1], runs[at + 1][0]
                    tight = before.is_heading or (before.family is not None and before.family == after.family)
                    filler = gap(before.text, self.index.newline, tight=tight)
                edits.append(Edit(self.index.path, run[0].start, run[-1].end, filler))
        return edits
