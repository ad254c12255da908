"""`lost-note`: a note that an earlier run saw is gone, and none of our runs removed it."""

import shlex
import sqlite3

from mce.checks.context import Context
from mce.checks.finding import Finding
from mce.checks.ignores import Ignores
from mce.checks.run import identify
from mce.gc.snapshots import is_gone, path_of, take_snapshot, watched
from mce.memory.load import Memory
from mce.project import Project


def find_lost(db: sqlite3.Connection, context: Context, memory: Memory) -> list[Finding]:
    """Take a snapshot, and return the losses that no report has named yet."""
    context.warnings += take_snapshot(db, context.project)
    rows = db.execute("SELECT * FROM snapshots WHERE fate = 'lost' AND NOT reported")
    findings = [_finding(context.project, row) for row in watched(context.project, rows)]
    return context.shared(Ignores).sift(memory, identify(context, memory, findings))


def mark_reported(db: sqlite3.Connection, findings: list[Finding]) -> None:
    """Call it once the report is written, so that a run which is cut off swallows no loss."""
    with db:
        paths = [(bytes(finding.path),) for finding in findings]
        db.executemany("UPDATE snapshots SET reported = 1 WHERE path = ? AND fate = 'lost'", paths)


def _finding(project: Project, row: sqlite3.Row) -> Finding:
    path, store = path_of(row), path_of(row, "store")
    whole = is_gone(store)
    name = project.show(store) if whole else path.relative_to(store).as_posix()
    return Finding(
        "lost-note",
        path,
        1,
        path.name,
        "The note has vanished" + (", with its whole store" if whole else ""),
        "an earlier run saw it, no run of ours removed it, and no new note has its text",
        advice=f"`mce restore {shlex.quote(name)}` brings it back; `mce forget` drops our copy",
    )
