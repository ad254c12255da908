"""The scorecard: one row for each run of `mce reflect`, kept in `state.db`."""

import os
import sqlite3
from dataclasses import asdict, dataclass
from typing import Any

from mce.project import Project
from mce.review.proposal import now
from mce.storage.state import open_state


@dataclass(frozen=True)
class Score:
    date: str
    """When the run was, in UTC, as ISO 8601."""
    source: str
    """`transcripts` or `events`."""
    total: int
    passed: int
    clusters: int
    proposals: int
    """Those that this run added."""
    approvals: int
    """The failure proposals that were approved since the row before."""
    change: float | None = None
    """Of the pass rate, since the last row with data from the same source."""

    @property
    def pass_rate(self) -> float | None:
        """From 0 to 1. None where there was nothing to count."""
        return self.passed / self.total if self.total else None

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "pass_rate": self.pass_rate}


def read_scorecard(project: Project) -> list[Score]:
    """Every row, oldest first."""
    if not (project.state_dir / "state.db").exists():
        return []
    with open_state(project.state_dir) as db:
        return _rows(db, project)


def add_score(db: sqlite3.Connection, project: Project, source: str, *counts: int) -> list[Score]:
    """Add a row with `Score`'s five counts, and return them all."""
    db.execute(
        "INSERT INTO scorecard VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (_scope(project), now(), source, *counts)
    )
    return _rows(db, project)


def _scope(project: Project) -> bytes:
    return os.fsencode(project.home)


def _rows(db: sqlite3.Connection, project: Project) -> list[Score]:
    scores = []
    last: dict[str, float] = {}
    for row in db.execute("SELECT * FROM scorecard WHERE project = ? ORDER BY rowid", (_scope(project),)):
        change = None
        if row["total"]:
            rate, source = row["passed"] / row["total"], row["source"]
            change = round(rate - last[source], 6) if source in last else None
            last[source] = rate
        _, date, source, total, passed, clusters, proposals, approvals = row
        scores.append(Score(date, source, total, passed, clusters, proposals, approvals, change))
    return scores
