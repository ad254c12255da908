"""Carrying out changes to stores. The caller holds the state folder's lock.

The invariants, from which the order follows:

1. Before the first write, the archive holds each file's old and new bytes, and the journal lists the steps.
2. A step replaces or removes one file atomically, and only if that file still holds the planned bytes.
3. A step is skipped if an earlier step of the same fix was, so a copy goes only after its survivor is saved.

So a run that is cut off anywhere can be finished from the journal, and no step can lose a note.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from mce.files import is_within, sync_folder, write_atomically
from mce.gc.journal import Run, Step, begin_run, finish_run, read_runs
from mce.gc.plan import Change
from mce.project import Project


def apply_changes(db: sqlite3.Connection, project: Project, command: str, changes: Sequence[Change]) -> Run:
    """Journal `changes` as a run, and make them."""
    return _carry_out(db, begin_run(db, project, command, changes))


def recover(db: sqlite3.Connection, project: Project) -> list[Run]:
    """Finish the runs that were cut off."""
    return [_carry_out(db, run) for run in read_runs(db, project, unfinished=True)]


def _carry_out(db: sqlite3.Connection, run: Run) -> Run:
    # Looking at every file first keeps a fix whole where its last file has changed already.
    for step in run.steps:
        _skip_if_blocked(step, run.steps)
    for position, step in enumerate(run.steps):
        if (
            not _skip_if_blocked(step, islice(run.steps, position, None))
            and _content(step.path) != step.after
        ):
            _write(step)
    finish_run(db, run)
    return run


def _skip_if_blocked(step: Step, pending: Iterable[Step]) -> bool:
    """Give a blocked step its reason, and likewise each pending step that shares a fix with a skipped one."""
    if not step.reason and (reason := _obstacle(step)):
        step.reason, broken, others = reason, set(step.findings), list(pending)
        while tied := [each for each in others if not each.reason and not broken.isdisjoint(each.findings)]:
            for each in tied:
                broken |= each.findings
                each.reason = f"it shares a fix with {step.path.name}, which was skipped"
    return bool(step.reason)


def _obstacle(step: Step) -> str:
    if step.path.is_symlink() or not is_within(step.path, step.store):
        return "a symbolic link now leads it out of its store"
    if _content(step.path) not in (step.before, step.after):
        return "it changed after the plan was made"
    return ""


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _write(step: Step) -> None:
    if (after := step.after) is None:
        step.path.unlink()
        sync_folder(step.path.parent)
    else:
        write_atomically(step.path, after, mode=step.mode, mtime_ns=step.mtime_ns)
