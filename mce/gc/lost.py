"""`lost-note`: a note that an earlier run saw is gone or mostly overwritten, and not by a run of ours."""

import shlex
import sqlite3

from mce.checks.finding import Finding
from mce.checks.ids import identify
from mce.checks.ignores import Ignores
from mce.gc.snapshots import is_gone, take_snapshot, watched
from mce.gc.versions import Version, path_of, version_from
from mce.memory.load import Memory
from mce.project import Project
from mce.workspace import Workspace


def find_lost(db: sqlite3.Connection, workspace: Workspace, memory: Memory) -> list[Finding]:
    """Take a snapshot, and return the losses that no report has named yet."""
    workspace.warnings += take_snapshot(db, workspace.project)
    rows = db.execute("SELECT * FROM versions WHERE fate = 'lost' AND NOT loss_reported")
    findings = [_finding(workspace.project, row) for row in watched(workspace.project, rows)]
    findings += [_overwritten(each) for each in overwritten(db, workspace.project, new=True)]
    return workspace.shared(Ignores).sift(memory, identify(workspace, memory, findings))


def overwritten(db: sqlite3.Connection, project: Project, *, new: bool = False) -> list[Version]:
    """For each note that is still there, its last version that was overwritten; with `new`, if unreported."""
    present = db.execute("SELECT * FROM versions WHERE fate = 'present'")
    paths = {row["path"] for row in watched(project, present)}
    rows = db.execute("SELECT * FROM versions WHERE overwritten ORDER BY id")
    last = {row["path"]: row for row in rows if row["path"] in paths}
    return [version_from(row) for row in last.values() if not (new and row["overwrite_reported"])]


def mark_reported(db: sqlite3.Connection, findings: list[Finding]) -> None:
    """Call it once the report is written, so that a run which is cut off swallows no loss."""
    with db:
        paths = [(bytes(finding.path),) for finding in findings]
        db.executemany("UPDATE versions SET loss_reported = 1 WHERE path = ? AND fate = 'lost'", paths)
        db.executemany("UPDATE versions SET overwrite_reported = 1 WHERE path = ? AND overwritten", paths)


def _overwritten(version: Version) -> Finding:
    name = shlex.quote(version.path.relative_to(version.store).as_posix())
    return Finding(
        "lost-note",
        version.path,
        1,
        version.path.name,
        "The note has lost most of its text",
        f"over half of version {version.id} is gone, no run of ours removed it, and no newer note has it",
        advice=f"`mce restore {name} --diff` shows what went; `mce restore {name}` brings it back",
    )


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
