"""Finding what recurs in past work: command sequences, tasks, and files that change together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from mce.learn.steps import Step, template
from mce.review.proposal import Evidence, stable_id

MAX_STEPS = 20
MAX_WORKFLOWS = 50
MAX_FILES = 20
"""An episode that touched more is a sweep, and says nothing of which files belong together."""

_MAX_LOOP = 6
_FILLER = frozenset({"a", "an", "the", "to", "for", "of", "in", "on", "and", "with", "again", "new"})


@dataclass(frozen=True)
class Work:
    """One conversation or episode."""

    ref: str
    source: Literal["conversation", "episode"]
    steps: tuple[Step, ...] = ()
    task: str = ""
    files: tuple[str, ...] = ()
    host: str = ""
    date: str = ""


@dataclass(frozen=True)
class Workflow:
    kind: Literal["commands", "task", "files"]
    key: tuple[str, ...]
    """What recurs: the steps' shapes, the task's words or the files."""
    seen: tuple[tuple[Work, str], ...]
    """Each conversation or episode that has it, with a quote."""
    commands: tuple[str, ...] = ()
    task: str = ""
    files: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return stable_id("workflow", self.kind, self.key)

    @property
    def support(self) -> int:
        return len(self.seen)

    @property
    def title(self) -> str:
        if self.kind == "commands":
            return ", then ".join(self.key)
        return self.task or f"Change together: {', '.join(self.files)}"

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        # Not `file`: a quote here is a record of the past, which stands even when its source is gone.
        sources = {"conversation": "commands", "episode": "episode"}
        return tuple(Evidence(work.ref, quote, 0, sources[work.source]) for work, quote in self.seen)

    def is_part_of(self, other: "Workflow") -> bool:
        """Whether `other` has all its steps or files, in the same order."""
        if self.kind != other.kind or self.kind == "task":
            return False
        rest = iter(other.key)  # Each `in` uses up the iterator as far as its match.
        return all(each in rest for each in self.key)


def mine(works: Sequence[Work], min_support: int = 2) -> list[Workflow]:
    """The workflows that `min_support` of `works` share, strongest first."""
    found: list[Workflow] = []
    for flow in _sequences(works, min_support):
        if not any(flow.support == other.support and flow.is_part_of(other) for other in found):
            found.append(flow)
    # What the very same episodes share is one workflow, with a task, commands and files.
    places = {_refs(flow): at for at, flow in reversed(list(enumerate(found)))}
    for flow in (*_tasks(works, min_support), *_files(works, min_support)):
        at = places.setdefault(_refs(flow), len(found))
        if at == len(found):
            found.append(flow)
        else:
            found[at] = replace(found[at], task=found[at].task or flow.task, files=flow.files)
    found.sort(key=lambda flow: (-flow.support * max(len(flow.commands), 1), -len(flow.commands), flow.key))
    return found[:MAX_WORKFLOWS]


def _refs(flow: Workflow) -> frozenset[str]:
    return frozenset(work.ref for work, _ in flow.seen)


def _without_loops(steps: Iterator[Step]) -> list[Step]:
    """Keep only the last round of a loop: "fix, test, fix, test" becomes "fix, test"."""
    kept: list[Step] = []
    shapes: list[str] = []
    for step in steps:
        kept.append(step)
        shapes.append(step.shape)
        for size in range(1, _MAX_LOOP + 1):
            if shapes[-size:] == shapes[-2 * size : -size]:
                del kept[-2 * size : -size], shapes[-size:]
                break
    return kept


def _sequences(works: Sequence[Work], least: int) -> list[Workflow]:
    """Sequences grow a step at a time while enough works share them: `MAX_STEPS` passes at most."""
    spread = Counter(shape for work in works for shape in {step.shape for step in work.steps})
    # Rare steps are dropped first, so that one of them does not break up a sequence.
    rows = [_without_loops(step for step in work.steps if spread[step.shape] >= least) for work in works]
    level = [[(row, at) for row, steps in enumerate(rows) for at in range(len(steps))]]
    # The sequences that cannot grow at either end and keep all their works: the size, and the start in each.
    closed: list[tuple[int, dict[int, int]]] = []
    for size in range(MAX_STEPS + 1):
        longer = []
        for places in level:
            starts = dict(places)
            after, before = defaultdict(list), defaultdict(set)
            for row, at in places:
                if at + size < len(rows[row]):
                    after[rows[row][at + size].shape].append((row, at))
                if at:
                    before[rows[row][at - 1].shape].add(row)
            reach = [(len({row for row, _ in group}), group) for group in after.values()]
            longer += [group for support, group in reach if support >= least]
            grows = size < MAX_STEPS and any(support == len(starts) for support, _ in reach)
            if size >= 2 and not grows and all(len(each) < len(starts) for each in before.values()):
                closed.append((size, starts))
        level = longer
    closed.sort(key=lambda each: (-each[0] * len(each[1]), -each[0]))
    found = []
    for size, starts in closed[: 4 * MAX_WORKFLOWS]:
        runs = {row: rows[row][at : at + size] for row, at in starts.items()}
        columns = list(zip(*runs.values(), strict=True))
        seen = tuple((works[row], "; ".join(step.text for step in run)) for row, run in runs.items())
        shapes = tuple(column[0].shape for column in columns)
        found.append(Workflow("commands", shapes, seen, tuple(map(template, columns))))
    return found


def _tasks(works: Sequence[Work], least: int) -> Iterator[Workflow]:
    groups = defaultdict(list)
    for work in works:
        steady = (word for word in work.task.casefold().split() if not re.search(r"\d|\w/\w", word))
        if words := tuple(word for word in re.findall(r"\w+", " ".join(steady)) if word not in _FILLER):
            groups[words].append(work)
    for words, group in groups.items():
        if len(group) >= least:
            files = tuple(sorted(set(group[0].files).intersection(*(work.files for work in group))))
            seen = tuple((work, work.task) for work in group)
            yield Workflow("task", words, seen, task=group[-1].task, files=files[:MAX_FILES])


def _files(works: Sequence[Work], least: int) -> Iterator[Workflow]:
    pairs = defaultdict(list)
    for row, work in enumerate(works):
        for pair in combinations(sorted(set(work.files)), 2) if len(work.files) <= MAX_FILES else ():
            pairs[pair].append(row)
    groups: dict[tuple[int, ...], set[str]] = defaultdict(set)
    for pair, rows in pairs.items():
        if len(rows) >= least:
            groups[tuple(rows)].update(pair)
    for group in groups:
        files = tuple(sorted(set.intersection(*(set(works[row].files) for row in group))))
        yield Workflow("files", files, tuple((works[row], works[row].task) for row in group), files=files)
