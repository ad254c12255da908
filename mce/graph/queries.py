"""The questions that the index answers. The command line and the report are views of these."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from datetime import date as Date
from pathlib import Path
from typing import Self

from mce.errors import MceError
from mce.graph import coupling, search
from mce.graph.namespaced import alike
from mce.graph.results import Call, Calls, ChangeSet, Coupling, Edge, FileChange, KeySymbol, Overview, Symbol
from mce.graph.schema import EdgeKind, open_reader
from mce.graph.search import COLUMNS, SYMBOLS

_CALL = f"e.kind = {EdgeKind.calls.value}"
_CALLERS = f"""
SELECT f.path, e.line, e.source FROM edges e JOIN files f ON f.id = e.file
WHERE e.target = ? AND {_CALL} ORDER BY f.path, e.line, e.position
"""
_CALLEES = f"""
SELECT f.path, e.line, e.target FROM symbols s JOIN files f ON f.id = s.file JOIN edges e ON e.file = s.file
WHERE s.id = ? AND e.source = s.id AND e.target IS NOT NULL AND {_CALL} ORDER BY e.line, e.position
"""
_IN_PROJECT = "(substr(path, 1, length(:prefix)) = :prefix OR substr(old_path, 1, length(:prefix)) = :prefix)"


class CodeQueries:
    """A context manager on an index's path. All its answers come from one state of the index.

    Paths are relative to the project. Raises `MceError` if there is no usable index.
    """

    def __init__(self, db_path: Path | str) -> None:
        self._db = open_reader(Path(db_path))
        self._db.execute("BEGIN")
        row = self._db.execute("SELECT value FROM history_state WHERE key = 'prefix'").fetchone()
        self._prefix: str = row[0] if row else ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def overview(self) -> Overview:
        """The size of the project. One that is part of a checkout counts the commits that touch it."""
        languages = self._db.execute(
            "SELECT language, count(*) FROM files WHERE language IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
        )
        commits = "count(*) FROM commits"
        if self._prefix:
            commits = f"count(DISTINCT commit_id) FROM changes WHERE {_IN_PROJECT}"
        files, *rest = self._db.execute(
            f"""SELECT (SELECT count(*) FROM files), (SELECT count(*) FROM symbols), (SELECT {commits}),
                       (SELECT CAST(value AS INTEGER) FROM meta WHERE key = 'indexed_at')""",
            {"prefix": self._prefix},
        ).fetchone()
        return Overview(files, dict(languages), *rest)

    def search(self, text: str, limit: int = 20) -> list[Symbol]:
        """Symbols by the words in their names, best first. `text` is only ever words, never syntax."""
        return search.search(self._db, text, limit)

    def definitions(self, name: str) -> list[Symbol]:
        """The symbols called exactly `name`, `Class.name`, `module.name` or `path::Class.name`."""
        return list(search.definitions(self._db, name).values())

    def knows(self, path: str) -> bool:
        """Whether `path` is a file of the project, or was one in its history."""
        path = posixpath.normpath(path)
        found = self._db.execute(
            "SELECT 1 FROM files WHERE path = ?1 UNION ALL SELECT 1 FROM changes WHERE path = ?2 LIMIT 1",
            (path, self._prefix + path),
        )
        return found.fetchone() is not None

    def file_symbols(self, path: str) -> list[Symbol]:
        """A file's definitions, in order."""
        query = f"SELECT {COLUMNS} FROM {SYMBOLS} WHERE f.path = ? ORDER BY s.line, s.qualified"
        return [Symbol(*row) for row in self._db.execute(query, (posixpath.normpath(path),))]

    def callers(self, name: str) -> Calls:
        """The calls that are known to reach `name`, which is written as for `definitions`."""
        return self._calls(name, _CALLERS)

    def callees(self, name: str) -> Calls:
        """The calls that `name` makes to the project's own symbols."""
        return self._calls(name, _CALLEES)

    def key_symbols(self, limit: int = 15) -> list[KeySymbol]:
        """The symbols with most distinct callers plus callees, tests aside."""
        pairs = self._db.execute(
            f"""SELECT DISTINCT e.file, e.source, e.target
                FROM files f CROSS JOIN edges e ON e.file = f.id JOIN files t ON t.id = e.target_file
                WHERE NOT f.is_test AND NOT t.is_test AND {_CALL}
                AND e.target IS NOT NULL AND e.target IS NOT e.source"""
        )
        callers: Counter[int] = Counter()
        callees: Counter[int] = Counter()
        while some := pairs.fetchmany(10_000):
            callers.update(target for _, _, target in some)
            callees.update(source for _, source, _ in some if source is not None)
        totals = callers + callees
        least = min((total for _, total in totals.most_common(limit)), default=0)
        keys = [KeySymbol(self._symbol(s), callers[s], callees[s]) for s in totals if totals[s] >= least]
        keys.sort(key=lambda key: (-key.callers - key.callees, key.symbol.file, key.symbol.line))
        return keys[:limit]

    def edges(self, kind: str | None = None, under: str = "") -> Iterator[Edge]:
        """Every edge, or those of one kind or from one file or folder, by file and line."""
        if kind is not None and kind not in EdgeKind.__members__:
            raise MceError(f"{kind!r} is no kind of edge", hint=f"Use {', '.join(EdgeKind.__members__)}.")
        rows = self._db.execute(
            """SELECT e.kind, f.path, e.line, n.text, t.path, s.line, s.end_line
               FROM files f CROSS JOIN edges e ON e.file = f.id JOIN names n ON n.id = e.name
               LEFT JOIN files t ON t.id = e.target_file
               LEFT JOIN symbols s ON s.id = e.target
               WHERE (?1 IS NULL OR e.kind = ?1) AND substr(f.path || '/', 1, length(?2)) = ?2
               ORDER BY f.path, e.line, e.position""",
            (None if kind is None else EdgeKind[kind].value, under and f"{under}/"),
        )
        return (Edge(EdgeKind(row[0]).name, *row[1:]) for row in rows)

    def coupling(self, path: str, limit: int = 20) -> list[Coupling]:
        """The files that change with `path`, by Jaccard. Follows renames, and ignores sweeping commits."""
        return coupling.coupling(self._db, self._prefix, posixpath.normpath(path), limit)

    def co_changed(self, min_jaccard: float = 0.4, limit: int = 20) -> list[Coupling]:
        """The pairs of existing files that change together most, in enough commits to mean something."""
        return coupling.co_changed(self._db, self._prefix, min_jaccard, limit)

    def changes_since(self, date: str | Date) -> list[ChangeSet]:
        """The commits that changed the project's files from `date` (or ISO 8601 text) on, newest first."""
        from mce.history.tables import timestamp

        commits: dict[str, ChangeSet] = {}
        for sha, time, author, subject, *change in self._db.execute(
            f"""SELECT sha, time, author, subject, status, path, old_path, added, deleted
                FROM commits JOIN changes ON commit_id = id
                WHERE time >= :time AND {_IN_PROJECT} ORDER BY time DESC, id DESC, path""",
            {"time": timestamp(date), "prefix": self._prefix},
        ):
            commit = commits.setdefault(sha, ChangeSet(sha, time, author, subject, []))
            commit.files.append(self._seen_from_project(FileChange(*change)))
        return list(commits.values())

    def _seen_from_project(self, change: FileChange) -> FileChange:
        """A file that was moved into or out of the project was, for the project, added or deleted."""
        new, old = (
            path.removeprefix(self._prefix) if path and path.startswith(self._prefix) else None
            for path in (change.path, change.old_path)
        )
        if new and (old or not change.old_path):
            return change._replace(path=new, old_path=old)
        return FileChange("A" if new else "D", new or old or "", None, None, None)

    def _calls(self, name: str, query: str) -> Calls:
        found = search.definitions(self._db, name)
        # Overloads, and a property's getter and setter, are one symbol to the user.
        distinct = alike.merged(list({symbol.address: symbol for symbol in found.values()}.values()))
        if not distinct:
            return Calls("not found", None, [], [], search.suggestions(self._db, name))
        if len(distinct) > 1:
            return Calls("ambiguous", None, [], distinct, [])
        calls = [
            Call(path, line, None if other is None else self._symbol(other))
            for key in found
            for path, line, other in self._db.execute(query, (key,))
        ]
        return Calls("found", distinct[0], calls, [], [])

    def _symbol(self, key: int) -> Symbol:
        return Symbol(*self._db.execute(f"SELECT {COLUMNS} FROM {SYMBOLS} WHERE s.id = ?", (key,)).fetchone())
