"""Writing many rows quickly."""

import sqlite3
from collections.abc import Sequence

_ROWS_AT_ONCE = 64


def insert_flat(db: sqlite3.Connection, table: str, row: str, values: Sequence[object]) -> None:
    """Insert rows whose values follow one another. Many to a statement is twice as fast as `executemany`."""
    width, start, rows = row.count("?"), 0, _ROWS_AT_ONCE
    while start < len(values):
        while start + rows * width > len(values):
            rows //= 4
        end = start + rows * width
        db.execute(f"INSERT INTO {table} VALUES {','.join([row] * rows)}", values[start:end])
        start = end


class Names(dict[str, int]):
    """The id of each name, given on first use. `save` writes the new ones."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._stored: int = db.execute("SELECT coalesce(max(id), 0) FROM names").fetchone()[0]
        self._new: list[object] = []

    def __missing__(self, name: str) -> int:
        row = self._stored and self._db.execute("SELECT id FROM names WHERE text = ?", (name,)).fetchone()
        number = self[name] = row[0] if row else self._stored + len(self._new) // 2 + 1
        if not row:
            self._new += (number, name)
        return number

    def save(self) -> None:
        insert_flat(self._db, "names", "(?,?)", self._new)
