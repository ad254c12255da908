"""Carrying out changes to stores. The caller holds the state folder's lock.

The invariants, from which the order follows:

1. Before the first write, the archive holds each file's old and new bytes, and the journal lists the steps.
2. A step replaces or removes one file atomically, and only if that file still holds the planned bytes.
3. What a step displaces is kept until it has been looked at again and the journal says that the step is done.
4. A step is skipped if an earlier step of the same fix was, so a copy goes only after its survivor is saved.

So a run that is cut off anywhere can be finished from the journal, and no step can lose a note.
"""

import errno
import sqlite3
from collections.abc import Iterable, Sequence
from itertools import islice

from mce.errors import MceError
from mce.files import is_within, read_if_there
from mce.gc.journal import Run, Step, begin_run, finish_run, read_runs, record_done
from mce.gc.plan import Change
from mce.gc.swap import CHANGED, Swap
from mce.project import Project

# Waiting will not cure these, so they cost one step and do not hold up every later run.
_LASTING = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.EBUSY)


def apply_changes(db: sqlite3.Connection, project: Project, command: str, changes: Sequence[Change]) -> Run:
    """Journal `changes` as a run, and make them."""
    return carry_out(db, begin_run(db, project, command, changes))


def recover(db: sqlite3.Connection, project: Project) -> list[Run]:
    """Finish the runs that were cut off."""
    return [carry_out(db, run, resumed=True) for run in read_runs(db, project, unfinished=True)]


def carry_out(db: sqlite3.Connection, run: Run, *, resumed: bool = False) -> Run:
    """Make the steps of a journalled run that are still to be made."""
    try:
        for step in run.steps if resumed else ():
            _resume(db, run, step)
        pending = [step for step in run.steps if not step.done]
        # Looking at every file first keeps a fix whole where its last file has changed already.
        for step in pending:
            step.reason = step.reason or _obstacle(step)
            skip_tied(step, pending)
        for position, step in enumerate(pending):
            if not step.reason:
                _make(db, run, step)
                skip_tied(step, islice(pending, position, None))
    except OSError as error:
        hint = "No note is lost. Once that is put right, the next `mce dream` or `mce undo` finishes the run."
        raise MceError(f"run {run.id} was cut off: {error.strerror or error}", hint=hint) from None
    finish_run(db, run)
    return run


def skip_tied(step: Step, pending: Iterable[Step]) -> None:
    """If `step` is skipped, skip each pending step that shares a fix with it, or with one of those."""
    if step.reason:
        broken, others = set(step.findings), list(pending)
        while tied := [each for each in others if not each.reason and not broken.isdisjoint(each.findings)]:
            for each in tied:
                broken |= each.findings
                each.reason = f"it shares a fix with {step.path.name}, which was skipped"


def _obstacle(step: Step) -> str:
    if step.forgotten:
        return "our copy of it is gone"
    if step.path.is_symlink() or not is_within(step.path, step.store):
        return "a symbolic link now leads it out of its store"
    try:
        return "" if read_if_there(step.path) == step.before else CHANGED
    except OSError as error:
        return f"it cannot be read: {error.strerror}"


def _swap(run: Run, step: Step) -> Swap:
    staged, held = (step.path.with_name(f".mce-{run.id}-{step.number}.{end}") for end in ("tmp", "held"))
    rescue = run.folder / "rescued" / str(step.number) / step.path.name
    return Swap(step.path, step.before, step.after, staged, held, rescue)


def _make(db: sqlite3.Connection, run: Run, step: Step) -> None:
    swap = _swap(run, step)
    step.reason = _obstacle(step)
    try:
        if not step.reason and step.before != step.after:
            step.reason = swap.make(step.mode, step.mtime_ns)
    except OSError as error:
        if swap.was_made():
            raise
        swap.tidy()
        if error.errno not in _LASTING:
            raise
        step.reason = f"it cannot be written: {error.strerror}"
    if not step.reason:
        record_done(db, run, step)
    swap.tidy()


def _resume(db: sqlite3.Connection, run: Run, step: Step) -> None:
    """Settle a step that the cut may have caught halfway."""
    if step.forgotten:
        return
    swap = _swap(run, step)
    if not step.done and swap.was_made():
        step.reason = swap.verify()
        if not step.reason:
            record_done(db, run, step)
    swap.tidy()
