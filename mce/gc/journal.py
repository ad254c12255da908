"""The record of runs: steps in `state.db`, and their exact bytes in `archive/runs/`."""

import os
import sqlite3
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from mce.files import write_atomically
from mce.gc.plan import Change
from mce.project import Project
from mce.redact import redact
from mce.state import stamp


@dataclass
class Step:
    """One file's part in a run."""

    number: int
    path: Path
    store: Path
    before_copy: Path | None
    after_copy: Path | None
    mode: int | None
    mtime_ns: int | None
    findings: frozenset[str]
    reason: str = ""
    """Why it was skipped, if it was."""

    @cached_property
    def before(self) -> bytes | None:
        return self.before_copy.read_bytes() if self.before_copy else None

    @cached_property
    def after(self) -> bytes | None:
        return self.after_copy.read_bytes() if self.after_copy else None


@dataclass
class Run:
    id: str
    command: str
    started: str
    steps: list[Step]

    @cached_property
    def skipped_findings(self) -> set[str]:
        return {finding for step in self.steps if step.reason for finding in step.findings}


def _copy(project: Project, run: str, side: str, number: int, path: Path) -> Path:
    return project.state_dir / "archive" / "runs" / run / side / str(number) / path.name


def begin_run(db: sqlite3.Connection, project: Project, command: str, changes: Sequence[Change]) -> Run:
    """Archive the bytes, then journal the steps."""
    run = stamp()
    steps = []
    for number, change in enumerate(changes, 1):
        status = change.path.stat() if change.before is not None and change.path.exists() else None
        mode, mtime_ns = (stat.S_IMODE(status.st_mode), status.st_mtime_ns) if status else (None, None)
        sides = {"before": change.before, "after": change.after}
        for side, data in sides.items():
            if data is not None:
                write_atomically(_copy(project, run, side, number, change.path), data, mode=0o600)
        held = [data is not None for data in sides.values()]
        steps.append((run, number, bytes(change.path), bytes(change.store), *held, mode, mtime_ns))
    fixes = [
        (run, number, finding.id, finding.kind, redact(f"{finding.message}: {finding.fix.summary}"))
        for number, change in enumerate(changes, 1)
        for finding in change.findings
        if finding.fix
    ]
    with db:
        started = datetime.now(UTC).isoformat(timespec="seconds")
        db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, 0)", (run, command, bytes(project.root), started))
        db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, '')", steps)
        db.executemany("INSERT OR IGNORE INTO fixes VALUES (?, ?, ?, ?, ?)", fixes)
    return read_runs(db, project, unfinished=True)[-1]


def finish_run(db: sqlite3.Connection, run: Run) -> None:
    with db:
        skipped = [(step.reason, run.id, step.number) for step in run.steps if step.reason]
        db.executemany("UPDATE steps SET reason = ? WHERE run = ? AND number = ?", skipped)
        db.execute("UPDATE runs SET finished = 1 WHERE id = ?", (run.id,))


def read_runs(db: sqlite3.Connection, project: Project, *, unfinished: bool = False) -> list[Run]:
    """The finished runs, or the others, oldest first."""
    rows = db.execute("SELECT * FROM runs WHERE finished = ? ORDER BY rowid", (not unfinished,)).fetchall()
    return [Run(row["id"], row["command"], row["started"], _steps(db, project, row["id"])) for row in rows]


def _steps(db: sqlite3.Connection, project: Project, run: str) -> list[Step]:
    findings: dict[int, set[str]] = {}
    for number, finding in db.execute("SELECT step, finding FROM fixes WHERE run = ?", (run,)):
        findings.setdefault(number, set()).add(finding)
    steps = []
    for row in db.execute("SELECT * FROM steps WHERE run = ? ORDER BY number", (run,)):
        number, path = row["number"], Path(os.fsdecode(row["path"]))
        before = _copy(project, run, "before", number, path) if row["existed"] else None
        after = _copy(project, run, "after", number, path) if row["remains"] else None
        ids = frozenset(findings.get(number, ()))
        store = Path(os.fsdecode(row["store"]))
        steps.append(
            Step(number, path, store, before, after, row["mode"], row["mtime_ns"], ids, row["reason"])
        )
    return steps
