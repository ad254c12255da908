"""The way in for every command that changes a store or our record of one."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mce.errors import MceError
from mce.gc.apply import recover
from mce.project import Project
from mce.storage.state import damaged, is_sound, is_writable, locked, open_state, why_unwritable


@contextmanager
def changing(project: Project, warn: Callable[[str], None] = lambda _: None) -> Iterator[sqlite3.Connection]:
    """Lock and open `state.db`. Runs that were cut off are finished first, and `warn` is told of them."""
    if not is_writable(project.state_dir):
        cause = why_unwritable(project.state_dir)
        raise MceError(f"{cause}, so nothing could be archived or changed", hint="Set MCE_STATE_DIR.")
    with locked(project.state_dir), open_state(project.state_dir) as db:
        # Damage that only a later step would meet must stop the run before it writes.
        if not is_sound(path := project.state_dir / "state.db"):
            raise damaged(path, "some of its pages cannot be read")
        for run in recover(db, project):
            warn(f"run {run.id} had been cut off, and is now finished")
        yield db
