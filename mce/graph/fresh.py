"""An index that matches the project now, at the least cost."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mce.errors import MceError
from mce.graph import Progress
from mce.graph.schema import open_reader
from mce.graph.unchanged import is_unchanged, record_stamps
from mce.project import OWN_FOLDER, Project

if TYPE_CHECKING:
    from mce.graph.build import Refreshed


def current_graph(
    project: Project, progress: Progress | None = None, *, line_counts: bool = False
) -> tuple[Path, list[str]]:
    """The index to read, refreshed if need be within the limits that it was built with, and any warnings.

    Counting each commit's lines can take longer than all the rest, so it waits for a reader that shows them.
    """
    if is_unchanged(project) and not (line_counts and _lacks_counts(project)):
        return project.db, []
    is_own = project.db.parent == project.root / OWN_FOLDER
    if not is_own and project.db.exists() and not _is_of(project):
        problem = "may be another project's index, so it is read as it stands"
        return project.db, [f"{project.show(project.db)} {problem}; `mce index --db` refreshes it"]
    start = time.time_ns()
    done = _refresh_with(project, _limits(project), progress, line_counts)
    record_stamps(project, done, start)
    return done.db, done.warnings


def update_graph(project: Project, limits: dict[str, Any], progress: Progress | None) -> dict[str, Any]:
    """Bring every row up to date, with the options of `refresh` in `limits`. Returns `Refreshed`'s fields."""
    is_plain = all(value is None for value in limits.values()) and not project.holds_home_folder
    if is_plain and is_unchanged(project, every_file=True):
        with closing(open_reader(project.db)) as db:
            files, symbols, is_limited = db.execute(
                """SELECT (SELECT count(*) FROM files), (SELECT count(*) FROM symbols),
                          (SELECT 1 FROM meta WHERE key = 'limits')"""
            ).fetchone()
        if not (is_limited or _lacks_counts(project)):
            idle = {"parsed": 0, "removed": 0, "new_commits": 0, "warnings": []}
            return {"db": project.db, "files": files, "symbols": symbols, **idle}
    start = time.time_ns()
    done = _refresh_with(project, limits, progress, True, asked_for=True)
    # While files are being edited, a stamp file would cost more than it saves.
    if not done.parsed and not limits.get("only"):
        record_stamps(project, done, start)
    return done._asdict()


def _lacks_counts(project: Project) -> bool:
    with closing(open_reader(project.db)) as db:
        return bool(db.execute("SELECT 1 FROM commits WHERE lacks_counts").fetchone())


def _refresh_with(
    project: Project,
    limits: dict[str, Any],
    progress: Progress | None,
    line_counts: bool,
    asked_for: bool = False,
) -> "Refreshed":
    """Refresh with the options in `limits`, which then hold for queries until the next refresh."""
    from mce.graph.build import refresh

    done = refresh(project, progress=progress, line_counts=line_counts, asked_for=asked_for, **limits)
    chosen = {name: value for name, value in limits.items() if value is not None}
    with closing(sqlite3.connect(done.db, timeout=30)) as db, db:
        if chosen:
            import json

            (stamp,) = db.execute("SELECT value FROM meta WHERE key = 'indexed_at'").fetchone()
            db.execute("REPLACE INTO meta VALUES ('limits', ?)", (json.dumps([stamp, chosen]),))
        elif db.execute("SELECT 1 FROM meta WHERE key = 'limits'").fetchone():
            db.execute("DELETE FROM meta WHERE key = 'limits'")
    return done


def _is_of(project: Project) -> bool:
    """Whether an index named by `--db` has this project's history. A refresh would overwrite another's."""
    from mce import git

    with closing(open_reader(project.db)) as db:
        state = dict(db.execute("SELECT key, value FROM history_state"))
    if not (project.checkout and state.get("head") and state.get("prefix") == project.prefix):
        return False
    return git.ask(project.top, "cat-file", "-t", "--", state["head"]) == "commit"


def _limits(project: Project) -> dict[str, Any]:
    from mce import git
    from mce.graph.location import is_behind_link

    if is_behind_link(path := project.db):
        return {}
    try:
        with closing(open_reader(path)) as db:
            meta = dict(db.execute("SELECT key, value FROM meta WHERE key IN ('limits', 'indexed_at')"))
            if "limits" not in meta or git.ask(project.root, "ls-files", "--", str(path)):
                return {}
            import json

            stamp, limits = json.loads(meta["limits"])
            # A part that the index has is kept current, whatever the last refresh left aside.
            if db.execute("SELECT 1 FROM files, commits LIMIT 1").fetchone():
                limits.pop("only", None)
            return dict(limits) if stamp == meta["indexed_at"] else {}
    except (MceError, sqlite3.DatabaseError, ValueError):
        return {}
