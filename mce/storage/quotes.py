"""Taking a forgotten note out of a database, whatever its tables.

Every table is searched, so a new one needs nothing here: a row goes if it holds the note's path as bytes, or
if any of its text names or quotes the note. `RULES` lists only the tables that need something gentler.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

FORGOTTEN = "(forgotten)"

Test = Callable[[str], bool]


class Rule(NamedTuple):
    ids: str = ""
    """The columns and JSON keys, separated by spaces, that never hold prose. They are not searched."""
    keep_rows: bool = False
    """The row stays, and the text is replaced with `FORGOTTEN`."""
    quotes_only: bool = False
    """A file name is not enough: the row may be about another file of that name."""
    json_columns: str = ""
    """These hold JSON of ours, so only their values are searched, and they stay JSON."""


RULES = {
    # The journal stays whole, so that `mce log` and `mce undo` can say what was purged.
    "runs": Rule("id command started undoes", keep_rows=True),
    "steps": Rule("run before_hash after_hash", keep_rows=True),
    "fixes": Rule("run finding kind", keep_rows=True),
    # Another note's copy is never deleted for a likeness. `mce.gc.purge_copies` knows which ones go.
    "blobs": Rule("hash", keep_rows=True),
    "versions": Rule("hash seen replaced fate since signature run", keep_rows=True),
    "proposals": Rule("id kind origin status created decided run", json_columns="evidence detail"),
    "signals": Rule("item_id conversation_id message_id workspace_path host at", quotes_only=True),
    "answers": Rule("statement verdict head seen", quotes_only=True, json_columns="anchors"),
    "processed": Rule("conversation_id message_id"),
    "dreams": Rule("date counts"),
    "scorecard": Rule("date source"),
    # The audit of Mem0 is what lets a later run withdraw the note.
    "writebacks": Rule(
        "at target history org repository action note memory basis", keep_rows=True, quotes_only=True
    ),
    # Without the rows of the transcript history, the transcripts would be read in again.
    "sources": Rule("given stamp id cwd time parent agent", keep_rows=True, json_columns="session"),
    "conversations": Rule("given id host workspace path started ended parent agent read", keep_rows=True),
    "turns": Rule("given key id time kind", keep_rows=True),
    "calls": Rule("given key time tool file outcome", keep_rows=True),
    "verdicts": Rule("kind"),
}


def purge_rows(db: sqlite3.Connection, paths: Collection[bytes], quotes: Test, names: Test) -> Counter[str]:
    """Purge every table in one transaction. Returns the number of rows changed in each."""
    changed: Counter[str] = Counter()
    db.execute("PRAGMA secure_delete = ON")
    tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
    with db:
        db.execute("BEGIN IMMEDIATE")
        for (table,) in tables.fetchall():
            rule = RULES.get(table, Rule())
            is_trace = quotes if rule.quotes_only else lambda text: names(text) or quotes(text)
            changed[table] = _purge_table(db, table, rule, paths, is_trace)
    return +changed


def _purge_table(
    db: sqlite3.Connection, table: str, rule: Rule, paths: Collection[bytes], is_trace: Test
) -> int:
    ids, json_columns = rule.ids.split(), rule.json_columns.split()
    every = db.execute("SELECT name FROM pragma_table_info(?)", (table,))
    columns = [name for (name,) in every if name not in ids]
    selected = ", ".join(["rowid", *(f'"{column}"' for column in columns)])
    changes = []
    for number, *values in db.execute(f'SELECT {selected} FROM "{table}"'):
        cleaned = {
            column: text
            for column, value in zip(columns, values, strict=True)
            if isinstance(value, str)
            and (text := _cleaned(value, ids, column in json_columns, is_trace)) != value
        }
        if cleaned or (not rule.keep_rows and any(value in paths for value in values)):
            changes.append((number, cleaned))
    for number, cleaned in changes:
        if rule.keep_rows:
            assignments = ", ".join(f'"{column}" = ?' for column in cleaned)
            db.execute(f'UPDATE "{table}" SET {assignments} WHERE rowid = ?', (*cleaned.values(), number))
        else:
            db.execute(f'DELETE FROM "{table}" WHERE rowid = ?', (number,))
    return len(changes)


def _cleaned(text: str, ids: Collection[str], is_our_json: bool, is_trace: Test) -> str:
    """`text` itself if it holds no trace. Any JSON is also searched decoded, since escapes hide quotes."""

    def clean(value: object) -> object:
        if isinstance(value, dict):
            return {key: each if key in ids else clean(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(clean, value))
        return FORGOTTEN if isinstance(value, str) and value and is_trace(value) else value

    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):  # It may only begin as JSON does.
            decoded = json.loads(text)
            if (kept := clean(decoded)) != decoded:
                return json.dumps(kept) if is_our_json else FORGOTTEN
            if is_our_json:
                return text
    return str(clean(text))
