"""Each dream's counts, kept in `state.db` so that health can be seen over time. They quote nothing."""

import json
import os
import sqlite3
from collections import Counter
from typing import TYPE_CHECKING, Any

from mce.project import Project
from mce.review.proposal import now
from mce.storage.state import open_state

if TYPE_CHECKING:
    from mce.dream.result import Dream


def record_health(db: sqlite3.Connection, dream: "Dream") -> None:
    """Count memory as the dream left it: what it fixed is no longer a finding."""
    left = dream.unfixed
    severities = Counter(finding.severity for finding in left)
    actions = Counter(change.action for change in dream.changes if dream.run)
    counts = {
        "notes": len(dream.memory.own_notes) + actions["create"] - actions["archive"],
        "errors": severities["error"],
        "warnings": severities["warning"],
        "fixed": len(dream.findings) - len(left),
        "planned": 0 if dream.run else len(dream.changes),
        "waiting": dream.waiting,
        "kinds": Counter(finding.kind for finding in left),
    }
    with db:
        db.execute("INSERT INTO dreams VALUES (?, ?, ?)", (_scope(dream.project), now(), json.dumps(counts)))


def read_health(project: Project, limit: int) -> list[dict[str, Any]]:
    """The latest dreams, oldest first."""
    if not (project.state_dir / "state.db").exists():
        return []
    with open_state(project.state_dir) as db:
        query = "SELECT date, counts FROM dreams WHERE project = ? ORDER BY rowid DESC LIMIT ?"
        rows = db.execute(query, (_scope(project), limit)).fetchall()
    return [{"date": date, **json.loads(counts)} for date, counts in reversed(rows)]


def _scope(project: Project) -> bytes:
    return os.fsencode(project.home)
