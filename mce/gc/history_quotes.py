"""Taking a forgotten note out of what we kept of conversations."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from mce.gc.traces import Traces
from mce.project import Project, shared_state_dir
from mce.storage.state import HISTORY_FOLDER, LOCK_SECONDS, open_state

_COLUMNS = {
    "turns": ("text", "own_words", "previous"),
    "calls": ("command", "error"),
    "conversations": ("last_text",),
}


def purge_history(project: Project, traces: Traces, left: dict[Path, str]) -> int:
    """The rows stay, so that the transcripts are not read in again."""
    changed = 0
    for folder in {project.state_dir, shared_state_dir()}:
        for path in folder.glob(f"{HISTORY_FOLDER}/*.db"):
            try:
                with closing(sqlite3.connect(path, timeout=LOCK_SECONDS)) as db:
                    changed += _purge(db, traces)
            except sqlite3.Error as error:
                left[path] = f"it could not be changed: {error}"
    return changed


def purge_signals(traces: Traces) -> int:
    """Signals and global patterns are kept outside the project's own state."""
    if not (shared_state_dir() / "state.db").exists():
        return 0
    queries = {
        "signals": "SELECT rowid, signal_text, quote FROM signals",
        "proposals": "SELECT proposals.rowid, title, reason, atom FROM proposals, json_tree(detail) "
        "WHERE kind = 'pattern' AND type = 'text'",
    }
    changed = 0
    with open_state(shared_state_dir()) as db:
        db.execute("PRAGMA secure_delete = ON")
        with db:
            for table, query in queries.items():
                ids = {(row[0],) for row in db.execute(query) if any(map(traces.quoted_in, row[1:]))}
                db.executemany(f"DELETE FROM {table} WHERE rowid = ?", ids)
                changed += len(ids)
    return changed


def _purge(db: sqlite3.Connection, traces: Traces) -> int:
    db.execute("PRAGMA secure_delete = ON")
    changed = 0
    with db:
        for table, columns in _COLUMNS.items():
            for column in columns:
                rows = db.execute(f"SELECT rowid, {column} FROM {table} WHERE {column} != ''")
                ids = [(number,) for number, text in rows if traces.quoted_in(text)]
                db.executemany(f"UPDATE {table} SET {column} = '(forgotten)' WHERE rowid = ?", ids)
                changed += len(ids)
        for number, saved in db.execute("SELECT rowid, session FROM sources WHERE session != ''").fetchall():
            if traces.quoted_in((session := json.loads(saved))["previous"]):
                cleared = json.dumps(session | {"previous": ""})
                db.execute("UPDATE sources SET session = ? WHERE rowid = ?", (cleared, number))
    return changed
