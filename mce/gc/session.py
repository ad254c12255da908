"""The way in for every command that changes a store or our record of one."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from mce.errors import MceError
from mce.gc.apply import recover
from mce.gc.journal import Run
from mce.project import Project
from mce.storage.state import damaged, is_sound, is_writable, locked, open_state, why_unwritable


@contextmanager
def changing(project: Project, warnings: list[str] | None = None) -> Iterator[sqlite3.Connection]:
    """Lock and open `state.db`, and finish the runs that were cut off."""
    with open_locked(project) as db:
        finish_cut_off(db, project, [] if warnings is None else warnings)
        yield db


@contextmanager
def open_locked(project: Project) -> Iterator[sqlite3.Connection]:
    """The first half of `changing`. Call `finish_cut_off` before anything else."""
    if not is_writable(project.state_dir):
        cause = why_unwritable(project.state_dir)
        raise MceError(f"{cause}, so nothing could be archived or changed", hint="Set MCE_STATE_DIR.")
    with locked(project.state_dir), open_state(project.state_dir) as db:
        # Damage that only a later step would meet must stop the run before it writes.
        if not is_sound(path := project.state_dir / "state.db"):
            raise damaged(path, "some of its pages cannot be read")
        yield db


def finish_cut_off(db: sqlite3.Connection, project: Project, warnings: list[str]) -> list[Run]:
    finished = list(recover(db, project))
    warnings += [f"run {run.id} had been cut off, and is now finished" for run in finished]
    return finished
