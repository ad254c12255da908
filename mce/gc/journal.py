"""The record of runs: steps in `state.db`, and their exact bytes in the store of blobs."""

import os
import sqlite3
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from mce.checks.finding import Finding, Fix
from mce.errors import MceError
from mce.gc.change import Change
from mce.project import Project
from mce.redact import redact
from mce.storage.blobs import blob_folder, digest_of, read_blob_file, save_blobs
from mce.storage.state import stamp

Action = Literal["create", "edit", "archive"]


@dataclass
class Step:
    """One file's part in a run."""

    number: int
    path: Path
    store: Path
    action: Action
    before_copy: Path | None
    after_copy: Path | None
    """Like `before_copy`, a blob. None if there was no file, or `mce forget` purged the copy."""
    mode: int | None
    mtime_ns: int | None
    findings: frozenset[str]
    reason: str = ""
    """Why it was skipped, if it was."""
    done: bool = False
    summaries: list[str] = field(default_factory=list)
    undone_by: str | None = None

    @property
    def forgotten(self) -> bool:
        """Whether its bytes are gone from the archive."""
        lacks_before = self.action != "create" and self.before is None
        return lacks_before or (self.action != "archive" and self.after is None)

    @cached_property
    def before(self) -> bytes | None:
        return read_blob_file(self.before_copy) if self.before_copy else None

    @cached_property
    def after(self) -> bytes | None:
        return read_blob_file(self.after_copy) if self.after_copy else None


@dataclass
class Run:
    id: str
    command: str
    started: str
    steps: list[Step]
    project: Path
    folder: Path
    """Where it puts the bytes of another writer that it displaced and could not put back."""
    finished: bool
    undoes: str | None

    @property
    def made(self) -> list[Step]:
        """The steps that changed a file. An undo also records those that it found taken back by hand."""
        done = (step for step in self.steps if step.done)
        return [step for step in done if not self.undoes or step.forgotten or step.before != step.after]

    @property
    def skipped(self) -> list[Step]:
        return [step for step in self.steps if step.reason and not step.done]

    @property
    def standing(self) -> list[Step]:
        """The steps that an undo would take back."""
        return [step for step in self.made if not step.undone_by and not step.forgotten]

    @cached_property
    def skipped_findings(self) -> set[str]:
        return {finding for step in self.steps if step.reason for finding in step.findings}


def begin_run(
    db: sqlite3.Connection,
    project: Project,
    command: str,
    changes: Sequence[Change],
    undoes: str | None = None,
) -> Run:
    """Archive the bytes, then journal the steps."""
    while db.execute("SELECT 1 FROM runs WHERE id = ?", (run := stamp(),)).fetchone():
        continue
    fixes = [
        (run, number, finding.id, finding.kind, _summary(change, finding, finding.fix))
        for number, change in enumerate(changes, 1)
        for finding in change.findings
        if finding.fix
    ]
    fixes += [(run, n, each.id, each.kind, "") for n, change in enumerate(changes, 1) for each in change.moot]
    with db:
        try:
            save_blobs(db, (data for c in changes for data in (c.before, c.after) if data is not None))
            steps = [_step_row(run, number, change) for number, change in enumerate(changes, 1)]
        except OSError as error:
            cause = f"cannot archive to {project.state_dir}: {error.strerror or error}"
            raise MceError(cause, hint="No note was changed. Check the disk and its permissions.") from None
        started = datetime.now(UTC).isoformat(timespec="seconds")
        row = (run, command, bytes(project.root), started, undoes)
        db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, 0, ?)", row)
        db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', 0, ?, ?)", steps)
        db.executemany("INSERT OR IGNORE INTO fixes VALUES (?, ?, ?, ?, ?)", fixes)
        # The steps of an undo are tied together as those that they take back were.
        db.execute(
            """INSERT INTO fixes SELECT new.run, new.number, finding, kind, '' FROM steps new
            JOIN steps old USING (path) JOIN fixes ON fixes.run = old.run AND step = old.number
            WHERE new.run = ? AND old.run = ?""",
            (run, undoes),
        )
    return read_runs(db, project, unfinished=True)[-1]


