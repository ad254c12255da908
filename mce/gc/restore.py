"""Bringing back notes that were lost or archived, as a run that can be undone."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mce.checks.finding import splice
from mce.checks.orphan import append_line
from mce.errors import MceError
from mce.gc.apply import apply_changes
from mce.gc.change import Change
from mce.gc.copies import Copy, held_copies, moves, pick
from mce.gc.journal import Run, Step, read_runs
from mce.gc.relink import relinked
from mce.gc.snapshots import is_gone, take_snapshot
from mce.memory.document import INDEX_NAME
from mce.memory.links import link_target
from mce.memory.load import load_memory
from mce.memory.summary import index_line
from mce.project import Project
from mce.redact import redact
from mce.settings import load_settings


@dataclass
class Restored:
    run: Run
    warnings: list[str]


def restorable(db: sqlite3.Connection, project: Project) -> list[Copy]:
    """The last copy of each note that is gone, or lost with another file now in its place."""
    take_snapshot(db, project)
    last = (_last(copies) for copies in held_copies(db, project).values())
    return sorted((copy for copy in last if copy), key=lambda copy: (copy.fate != "lost", copy.path))


def _last(copies: list[Copy]) -> Copy | None:
    copies = [copy for copy in copies if copy.fate != "renamed"] or copies
    if is_gone(copies[-1].path):
        last = copies[-1]
        return last._replace(fate="lost") if last.fate == "present" else last
    return next((copy for copy in reversed(copies) if copy.fate == "lost"), None)


def restore(db: sqlite3.Connection, project: Project, names: Sequence[str]) -> Restored:
    """Put the notes back, overwriting nothing. The caller holds the lock."""
    held = {copy.path: copy for copy in restorable(db, project)}
    moved = moves(db, project)
    try:
        paths = pick(project, names, held, moved)
    except MceError:
        paths = pick(project, names, held_copies(db, project), moved)
    copies = [held[path] for path in paths if path in held and is_gone(path)]
    taken = [path for path in paths if not is_gone(path)]
    if not copies:
        hint = "Nothing was overwritten." + (" Rename that file, then try again." if paths[0] in held else "")
        raise MceError(f"{project.show(paths[0])} exists", hint=hint)
    warnings = [f"{project.show(path)} exists, so it was left as it is" for path in taken if path in held]
    changes = [Change(c.path, c.store, None, c.read(), mode=c.mode, mtime_ns=c.mtime_ns) for c in copies]
    steps = (step for run in reversed(read_runs(db, project)) for step in run.made)
    edits = [step for step in steps if step.action == "edit" and not step.forgotten]
    run = apply_changes(db, project, "restore", _with_index_lines(project, changes, edits, warnings))
    warnings += [f"{project.show(step.path)} was skipped: {step.reason}" for step in run.steps if step.reason]
    # A new index would stand in the way of the old one, which the user may want next.
    for index in sorted({copy.store / INDEX_NAME for copy in copies} & held.keys()):
        if is_gone(index):
            warnings.append(
                f"{project.show(index)} is gone too, and the agent finds notes through it: "
                f"`mce restore {INDEX_NAME}` brings it back"
            )
    return Restored(run, warnings + take_snapshot(db, project))


def _with_index_lines(
    project: Project, changes: list[Change], edits: list[Step], warnings: list[str]
) -> list[Change]:
    by_path = {change.path: change for change in changes}
    by_store = defaultdict(list)
    for change in changes:
        by_store[change.store].append(change)
    for store, notes in by_store.items():
        for change in _index_changes(project._replace(memory_dir=store), notes, edits, warnings):
            if first := by_path.get(change.path):
                change = replace(first, after=change.after)
            by_path[change.path] = change
    return list(by_path.values())


def _index_changes(
    project: Project, notes: list[Change], edits: list[Step], warnings: list[str]
) -> Iterator[Change]:
    texts = {}
    for note in notes:
        with suppress(UnicodeDecodeError):  # It comes back as it was, and a dream calls it unreadable.
            texts[note.path] = (note.after or b"").decode()
    memory = load_memory(project, load_settings(project)).after(texts)
    mended: dict[Path, str] = {}
    for store, links in memory.links.items():
        for each in links.indexes:
            if each.path not in memory.pinned | memory.instruction_paths:
                earlier = ((s.before or b"").decode(errors="replace") for s in edits if s.path == each.path)
                if (text := relinked(each.path, each.text, earlier, texts)) != each.text:
                    mended[each.path] = text
                    yield Change(each.path, store.path, each.text.encode(), text.encode())
    memory = memory.after(mended)
    for store, links in memory.links.items():
        index = links.index
        orphans = [note for note in links.notes if note.path in texts and note not in links.reachable]
        if not (index and orphans):
            continue
        if index.path in memory.pinned | memory.instruction_paths:
            warnings.append(f"{project.show(index.path)} is pinned or imported, so add the link by hand")
            continue
        safe = (note for note in orphans if redact(link := link_target(index.path, note.path)) == link)
        if lines := index.newline.join(index_line(index.path, note) for note in safe):
            text = splice(index.text, [append_line(index, lines)])
            yield Change(index.path, store.path, index.text.encode(), text.encode())