def _summary(change: Change, finding: Finding, fix: Fix) -> str:
    about = "" if finding.path == change.path else f"For {finding.path.name}: "
    return redact(f"{about}{finding.message}: {fix.summary}")


def _step_row(run: str, number: int, change: Change) -> tuple[object, ...]:
    mode, mtime_ns = change.mode, change.mtime_ns
    if change.before is not None and change.path.exists():
        status = change.path.stat()
        mode = stat.S_IMODE(status.st_mode) if mode is None else mode
        mtime_ns = status.st_mtime_ns if mtime_ns is None else mtime_ns
    before, after = (None if data is None else digest_of(data) for data in (change.before, change.after))
    existed, remains = before is not None, after is not None
    return (
        run,
        number,
        bytes(change.path),
        bytes(change.store),
        existed,
        remains,
        mode,
        mtime_ns,
        before,
        after,
    )


def record_done(db: sqlite3.Connection, run: Run, step: Step) -> None:
    with db:
        db.execute("UPDATE steps SET done = 1 WHERE run = ? AND number = ?", (run.id, step.number))
    step.done = True


def finish_run(db: sqlite3.Connection, run: Run) -> None:
    with db:
        skipped = [(step.reason, run.id, step.number) for step in run.steps if step.reason]
        db.executemany("UPDATE steps SET reason = ? WHERE run = ? AND number = ?", skipped)
        db.execute("UPDATE runs SET finished = 1 WHERE id = ?", (run.id,))
    run.finished = True


def read_runs(db: sqlite3.Connection, project: Project, *, unfinished: bool | None = False) -> list[Run]:
    """The finished runs, or the others, or with None both; oldest first."""
    runs = {
        row["id"]: Run(
            row["id"],
            row["command"],
            row["started"],
            _steps(db, row["id"]),
            Path(os.fsdecode(row["project"])),
            project.state_dir / "archive" / "runs" / row["id"],
            bool(row["finished"]),
            row["undoes"],
        )
        for row in db.execute("SELECT * FROM runs WHERE finished IS NOT ? ORDER BY rowid", (unfinished,))
    }
    # Newest first, since an undo that was itself undone takes nothing back.
    for run in reversed(runs.values()):
        if run.undoes in runs:
            paths = {step.path for step in run.steps if step.done and not step.undone_by}
            for step in runs[run.undoes].steps:
                if step.path in paths:
                    step.undone_by = run.id
    return list(runs.values())


def find_run(runs: Sequence[Run], name: str) -> Run:
    """The one run whose id starts with `name`."""
    found = [run for run in runs if run.id.startswith(name)]
    if len(found) != 1:
        cause = f"{len(found)} runs start with {name!r}" if found else f"there is no run {name!r}"
        raise MceError(cause, hint="`mce log` lists the runs.")
    return found[0]


def _steps(db: sqlite3.Connection, run: str) -> list[Step]:
    fixes: dict[int, dict[str, str]] = {}
    query = "SELECT step, finding, summary FROM fixes WHERE run = ? ORDER BY rowid"
    for number, finding, summary in db.execute(query, (run,)):
        fixes.setdefault(number, {})[finding] = summary
    steps, folder = [], blob_folder(db)
    for row in db.execute("SELECT * FROM steps WHERE run = ? ORDER BY number", (run,)):
        number, path = row["number"], Path(os.fsdecode(row["path"]))
        before, after = (folder / row[side] if row[side] else None for side in ("before_hash", "after_hash"))
        action: Action = "create"
        if row["existed"]:
            action = "edit" if row["remains"] else "archive"
        own, store = fixes.get(number, {}), Path(os.fsdecode(row["store"]))
        step = Step(number, path, store, action, before, after, row["mode"], row["mtime_ns"], frozenset(own))
        step.reason, step.done = row["reason"], bool(row["done"])
        step.summaries = list(dict.fromkeys(filter(None, own.values())))
        steps.append(step)
    return steps
